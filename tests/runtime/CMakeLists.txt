# The runtime's policies, which are the same on every path and so are tested once.

add_library(test-spy MODULE layer.c spy.c)
add_executable(test-ending ending.c)
target_link_libraries(test-ending PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

add_library(test-allocator OBJECT allocator.c)
target_link_libraries(test-allocator PUBLIC jansson)
foreach(function IN ITEMS malloc calloc realloc aligned_alloc strdup asprintf free fopen opendir pthread_create)
    target_link_options(test-allocator INTERFACE LINKER:--wrap=${function})
endforeach()

# Linked statically, so that allocator.c and disk.c stand between the library and the system.
ambi_add_suite(runtime ../conformance/fixture.c builds.c cache.c copy_threads.c cost.c disk.c elapsed.c exhaustion.c lifetime.c pool.c process.c selection.c support.c
               trace.c variants.c LIBRARIES test-allocator Ambi::ambi-static)
ambi_add_kernels(test-runtime many.cl EMBED OPTIONS -cl-std=CL2.0)
target_sources(test-runtime PRIVATE "${PROJECT_SOURCE_DIR}/backends/support/os.c")
target_link_options(test-runtime PRIVATE LINKER:--wrap=write)
set(kernels "${CMAKE_CURRENT_BINARY_DIR}/../conformance/kernels")
target_include_directories(test-runtime SYSTEM PRIVATE "${kernels}")
target_compile_definitions(test-runtime PRIVATE
    "SIMULATOR=\"$<TARGET_FILE:ambi-ze-sim>\"" "SPY=\"$<TARGET_FILE:test-spy>\"" "LIBRARY=\"$<TARGET_FILE:ambi>\""
    "ENDING=\"$<TARGET_FILE:test-ending>\"" "COMMAND=\"$<TARGET_FILE:ambi-command>\""
    "KERNELS=\"${kernels}/kernels.spv\"" "BUILD_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"")
add_dependencies(test-runtime ambi-command ambi-ze-sim test-ending test-fixture test-spy)
ambi_add_test(runtime COMMAND test-runtime)

# PoCL dressed as a discrete GPU, so that OpenCL's staged transfers and copied mappings run too.
ambi_add_test(conformance-opencl-staged COMMAND test-conformance --filter "@(graph|memory|transfer|wrap)/*"
              ENVIRONMENT "OPENCL_LAYERS=$<TARGET_FILE:test-spy>" AMBI_SPY=discrete)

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

ambi_add_suite(interop interop.c LIBRARIES test-fixture clblast OpenCL ze_loader)
add_dependencies(test-interop ambi-ze-sim)
ambi_add_simulator_test(interop COMMAND test-interop)
