add_library(ambi-runtime OBJECT
    abi.c arguments.c binding.c box.c buffer.c cache.c command.c constructors.c context.c copy.c courier.c crew.c devices.c graph.c
    grid.c heap.c image.c interop.c kernel.c lane.c launch.c log.c map.c module.c object.c pool.c process.c program.c queue.c
    reflection.c repeat.c select.c settings.c staging.c status.c timeline.c trace.c transfer.c)
target_sources(ambi-runtime PRIVATE evaluate.c formula.c fusion.c fusion_cache.c node.c operands.c)
target_compile_definitions(ambi-runtime PRIVATE AMBI_WITH_LEVEL_ZERO=$<BOOL:${AMBI_WITH_LEVEL_ZERO}>
                                                AMBI_WITH_OPENCL=$<BOOL:${AMBI_WITH_OPENCL}>)
target_link_libraries(ambi-runtime PUBLIC "${AMBI_JANSSON_LIBRARY}")

include(../cmake/Libraries.cmake)
