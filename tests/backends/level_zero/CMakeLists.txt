ambi_add_suite(level-zero capture.c compiler.c current.c habits.c lent_lists.c selection.c simulated.c
               LIBRARIES test-tour ambi ${CMAKE_DL_LIBS})
ambi_add_kernels(test-level-zero awkward.spvasm small.cl EMBED)
target_compile_definitions(test-level-zero PRIVATE "AMBI_BUILD_TREE=\"${PROJECT_BINARY_DIR}\""
                           "AMBI_SIMULATOR=\"$<TARGET_FILE:ambi-ze-sim>\"")
add_dependencies(test-level-zero ambi-ze-sim)

set(cache "AMBI_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache") # for the tests that turn it on
set(old_loader "")
set(new_loader "LD_LIBRARY_PATH=${AMBI_TEST_DRIVERS}/level-zero/lib" AMBI_TEST_NEW_LOADER=1)
set(loaders old)
if(AMBI_REQUIRE_ALL_PATHS OR EXISTS "${AMBI_TEST_DRIVERS}/level-zero/lib/libze_loader.so.1")
    list(APPEND loaders new)
endif()

# ---- Intel's driver in capture mode, behind the validation layer ----

function(add_capture_test name family suites)
    # Without a file name, the driver writes gigabytes into the working folder.
    set(capture NEOReadDebugKeys=1 SetCommandStreamReceiver=1 UseAubStream=0 AUBDumpCaptureFileName=/dev/null
                ProductFamilyOverride=${family} ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1
                ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1 AMBI_BACKEND=level_zero)
    if(family MATCHES "dg2|pvc")
        list(APPEND capture HardwareInfoOverride=2x4x16) # or they have no room for a work-group
    endif()
    ambi_add_test(level-zero-${name} COMMAND test-level-zero --jobs 1 --filter "@(${suites})/*"
                  ENVIRONMENT ${capture} ${cache} ${ARGN})
    set_property(TEST level-zero-${name} PROPERTY FAIL_REGULAR_EXPRESSION "ambi-ze-sim: |crashed|LEAK")
endfunction()

# Each family compiles a quarter of the modules, unless AMBI_TEST_LONG is set.
set(families tgllp skl dg2 pvc)
foreach(family IN LISTS families)
    list(FIND families ${family} quarter)
    add_capture_test(capture-${family} ${family} capture)
    add_capture_test(compiler-${family} ${family} compiler AMBI_TEST_QUARTER=${quarter})
endforeach()
add_capture_test(capture-damage dg2 "damage|capture_memory|capture_exit")
if(new IN_LIST loaders)
    add_capture_test(capture-new-loader dg2 capture ${new_loader} ZEL_ENABLE_BASIC_LEAK_CHECKER=1)
    add_capture_test(capture-exit-new-loader dg2 capture_exit ${new_loader})
endif()

set(vendors "${AMBI_TEST_VENDORS}/intel-and-pocl")
file(WRITE "${vendors}/pocl.icd" "libpocl.so.2\n")
file(WRITE "${vendors}/intel.icd" "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/intel-opencl/libigdrcl.so\n")
foreach(loader IN LISTS loaders)
    add_capture_test(selection-${loader}-loader dg2 selection ${${loader}_loader} CreateMultipleRootDevices=2
                     "OCL_ICD_VENDORS=${vendors}")
endforeach()

# ---- Intel's driver over the stand-in for i915. `tools/dev drivers intel` has a current one, and the full counts ----

pkg_check_modules(LEVEL_ZERO_LOADER REQUIRED IMPORTED_TARGET libze_loader)
add_executable(test-i915 i915/main.c i915/endurance.c i915/promptness.c i915/submissions.c)
target_link_libraries(test-i915 PRIVATE ambi-i915 test-tour ambi PkgConfig::LEVEL_ZERO_LOADER Threads::Threads
                                        ${CMAKE_DL_LIBS})
ambi_add_kernels(test-i915 small.cl EMBED OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/i915")
target_include_directories(test-i915 SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/i915")

function(add_i915_test model)
    ambi_add_test(level-zero-i915-${model} COMMAND test-i915 ${ARGN}
                  ENVIRONMENT AMBI_I915_MODEL=${model} AMBI_BACKEND=level_zero
                              ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1)
endfunction()

add_i915_test(xe)
add_i915_test(a770)

# Here the driver gives each API another UUID.
ambi_add_test(level-zero-i915-both-apis COMMAND ambi-command devices
              ENVIRONMENT AMBI_I915_MODEL=a770 "LD_PRELOAD=$<TARGET_FILE:ambi-i915>" "OCL_ICD_VENDORS=${vendors}"
                          ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1)
set_property(TEST level-zero-i915-both-apis PROPERTY PASS_REGULAR_EXPRESSION "the same GPU as level_zero:0")

# ---- The simulator ----

function(add_simulated_test name suites)
    ambi_add_simulator_test(level-zero-${name} COMMAND test-level-zero --jobs 1 --filter "@(${suites})/*"
                            ENVIRONMENT AMBI_BACKEND=level_zero POCL_DEVICES=basic ${cache} ${ARGN})
endfunction()

add_simulated_test(discrete "simulated|habits|lent_lists|current|endurance" AMBI_SIM_PROFILE=discrete)
add_simulated_test(integrated simulated AMBI_SIM_PROFILE=integrated)
if(new IN_LIST loaders)
    add_simulated_test(new-loader "simulated|current|endurance" AMBI_SIM_PROFILE=discrete ${new_loader})
endif()

# ---- The conformance suite, beyond its own run with the simulator's defaults. `tools/dev simulator` has more seeds ----

function(add_conformance_run profile seed)
    ambi_add_simulator_test(level-zero-conformance-${profile}-${seed}
                            COMMAND test-conformance --filter "${AMBI_TEST_API_SUITES}"
                            ENVIRONMENT AMBI_BACKEND=level_zero POCL_DEVICES=basic AMBI_SIM_PROFILE=${profile}
                                        AMBI_SIM_SEED=${seed} ${ARGN})
endfunction()

set(in_order_lists AMBI_SIM_DRIVER_VERSION=1.3.32149)
add_conformance_run(integrated 2)
add_conformance_run(discrete 3 AMBI_SIM_DRIVER_VERSION=1.3.39122)
if(new IN_LIST loaders)
    add_conformance_run(integrated 4 ${in_order_lists} ${new_loader})
endif()

# The suite must fail without the backend's barriers, and for that reason.
ambi_add_test(level-zero-conformance-needs-barriers COMMAND test-conformance --filter "@(launch|transfer)/*"
              ENVIRONMENT "ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:ambi-ze-sim>" AMBI_BACKEND=level_zero POCL_DEVICES=basic
                          AMBI_SIM_DROP_BARRIERS=1)
set_property(TEST level-zero-conformance-needs-barriers PROPERTY PASS_REGULAR_EXPRESSION "breach of ordering")
