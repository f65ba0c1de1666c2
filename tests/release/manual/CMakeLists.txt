ambi_add_test(manual-references COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/references" "${PROJECT_SOURCE_DIR}")

if(AMBI_INSTALL)
    ambi_add_test(manual-code COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/code" "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}"
                  ENVIRONMENT POCL_DEVICES=basic)
    set_property(TEST manual-code PROPERTY RESOURCE_LOCK install)
endif()
