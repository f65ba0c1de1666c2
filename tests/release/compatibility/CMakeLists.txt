# What docs/compatibility.md promises.

ambi_add_test(compatibility-headers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/headers" "${PROJECT_SOURCE_DIR}")

if(CMAKE_BUILD_TYPE MATCHES "Deb")
    ambi_add_test(compatibility-abi COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/abi" check $<TARGET_FILE:ambi>)
elseif(AMBI_REQUIRE_ALL_PATHS)
    message(FATAL_ERROR "AMBI_REQUIRE_ALL_PATHS: the check of the ABI needs a build type with debug information")
endif()

ambi_add_suite(descriptors descriptors.c LIBRARIES test-fixture)
ambi_add_test(compatibility-descriptors COMMAND test-descriptors)

if(TARGET ambi-command AND TARGET ambi-bench)
    pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
    ambi_add_suite(formats formats.c LIBRARIES PkgConfig::JANSSON)
    add_dependencies(test-formats ambi-command ambi-bench)
    ambi_add_test(compatibility-formats COMMAND test-formats
                  ENVIRONMENT "COMMAND=$<TARGET_FILE:ambi-command>" "BENCH=$<TARGET_FILE:ambi-bench>")
    set_property(TEST compatibility-formats PROPERTY WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()
