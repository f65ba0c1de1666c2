# One suite, run on every path. The program takes its device from the environment.

add_library(test-fixture STATIC fixture.c)
target_link_libraries(test-fixture PUBLIC Ambi::ambi PkgConfig::CRITERION)
set(kernels EMBED OUTPUT_DIRECTORY kernels)
ambi_add_kernels(test-fixture kernels.cl features.cl constants.spvasm ${kernels} PRODUCER llvm-spirv)
ambi_add_kernels(test-fixture group_size.spvasm ${kernels} OPTIONS --target-env spv1.2)
ambi_add_kernels(test-fixture state.cl ${kernels} PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
foreach(producer IN ITEMS llvm-spirv clang)
    foreach(level IN ITEMS O0 O2)
        add_kernels_by_hand(test-fixture kernels.cl OUTPUT_DIRECTORY kernels PRODUCER ${producer}
                            SUFFIX -${producer}-${level} OPTIONS -${level})
    endforeach()
endforeach()
ambi_add_kernels(test-fixture constructed.clcpp ${kernels} PRODUCER llvm-spirv)
ambi_add_kernels(test-fixture constructed.clcpp ${kernels} PRODUCER clang SUFFIX _clang)
ambi_add_kernels(test-fixture values.cl ${kernels} PRODUCER llvm-spirv)
add_kernels_by_hand(test-fixture values.cl OUTPUT_DIRECTORY kernels PRODUCER llvm-spirv SUFFIX _llvm_O2 OPTIONS -O2)
add_kernels_by_hand(test-fixture values.cl OUTPUT_DIRECTORY kernels PRODUCER clang SUFFIX _clang_O2 OPTIONS -O2)
ambi_add_kernels(test-fixture addresses.cl sub_groups.cl ${kernels} PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-fixture addresses.cl ${kernels} PRODUCER clang SUFFIX _clang OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-fixture sub_groups.cl ${kernels} PRODUCER llvm-spirv SUFFIX _with_others
                 OPTIONS -cl-std=CL2.0 -DWITH_OTHERS)
target_include_directories(test-fixture SYSTEM INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/kernels")

ambi_add_suite(conformance graph.c image.c launch.c memory.c module.c queue.c transfer.c values.c wrap.c LIBRARIES test-fixture)
add_dependencies(test-conformance ambi-ze-sim)

ambi_add_test(conformance-opencl-translated COMMAND test-conformance
              ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=translate)
ambi_add_simulator_test(conformance-level-zero-simulated COMMAND test-conformance ENVIRONMENT AMBI_BACKEND=level_zero)

if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    ambi_add_test(conformance-opencl-native COMMAND test-conformance
                  ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=native "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
elseif(AMBI_REQUIRE_ALL_PATHS)
    message(FATAL_ERROR "The path 'OpenCL with native SPIR-V' needs conda-forge's pocl-cpu in "
                        "${AMBI_TEST_DRIVERS}/pocl. Install micromamba, and tools/dev test will fetch it.")
else()
    message(WARNING "Without conda-forge's pocl-cpu, the path 'OpenCL with native SPIR-V' is not tested.")
endif()
