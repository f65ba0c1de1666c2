# A plain program, since Criterion does not start under ThreadSanitizer.
add_executable(test-threads threads.c)
target_link_libraries(test-threads PRIVATE test-tour Ambi::ambi jansson Threads::Threads)
add_dependencies(test-threads ambi-ze-sim test-spy)

function(add_threads_test path)
    set(name threads-${path})
    if(AMBI_SANITIZER STREQUAL "thread")
        set(name races-${path})
    endif()
    ambi_add_simulator_test(${name} COMMAND test-threads "${CMAKE_CURRENT_BINARY_DIR}/${name}"
                            ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0 ${ARGN})
endfunction()
add_threads_test(opencl AMBI_BACKEND=opencl)
add_threads_test(opencl-staged AMBI_BACKEND=opencl "OPENCL_LAYERS=$<TARGET_FILE:test-spy>" AMBI_SPY=discrete)
add_threads_test(level-zero AMBI_BACKEND=level_zero POCL_DEVICES=basic)
