# What the suites share.

add_library(test-system STATIC system_${AMBI_SYSTEM}.c)
target_link_libraries(test-system PRIVATE test-runner)

add_library(test-fixture STATIC fixture.c products.c)
target_link_libraries(test-fixture PUBLIC Ambi::ambi test-runner)
set(kernels EMBED OUTPUT_DIRECTORY kernels)
ambi_add_kernels(test-fixture kernels/kernels.cl kernels/features.cl kernels/constants.spvasm ${kernels} PRODUCER llvm-spirv)
ambi_add_kernels(test-fixture kernels/state.cl ${kernels} PRODUCER llvm-spirv OPTIONS -cl-std=CL2.0)
foreach(producer IN ITEMS llvm-spirv clang)
    foreach(level IN ITEMS O0 O2)
        add_kernels_by_hand(test-fixture kernels/kernels.cl OUTPUT_DIRECTORY kernels PRODUCER ${producer}
                            SUFFIX -${producer}-${level} OPTIONS -${level})
    endforeach()
endforeach()
ambi_add_kernels(test-fixture kernels/constructed.clcpp ${kernels} PRODUCER llvm-spirv)
ambi_add_kernels(test-fixture kernels/constructed.clcpp ${kernels} PRODUCER clang SUFFIX _clang)
add_kernels_by_hand(test-fixture kernels/constructed.clcpp OUTPUT_DIRECTORY kernels PRODUCER clang SUFFIX _clang_O2
                    OPTIONS -O2)
ambi_add_kernels(test-fixture kernels/values.cl ${kernels} PRODUCER llvm-spirv)
add_kernels_by_hand(test-fixture kernels/values.cl OUTPUT_DIRECTORY kernels PRODUCER llvm-spirv SUFFIX _llvm_O2 OPTIONS -O2)
add_kernels_by_hand(test-fixture kernels/values.cl OUTPUT_DIRECTORY kernels PRODUCER clang SUFFIX _clang_O2 OPTIONS -O2)
target_include_directories(test-fixture SYSTEM INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/kernels")

if(CMAKE_CROSSCOMPILING)
    return()
endif()

add_library(test-allocator OBJECT allocator.c)
target_link_libraries(test-allocator PUBLIC jansson)
foreach(function IN ITEMS malloc calloc realloc aligned_alloc strdup asprintf free fopen opendir pthread_create)
    target_link_options(test-allocator INTERFACE LINKER:--wrap=${function})
endforeach()
