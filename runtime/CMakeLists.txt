add_library(ambi-runtime OBJECT
    api/abi.c api/descriptor.c api/free.c api/process.c api/status.c
    device/devices.c device/select.c
    trace/trace.c
    core/callbacks.c core/fault_message.c
    core/context.c core/event.c core/exit.c core/host_writes.c core/markers.c core/object.c core/object_cache.c
    core/kernel_faults.c core/retire.c core/stream.c core/stream_set.c core/stream_trace.c core/usage.c
    memory/access.c memory/address.c memory/address_book.c
    memory/alias.c memory/box.c memory/buffer.c memory/headroom.c memory/heap.c memory/image.c
    memory/live_buffers.c memory/mapping.c memory/pinned.c memory/pool.c memory/range_tree.c memory/trim.c
    module/builds.c module/disk_cache.c module/module.c module/names.c
    module/program.c module/reflection.c module/variables.c
    kernel/arguments.c kernel/binding.c kernel/grid.c kernel/kernel.c kernel/plans.c
    queue/command.c queue/command_trace.c queue/events.c queue/graph_command.c queue/launch.c queue/queue.c
    queue/census.c queue/overwritten.c queue/parameter.c queue/stand_ins.c
    transfer/blocking.c transfer/copy.c transfer/copy_between.c transfer/copy_threads.c transfer/map.c transfer/pack.c
    transfer/pixels.c transfer/staging.c transfer/staging_thread.c transfer/transfer.c transfer/wrap.c
    graph/describe.c graph/fused_kernels.c graph/fused_launch.c graph/fusion.c graph/graph.c graph/recordings.c
    graph/loops.c graph/own_kernels.c graph/replay.c graph/temporaries.c graph/updates.c
    graph/merged_kernels.c graph/merged_launch.c graph/merging.c graph/table_copies.c graph/trial.c
    expression/compiled.c expression/error_position.c expression/evaluate.c expression/operands.c
    context/interop.c context/lifecycle.c)
target_compile_definitions(ambi-runtime PRIVATE AMBI_WITH_LEVEL_ZERO=$<BOOL:${AMBI_WITH_LEVEL_ZERO}>
                                                AMBI_WITH_OPENCL=$<BOOL:${AMBI_WITH_OPENCL}>)
if(NOT WIN32)
    target_compile_options(ambi-runtime PRIVATE -fno-plt) # saves a launch a jump for each lock
endif()
target_link_libraries(ambi-runtime PUBLIC "${AMBI_JANSSON_LIBRARY}")

include(../cmake/Libraries.cmake)
