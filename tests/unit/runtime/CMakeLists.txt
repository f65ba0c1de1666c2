# The runtime's policies, which are the same on every path and so are tested once.

add_executable(test-ending ending.c)
target_link_libraries(test-ending PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

# Linked statically, so that allocator.c and disk.c stand between the library and the system.
ambi_add_suite(runtime ../../support/fixture.c builds.c cache.c contention.c copy_threads.c cost.c disk.c elapsed.c exhaustion.c lifetime.c pool.c process.c selection.c support.c
               trace.c variants.c LIBRARIES test-allocator Ambi::ambi-static)
ambi_add_kernels(test-runtime many.cl ../../conformance/matrices/locals.cl EMBED OPTIONS -cl-std=CL2.0)
foreach(source IN ITEMS base/light_lock.c base/os_files_linux.c base/os_process_linux.c base/os_threads_linux.c runtime/kernel/plans.c)
    target_sources(test-runtime PRIVATE "${PROJECT_SOURCE_DIR}/${source}")
endforeach()
target_link_options(test-runtime PRIVATE LINKER:--wrap=write)
set(kernels "${PROJECT_BINARY_DIR}/tests/support/kernels")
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

ambi_add_suite(interop interop.c LIBRARIES test-fixture clblast OpenCL ze_loader)
add_dependencies(test-interop ambi-ze-sim)
ambi_add_simulator_test(interop COMMAND test-interop)

# Wrong files, locales and other versions. It links the shared library, whose ambi_version() it replaces.
ambi_add_suite(surroundings modules.c surroundings.c LIBRARIES test-fixture ${CMAKE_DL_LIBS})
ambi_add_kernels(test-surroundings meaning.cl narrow.spvasm wrapping.spvasm EMBED)
set_target_properties(test-surroundings PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(test-surroundings PRIVATE "CLANG=\"${AMBI_LLVM_SPIRV_CLANG}\""
                           "FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"" "SIMULATOR=\"$<TARGET_FILE:ambi-ze-sim>\"")
add_dependencies(test-surroundings ambi-ze-sim)
ambi_add_test(surroundings COMMAND test-surroundings
              ENVIRONMENT POCL_DEVICES=basic "LOCPATH=${PROJECT_BINARY_DIR}/tests/unit/expression/locales")
