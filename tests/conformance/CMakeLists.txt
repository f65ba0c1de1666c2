# One suite, run on every path. The program takes its device from the environment.

ambi_add_suite(conformance callbacks.c copies.c graph.c image.c integers.c kernel_faults.c launch.c math_options.c
               memory.c module.c pointers.c queue.c transfer.c values.c variables.c warps.c wrap.c bounds/bounds.c
               graphs/loops.c graphs/parameters.c graphs/shared.c graphs/temporaries.c matrices/matrices.c
               LIBRARIES test-fixture test-system)
ambi_add_kernels(test-conformance group_size.spvasm unset_constant.spvasm EMBED OPTIONS --target-env spv1.2)
ambi_add_kernels(test-conformance copies.cu variables.cu EMBED)
ambi_add_kernels(test-conformance assertions.cl EMBED PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-conformance addresses.cl pointers.cl sub_groups.cl EMBED PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-conformance addresses.cl pointers.cl EMBED PRODUCER clang SUFFIX _clang OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-conformance sub_groups.cl EMBED PRODUCER llvm-spirv SUFFIX _with_others
                 OPTIONS -cl-std=CL2.0 -DWITH_OTHERS)
ambi_add_kernels(test-conformance graphs/graph_kernels.cl integers.cl EMBED)
ambi_add_kernels(test-conformance groups.cl EMBED PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-conformance warps.cu EMBED)
ambi_add_kernels(test-conformance rare_groups.spvasm EMBED OPTIONS --target-env spv1.3)
ambi_add_kernels(test-conformance math_options.cl EMBED SUFFIX _plain OPTIONS -DPREFIX=plain)
ambi_add_kernels(test-conformance math_options.cl EMBED SUFFIX _flushing OPTIONS -DPREFIX=flushing -cl-denorms-are-zero)
ambi_add_kernels(test-conformance math_options.cl EMBED SUFFIX _rounding
                 OPTIONS -DPREFIX=rounding -cl-fp32-correctly-rounded-divide-sqrt)
ambi_add_kernels(test-conformance math_options.cl EMBED PRODUCER clang SUFFIX _clang
                 OPTIONS -DPREFIX=clang -cl-fast-relaxed-math -cl-denorms-are-zero)
ambi_add_kernels(test-conformance bounds/strays.cl EMBED PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0 -g)
ambi_add_kernels(test-conformance bounds/strays.cl EMBED PRODUCER clang SUFFIX _clang OPTIONS -cl-std=CL2.0 -g)
ambi_add_kernels(test-conformance bounds/cuda_strays.cu EMBED OPTIONS -g)
ambi_add_kernels(test-conformance matrices/matrices.cl matrices/locals.cl EMBED PRODUCER llvm-spirv)
ambi_add_kernels(test-conformance matrices/matrices.cl EMBED PRODUCER clang SUFFIX _clang OPTIONS -cl-std=CL3.0)
ambi_add_kernels(test-conformance matrices/matrices_cuda.cu matrices/matrices_khr.spvasm EMBED)
if(NOT CMAKE_CROSSCOMPILING)
    ambi_add_test(matrices-wrong-pointer
                  COMMAND ambi-command compile "${CMAKE_CURRENT_SOURCE_DIR}/matrices/wrong_pointer.cl" -o wrong_pointer.spv)
    set_property(TEST matrices-wrong-pointer PROPERTY PASS_REGULAR_EXPRESSION "type of the matrix's elements.*2 errors")
endif()
add_dependencies(test-conformance ambi-ze-sim)

foreach(part IN ITEMS conformance conformance-kernels)
    set(command COMMAND test-conformance --filter "${AMBI_TEST_API_SUITES}")
    if(part STREQUAL conformance-kernels)
        set(command COMMAND test-conformance --filter "${AMBI_TEST_KERNEL_SUITES}")
    endif()
    ambi_add_test(${part}-opencl-translated ${command} ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=translate)
    ambi_add_simulator_test(${part}-level-zero-simulated ${command} ENVIRONMENT AMBI_BACKEND=level_zero)
    if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
        ambi_add_test(${part}-opencl-native ${command}
                      ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=native "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
    endif()
endforeach()

if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2" OR WIN32)
    return()
elseif(AMBI_REQUIRE_ALL_PATHS)
    message(FATAL_ERROR "The path 'OpenCL with native SPIR-V' needs conda-forge's pocl-cpu in "
                        "${AMBI_TEST_DRIVERS}/pocl. Install micromamba, and tools/dev test will fetch it.")
else()
    message(WARNING "Without conda-forge's pocl-cpu, the path 'OpenCL with native SPIR-V' is not tested.")
endif()
