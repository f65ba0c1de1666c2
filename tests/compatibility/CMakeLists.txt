# What docs/compatibility.md promises.

ambi_add_test(compatibility-headers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/headers" "${PROJECT_SOURCE_DIR}")
