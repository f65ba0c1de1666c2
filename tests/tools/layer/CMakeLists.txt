if(NOT TARGET ambi-cl-layer)
    return()
endif()

ambi_add_suite(layer fixture.c test_device.c test_kernel.c test_link.c test_options.c test_pair.c test_platform.c
               test_program.c "${PROJECT_SOURCE_DIR}/tools/layer/options.c"
               LIBRARIES ambi-spirv OpenCL ${CMAKE_DL_LIBS})
add_kernels_by_hand(test-layer basic.cl library.cl PRODUCER llvm-spirv)
ambi_add_kernels(test-layer caller.cl EMBED PRODUCER clang)
ambi_add_kernels(test-layer in_place.cl state.cl EMBED PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
add_kernels_by_hand(test-layer leftovers.cl PRODUCER clang OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-layer ../../support/kernels/constructed.clcpp EMBED PRODUCER clang)
set(has_native_driver 0)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl" OR AMBI_REQUIRE_ALL_PATHS)
    set(has_native_driver 1)
endif()
target_compile_definitions(test-layer PRIVATE
    LAYER_PATH="$<TARGET_FILE:ambi-cl-layer>" VENDORS="${AMBI_TEST_VENDORS}" HAS_NATIVE_DRIVER=${has_native_driver})
add_dependencies(test-layer ambi-cl-layer)

ambi_add_test(layer COMMAND test-layer --jobs 1)

ambi_add_test(layer-exports COMMAND "${CMAKE_NM}" --dynamic --defined-only --just-symbols $<TARGET_FILE:ambi-cl-layer>)
set_property(TEST layer-exports PROPERTY PASS_REGULAR_EXPRESSION "^clGetLayerInfo\nclInitLayer\n$")
