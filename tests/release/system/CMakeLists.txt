ambi_add_test(system-calls COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" "${PROJECT_SOURCE_DIR}"
              "$<TARGET_OBJECTS:ambi-runtime>" "$<TARGET_OBJECTS:ambi-backends>" "$<TARGET_OBJECTS:ambi-cl-target>"
              "$<TARGET_OBJECTS:ambi-spirv>" "$<TARGET_OBJECTS:ambi-base>" COMMAND_EXPAND_LISTS)
