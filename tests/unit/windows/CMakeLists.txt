# What the library does only on Windows.

add_library(test-folder STATIC folder.c)
target_link_libraries(test-folder PUBLIC test-runner "${AMBI_JANSSON_LIBRARY}")

add_library(test-planted-loader MODULE planted_loader.c)
add_compile_definitions(PLANTED_STATUS=99 "PLANTED=\"$<TARGET_FILE:test-planted-loader>\"" "LIBRARY=\"$<TARGET_FILE:ambi>\""
                        "KERNELS=\"${PROJECT_BINARY_DIR}/tests/support/kernels/kernels.spv\"")
ambi_add_suite(habits files.c loaders.c LIBRARIES test-fixture test-folder)
add_dependencies(test-habits test-planted-loader)
# Unlike Windows, Wine would prefer its own OpenCL.dll to one in the program's folder.
ambi_add_test(windows-habits COMMAND test-habits ENVIRONMENT WINEDLLOVERRIDES=opencl=n,b)
ambi_run_in_windows_ci(windows-habits test-habits)

# The spy makes PoCL look like a discrete GPU, so that transfers are staged. It lies beneath Wine, so it is a Linux library.
set(spy "${CMAKE_CURRENT_BINARY_DIR}/spy.so")
set(spy_sources "${PROJECT_SOURCE_DIR}/tests/fakes/opencl/spy.c" "${PROJECT_SOURCE_DIR}/tests/fakes/opencl/layer.c")
add_custom_command(OUTPUT "${spy}" DEPENDS ${spy_sources} COMMENT "Building the spy for this machine" VERBATIM
                   COMMAND "${AMBI_HOST_C_COMPILER}" -shared -fPIC -DCL_TARGET_OPENCL_VERSION=300 "-I${PROJECT_SOURCE_DIR}"
                           ${spy_sources} -o "${spy}")
add_custom_target(test-spy ALL DEPENDS "${spy}")
set(staged ENVIRONMENT "OPENCL_LAYERS=${spy}" AMBI_SPY=discrete)
ambi_add_test(conformance-opencl-staged COMMAND test-conformance --filter "@(graph|memory|transfer|wrap)/*" ${staged})

add_executable(test-ending ending.c)
target_link_libraries(test-ending PRIVATE Ambi::ambi)
add_executable(test-ending-static ending.c)
target_link_libraries(test-ending-static PRIVATE Ambi::ambi-static)
add_library(test-plug-in MODULE plug_in.c)
target_link_libraries(test-plug-in PRIVATE Ambi::ambi)
ambi_add_suite(exits exits.c LIBRARIES test-folder)
target_compile_definitions(test-exits PRIVATE "ENDING=\"$<TARGET_FILE:test-ending>\""
                           "STATIC_ENDING=\"$<TARGET_FILE:test-ending-static>\"" "PLUG_IN=\"$<TARGET_FILE:test-plug-in>\"")
add_dependencies(test-exits test-ending test-ending-static test-plug-in test-spy)
ambi_add_test(windows-exits COMMAND test-exits --filter "!(*hundred*)" ${staged})
ambi_add_test(windows-hundred-exits COMMAND test-exits --filter "*hundred*" ${staged})
ambi_run_in_windows_ci(windows-exits test-exits)
