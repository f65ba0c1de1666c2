set(run "${CMAKE_CURRENT_SOURCE_DIR}/run" "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")

if(AMBI_INSTALL)
    ambi_add_test(package-installed COMMAND ${run} installed)
    ambi_add_test(package-packaged COMMAND ${run} packaged)
    # Both write the build folder's install manifest.
    set_tests_properties(package-installed package-packaged PROPERTIES RESOURCE_LOCK install)
endif()

ambi_add_test(package-fetched-opencl COMMAND ${run} fetched_opencl)
ambi_add_simulator_test(package-fetched-level-zero COMMAND ${run} fetched_level_zero)
