# Kernels from producers other than `ambi compile`. CI runs clang's; `tools/dev producers` makes the rest and runs all.

set(modules "${PROJECT_BINARY_DIR}/producers")
file(MAKE_DIRECTORY "${modules}")
set(extensions +SPV_INTEL_function_pointers,+SPV_EXT_relaxed_printf_string_address_space)
foreach(source IN ITEMS plain.c classes.cpp temporaries.clcpp)
    cmake_path(GET source STEM name)
    add_custom_command(OUTPUT "${modules}/${name}.spv" DEPENDS kernels/${source} VERBATIM
                       COMMAND "${AMBI_SPIRV_CLANG}" --target=spirv64 -O2 -ffreestanding -fno-math-errno -fno-exceptions
                               -mllvm --spirv-ext=${extensions} -c "${CMAKE_CURRENT_SOURCE_DIR}/kernels/${source}"
                               -o "${modules}/${name}.spv")
    list(APPEND outputs "${modules}/${name}.spv")
endforeach()
ambi_add_suite(producers producers.c ${outputs} LIBRARIES test-fixture)
add_dependencies(test-producers ambi-ze-sim)

set(clang COMMAND test-producers --filter clang/* ENVIRONMENT "AMBI_TEST_MODULES=${modules}")
ambi_add_test(producers-opencl-translated ${clang} AMBI_SPIRV=translate)
ambi_add_simulator_test(producers-level-zero-simulated ${clang} AMBI_BACKEND=level_zero)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl")
    ambi_add_test(producers-opencl-native ${clang} AMBI_SPIRV=native "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()
