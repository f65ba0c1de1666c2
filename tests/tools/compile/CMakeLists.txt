# The values that kernels give. tests/tools/cli has the command's own behaviour, and that of ambi_add_kernels().

ambi_add_suite(compile literals.c values.c LIBRARIES test-fixture)
foreach(producer IN ITEMS llvm-spirv clang)
    ambi_add_kernels(test-compile classic.cl EMBED PRODUCER ${producer} SUFFIX -${producer} OPTIONS -O3 -Werror)
    ambi_add_kernels(test-compile modern.cl EMBED PRODUCER ${producer} SUFFIX -${producer})
    ambi_add_kernels(test-compile literals.cl tenth.cl LINK literals EMBED PRODUCER ${producer} SUFFIX -${producer})
endforeach()
add_dependencies(test-compile ambi-ze-sim)

ambi_add_test(compile-opencl-translated COMMAND test-compile ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=translate)
ambi_add_simulator_test(compile-without-doubles COMMAND test-compile --filter "literals/*"
                        ENVIRONMENT AMBI_BACKEND=level_zero AMBI_SIM_PROFILE=integrated)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    ambi_add_test(compile-opencl-native COMMAND test-compile
                  ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=native "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()
