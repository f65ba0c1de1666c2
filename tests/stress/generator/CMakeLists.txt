if(NOT TARGET ambi-cl-layer)
    return()
endif()
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
find_library(AMBI_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)
file(WRITE "${AMBI_TEST_VENDORS}/oclgrind/oclgrind.icd" "${AMBI_OCLGRIND_ICD}\n")

add_executable(test-generator batch.c expression.c main.c producer.c source.c strays.c)
target_link_libraries(test-generator PRIVATE ambi ambi-spirv OpenCL PkgConfig::XXHASH)
target_compile_definitions(test-generator PRIVATE
    LAYER_PATH="$<TARGET_FILE:ambi-cl-layer>" DEFAULT_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/programs"
    AMBI_COMMAND="$<TARGET_FILE:ambi-command>"
    LLVM_SPIRV="${AMBI_LLVM_SPIRV}" LLVM_SPIRV_CLANG="${AMBI_LLVM_SPIRV_CLANG}" SPIRV_CLANG="${AMBI_SPIRV_CLANG}")
add_dependencies(test-generator ambi-cl-layer ambi-command)

ambi_add_test(generator COMMAND test-generator --kernels 32 --jobs 1)
ambi_add_test(generator-strays COMMAND test-generator --strays --seed 3 --kernels 4 --jobs 1)

# Oclgrind goes on after a bad access, a race or a divergent barrier. Each report names the kernel in this form.
# Its optimiser is off, because it makes instructions that Oclgrind cannot run.
ambi_add_test(generator-oclgrind COMMAND test-generator --kernels 64 --jobs 1
              ENVIRONMENT "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/oclgrind" OCLGRIND_DATA_RACES=1
                          OCLGRIND_BUILD_OPTIONS=-cl-opt-disable)
set_property(TEST generator-oclgrind PROPERTY FAIL_REGULAR_EXPRESSION "Kernel: k[0-9]+")
