# Expressions, on every path. A text holds many cases, since each new kernel costs a run of PoCL's compiler.

ambi_add_suite(expression arithmetic.c calls.c mistakes.c reductions.c sugar.cpp LIBRARIES test-fixture)
set_target_properties(test-expression PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
# C++'s library stays out of the process, where it would clash with the newer one of conda-forge's PoCL.
target_link_options(test-expression PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
set_source_files_properties(sugar.cpp calls.c PROPERTIES COMPILE_OPTIONS -pedantic-errors)
# The host computes what it expects from the same text, whose point is C's implicit conversions.
set_source_files_properties(arithmetic.c PROPERTIES COMPILE_OPTIONS "-w;-fwrapv;-fsigned-char;-ffp-contract=off")
add_dependencies(test-expression ambi-ze-sim)

ambi_add_test(expression-opencl-translated COMMAND test-expression ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=translate)
ambi_add_simulator_test(expression-level-zero-simulated COMMAND test-expression ENVIRONMENT AMBI_BACKEND=level_zero)
ambi_add_simulator_test(expression-without-doubles COMMAND test-expression --filter "mistakes/doubles*"
                        ENVIRONMENT AMBI_BACKEND=level_zero AMBI_SIM_PROFILE=integrated)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    ambi_add_test(expression-opencl-native COMMAND test-expression
                  ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=native "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()

# The parser and the builder alone, with no driver.
ambi_add_suite(expression-texts texts.c LIBRARIES ambi-spirv test-system)
ambi_add_test(expression-texts COMMAND test-expression-texts)
if(WIN32)
    target_compile_definitions(test-expression-texts PRIVATE "LOCALES=\"\"" "COMMA_LOCALE=\"German\"")
    return()
endif()
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
file(MAKE_DIRECTORY "${locales}")
# localedef writes the locale, and then fails over the categories that the file leaves out.
execute_process(COMMAND localedef --force -i "${CMAKE_CURRENT_SOURCE_DIR}/comma.locale"
                        -f "${CMAKE_CURRENT_SOURCE_DIR}/comma.charmap" "${locales}/comma" OUTPUT_QUIET ERROR_QUIET)
target_compile_definitions(test-expression-texts PRIVATE "LOCALES=\"${locales}\"" "COMMA_LOCALE=\"comma\"")

# Intel's compiler ends the process on some valid modules. In capture mode it builds the kernels and nothing runs them,
# so every comparison fails; no call may, and no test may crash.
ambi_add_test(expression-intel-compiler COMMAND test-expression --filter "@(arithmetic|reductions)/*"
              ENVIRONMENT AMBI_BACKEND=level_zero ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1 NEOReadDebugKeys=1
                          SetCommandStreamReceiver=1 UseAubStream=0 AUBDumpCaptureFileName=/dev/null
                          ProductFamilyOverride=skl)
set_tests_properties(expression-intel-compiler PROPERTIES PASS_REGULAR_EXPRESSION "Tested: [1-9].*Crashing: 0"
                                                          FAIL_REGULAR_EXPRESSION "gave AMBI_")
