# What stands in for Criterion and for the OpenCL loader's import library.

add_library(test-runner STATIC case.c posix.c process.c runner.c)
target_include_directories(test-runner PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

# The linker takes a DLL in place of its import library.
find_file(AMBI_TEST_WINE_OPENCL opencl.dll PATHS /usr/lib/x86_64-linux-gnu/wine/x86_64-windows
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "Wine's own OpenCL.dll")
add_library(OpenCL STATIC opencl.c)
set_target_properties(OpenCL PROPERTIES OUTPUT_NAME test-opencl)
target_link_libraries(OpenCL PUBLIC "${AMBI_TEST_WINE_OPENCL}")

ambi_add_suite(planted planted.c)
ambi_add_test(windows-runner COMMAND test-planted --filter runner/*)
# A runner that took every failure for a pass would say so of its own test too.
set_property(TEST windows-runner PROPERTY PASS_REGULAR_EXPRESSION "^3 passed, 0 skipped, 0 failed")
ambi_run_in_windows_ci(windows-runner test-planted)
