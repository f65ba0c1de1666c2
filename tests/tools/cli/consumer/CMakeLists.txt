# An application's use of ambi_add_kernels(): each producer, embedded and not. consumer_test.c copies and builds it.
cmake_minimum_required(VERSION 3.25)
project(Consumer C)
include("${AMBI_SOURCE}/cmake/AmbiKernels.cmake")

foreach(producer IN ITEMS llvm-spirv clang ${EXTRA_PRODUCER})
    add_executable(${producer}-user main.c)
    target_include_directories(${producer}-user PRIVATE "${AMBI_SOURCE}/include")
    target_link_libraries(${producer}-user PRIVATE "${AMBI_LIBRARY}")
    ambi_add_kernels(${producer}-user "my kérnels/the answer.cl" EMBED PRODUCER ${producer} OPTIONS "-DEXTRA=(1 + 1)")
    ambi_add_kernels(${producer}-user "my kérnels/the answer.cl" "my kérnels/größe.clcpp" PRODUCER ${producer}
                     SUFFIX "-${producer}" OUTPUT_DIRECTORY "loose modules" OPTIONS -O0 -DEXTRA=3)
endforeach()
