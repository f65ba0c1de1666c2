ambi_add_suite(faults fault.c listing.c sweep.c LIBRARIES test-allocator test-tour Ambi::ambi-static)
target_compile_definitions(test-faults PRIVATE
    "AMBI_SIMULATOR=\"$<TARGET_FILE:ambi-ze-sim>\"" "SABOTEUR=\"$<TARGET_FILE:test-saboteur>\"")
add_dependencies(test-faults ambi-ze-sim test-saboteur test-spy)

function(add_faults_test name filter)
    ambi_add_simulator_test(faults-${name} COMMAND test-faults --jobs 1 --filter "${filter}"
                            ENVIRONMENT AMBI_CACHE=on "AMBI_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache-${name}"
                                        POCL_WORK_GROUP_SPECIALIZATION=0 ${ARGN})
endfunction()

add_faults_test(level-zero "*/*" AMBI_BACKEND=level_zero POCL_DEVICES=basic)
if(EXISTS "${AMBI_TEST_DRIVERS}/level-zero/lib/libze_loader.so.1") # only then are there recordings
    add_faults_test(level-zero-new-loader "faults/*" AMBI_BACKEND=level_zero POCL_DEVICES=basic
                    AMBI_SIM_DRIVER_VERSION=1.3.39122 "LD_LIBRARY_PATH=${AMBI_TEST_DRIVERS}/level-zero/lib")
endif()
add_faults_test(opencl-staged "*/*" AMBI_BACKEND=opencl AMBI_SPY=discrete
                "OPENCL_LAYERS=$<TARGET_FILE:test-spy>:$<TARGET_FILE:test-saboteur>")
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    add_faults_test(opencl-native "faults/after*" AMBI_BACKEND=opencl "OPENCL_LAYERS=$<TARGET_FILE:test-saboteur>"
                    "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()

ambi_add_suite(faults-spirv-tools spirv_tools.c LIBRARIES test-allocator test-tour ambi-spirv)
ambi_add_test(faults-spirv-tools COMMAND test-faults-spirv-tools)
