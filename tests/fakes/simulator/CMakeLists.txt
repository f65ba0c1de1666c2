add_library(ambi-ze-sim MODULE
    driver/allocation.c driver/breach.c driver/call.c driver/command.c driver/context.c driver/control.c
    driver/device.c driver/driver.c driver/empty_tables.c driver/event.c driver/failure.c driver/image.c
    driver/image_copy.c driver/kernel.c driver/launch.c driver/list.c driver/module.c driver/mutation.c driver/object.c
    driver/opencl.c driver/pages.c driver/program.c driver/queue.c driver/sampler.c driver/schedule.c driver/settings.c
    driver/stream.c driver/system_${AMBI_SYSTEM}.c driver/transfer.c)
target_link_libraries(ambi-ze-sim PRIVATE ambi-spirv ambi-cl-target OpenCL Threads::Threads)
if(WIN32)
    target_sources(ambi-ze-sim PRIVATE loader_windows.c)
    target_compile_definitions(ambi-ze-sim PRIVATE XXH_INLINE_ALL)
    cmake_path(GET CMAKE_CROSSCOMPILING_EMULATOR PARENT_PATH shared_prefix)
    set(prefix "${CMAKE_CURRENT_BINARY_DIR}/wine")
    ambi_add_test(simulator-prefix COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/wine-prefix" "${shared_prefix}" "${prefix}"
                                           $<TARGET_FILE:ambi-ze-sim>)
    ambi_add_test(simulator-prefix-stop COMMAND wineserver --kill ENVIRONMENT "WINEPREFIX=${prefix}")
    set_property(TEST simulator-prefix PROPERTY FIXTURES_SETUP simulator-prefix)
    set_property(TEST simulator-prefix-stop PROPERTY FIXTURES_CLEANUP simulator-prefix)
else()
    target_link_libraries(ambi-ze-sim PRIVATE xxhash)
    # It stays loaded, so that it can look for leaks at exit.
    target_link_options(ambi-ze-sim PRIVATE LINKER:-z,nodelete,-z,defs,--exclude-libs,ALL)
endif()

# ambi_add_simulator_test(<name> COMMAND <word>... [ENVIRONMENT <variable=value>...]): ambi_add_test() with the
# simulator as the only Level Zero driver. It also fails on a breach that does not reach the exit status, such as one in
# a child process.
function(ambi_add_simulator_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
    if(WIN32)
        list(POP_FRONT arg_COMMAND program)
        ambi_add_test(${name} COMMAND "${PROJECT_BINARY_DIR}/tests/fakes/simulator/wine/run" $<TARGET_FILE:${program}>
                      ${arg_COMMAND} ENVIRONMENT ${arg_ENVIRONMENT})
        set_property(TEST ${name} PROPERTY FIXTURES_REQUIRED simulator-prefix)
    else()
        ambi_add_test(${name} COMMAND ${arg_COMMAND}
                      ENVIRONMENT "ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:ambi-ze-sim>" ${arg_ENVIRONMENT})
    endif()
    set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION "ambi-ze-sim: (breach of|cannot go on)")
endfunction()

if(CMAKE_CROSSCOMPILING)
    return()
endif()

pkg_check_modules(SIM_LOADER REQUIRED IMPORTED_TARGET libze_loader)
ambi_add_suite(simulator
    suite/child.c suite/rig.c suite/devices.c suite/events.c suite/failures.c suite/images.c suite/kernels.c
    suite/lists.c suite/memory.c suite/modules.c suite/ordering.c suite/threads.c suite/transfers.c
    LIBRARIES ambi-spirv PkgConfig::SIM_LOADER ${CMAKE_DL_LIBS})
ambi_add_kernels(test-simulator suite/samples.cl suite/doubles.cl EMBED)
add_dependencies(test-simulator ambi-ze-sim)

ambi_add_simulator_test(simulator COMMAND test-simulator)
if(AMBI_REQUIRE_ALL_PATHS OR EXISTS "${AMBI_TEST_DRIVERS}/level-zero/lib/libze_loader.so.1")
    ambi_add_simulator_test(simulator-new-loader COMMAND test-simulator
                            ENVIRONMENT "LD_LIBRARY_PATH=${AMBI_TEST_DRIVERS}/level-zero/lib" AMBI_TEST_NEW_LOADER=1)
endif()
