# test-fusion-proof needs no driver. test-fusion runs on every path, and takes its device from the environment.

add_library(test-fusion-models STATIC builds.c model.c)
set(kernels EMBED OUTPUT_DIRECTORY kernels)
foreach(producer llvm-spirv clang)
    foreach(level O0 O2)
        add_kernels_by_hand(test-fusion-models modelled.cl OUTPUT_DIRECTORY kernels PRODUCER ${producer}
                            SUFFIX -${producer}-${level} OPTIONS -${level})
    endforeach()
    add_kernels_by_hand(test-fusion-models shapes.cl OUTPUT_DIRECTORY kernels PRODUCER ${producer}
                        SUFFIX -${producer}-O2)
    ambi_add_kernels(test-fusion-models idioms.cl modelled.cl shapes.cl ${kernels} PRODUCER ${producer}
                     SUFFIX -${producer})
endforeach()
ambi_add_kernels(test-fusion-models bulky.cl chains.cl ${kernels} PRODUCER llvm-spirv)
ambi_add_kernels(test-fusion-models contraction.spvasm unwritable.spvasm ${kernels})
target_include_directories(test-fusion-models SYSTEM INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/kernels")

ambi_add_suite(fusion-proof arithmetic.c interpreter.c proof.c proof_cases.c proof_demands.c proof_formulas.c
               proof_idioms.c proof_random.c proof_results.c proof_rounding.c
               LIBRARIES test-fusion-models ambi-spirv)
ambi_add_test(fusion-proof COMMAND test-fusion-proof)

ambi_add_suite(fusion aliases.c demands.c graphs.c random_graphs.c LIBRARIES test-fusion-models test-fixture test-system OpenCL)
add_dependencies(test-fusion ambi-ze-sim)

# PoCL would compile each kernel again for every shape of group.
set(settings AMBI_FUSION=unmerged POCL_WORK_GROUP_SPECIALIZATION=0)
ambi_add_test(fusion-opencl-translated COMMAND test-fusion
              ENVIRONMENT ${settings} AMBI_BACKEND=opencl AMBI_SPIRV=translate)
ambi_add_simulator_test(fusion-level-zero-simulated COMMAND test-fusion ENVIRONMENT ${settings} AMBI_BACKEND=level_zero)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    ambi_add_test(fusion-opencl-native COMMAND test-fusion
                  ENVIRONMENT ${settings} AMBI_BACKEND=opencl AMBI_SPIRV=native
                              "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()
