# Mistakes that runtimes like this one are known for, where no other suite would see them.

ambi_add_suite(pitfalls modules.c surroundings.c LIBRARIES test-fixture ${CMAKE_DL_LIBS})
ambi_add_kernels(test-pitfalls meaning.cl narrow.spvasm wrapping.spvasm EMBED)
set_target_properties(test-pitfalls PROPERTIES ENABLE_EXPORTS ON) # for its own ambi_version()
target_compile_definitions(test-pitfalls PRIVATE "CLANG=\"${AMBI_LLVM_SPIRV_CLANG}\""
                           "FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"" "SIMULATOR=\"$<TARGET_FILE:ambi-ze-sim>\"")
add_dependencies(test-pitfalls ambi-ze-sim)
ambi_add_test(pitfalls COMMAND test-pitfalls
              ENVIRONMENT POCL_DEVICES=basic "LOCPATH=${PROJECT_BINARY_DIR}/tests/expression/locales")
