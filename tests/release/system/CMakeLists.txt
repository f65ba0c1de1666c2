set(objects "")
foreach(part IN ITEMS ambi-base ambi-spirv ambi-cl-target ambi-backends ambi-runtime)
    list(APPEND objects "$<TARGET_OBJECTS:${part}>")
endforeach()
ambi_add_test(system-calls COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" "${PROJECT_SOURCE_DIR}" ${objects}
              COMMAND_EXPAND_LISTS)
ambi_add_test(system-layers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/layers" "${PROJECT_SOURCE_DIR}" ${objects}
              COMMAND_EXPAND_LISTS)
