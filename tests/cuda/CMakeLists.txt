# Kernels from CUDA source, on every path. tests/tools/cli has what `ambi compile` says of a source.

ambi_add_suite(cuda host.c values.c LIBRARIES test-fixture)
ambi_add_kernels(test-cuda record.cu EMBED OPTIONS -Werror)
ambi_add_kernels(test-cuda source.cu library.cu LINK linked EMBED)
target_compile_definitions(test-cuda PRIVATE "RECORD_PATH=\"${CMAKE_CURRENT_SOURCE_DIR}/nvcc.txt\"")
add_dependencies(test-cuda ambi-ze-sim)

ambi_add_test(cuda-opencl-translated COMMAND test-cuda ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=translate)
ambi_add_simulator_test(cuda-level-zero-simulated COMMAND test-cuda ENVIRONMENT AMBI_BACKEND=level_zero)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    # This driver takes twice as long to compile, so it gets only what depends on the form of the module.
    ambi_add_test(cuda-opencl-native COMMAND test-cuda --filter "@(host|language)/*"
                  ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=native "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()
