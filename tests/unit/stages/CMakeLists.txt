# test-stages-schedules needs no driver. test-stages runs on every path, and takes its device from the environment.

ambi_add_suite(stages-schedules schedules.c LIBRARIES ambi-spirv)
ambi_add_kernels(test-stages-schedules tasks.cl EMBED OUTPUT_DIRECTORY schedules PRODUCER llvm-spirv)
ambi_add_kernels(test-stages-schedules tasks.cl EMBED OUTPUT_DIRECTORY schedules PRODUCER clang SUFFIX -clang)
ambi_add_test(stages-schedules COMMAND test-stages-schedules)

ambi_add_suite(stages graphs.c random_graphs.c shared.c LIBRARIES test-fixture)
ambi_add_kernels(test-stages tasks.cl EMBED PRODUCER llvm-spirv)
ambi_add_kernels(test-stages collectives.cl EMBED PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
add_dependencies(test-stages ambi-ze-sim)

# PoCL would compile each kernel again for every shape of group.
set(settings POCL_WORK_GROUP_SPECIALIZATION=0)
ambi_add_test(stages-opencl-translated COMMAND test-stages
              ENVIRONMENT ${settings} AMBI_BACKEND=opencl AMBI_SPIRV=translate)
ambi_add_simulator_test(stages-level-zero-simulated COMMAND test-stages ENVIRONMENT ${settings} AMBI_BACKEND=level_zero)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    ambi_add_test(stages-opencl-native COMMAND test-stages
                  ENVIRONMENT ${settings} AMBI_BACKEND=opencl AMBI_SPIRV=native
                              "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()
