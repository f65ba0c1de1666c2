# The tour takes libambi, shared or static, from the test that links it.
add_library(test-tour STATIC scene.c tour.c)
set(kernels "${CMAKE_CURRENT_BINARY_DIR}/kernels")
ambi_add_kernels(test-tour images.cl kernels.cl EMBED OUTPUT_DIRECTORY "${kernels}")
ambi_add_kernels(test-tour ../kernels/state.cl EMBED OUTPUT_DIRECTORY "${kernels}" OPTIONS -cl-std=CL2.0)
ambi_add_kernels(test-tour ../kernels/constants.spvasm OUTPUT_DIRECTORY "${kernels}")
target_include_directories(test-tour SYSTEM INTERFACE "${kernels}")
target_compile_definitions(test-tour PRIVATE "CONSTANTS_MODULE=\"${kernels}/constants.spv\"")

ambi_add_test(tour-makes-every-call
              COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" "${CMAKE_NM}" $<TARGET_FILE:ambi> $<TARGET_FILE:test-tour>)
