# By subject, as in docs/architecture.md.
add_library(ambi-runtime OBJECT
    context.c select.c devices.c descriptor.c settings.c process.c
    object.c
    queue.c command.c lane.c lane_set.c
    buffer.c alias.c image.c pool.c heap.c headroom.c range_tree.c
    transfer.c copy.c bridge.c map.c wrap.c staging.c courier.c crew.c pack.c box.c
    module.c builds.c setup.c reflection.c program.c cache.c
    launch.c repeat.c arguments.c grid.c kernel.c binding.c
    graph.c node.c fusion.c fusion_cache.c
    evaluate.c operands.c formula.c caret.c
    trace.c timeline.c log.c status.c
    interop.c abi.c)
target_compile_definitions(ambi-runtime PRIVATE AMBI_WITH_LEVEL_ZERO=$<BOOL:${AMBI_WITH_LEVEL_ZERO}>
                                                AMBI_WITH_OPENCL=$<BOOL:${AMBI_WITH_OPENCL}>)
target_compile_options(ambi-runtime PRIVATE -fno-plt) # saves a launch a jump for each lock
target_link_libraries(ambi-runtime PUBLIC "${AMBI_JANSSON_LIBRARY}")

include(../cmake/Libraries.cmake)
