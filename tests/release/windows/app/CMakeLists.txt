# A user's project on Windows, as docs/windows.md has it.
cmake_minimum_required(VERSION 3.20)
project(Saxpy C CXX)
find_package(Ambi 1.1 REQUIRED)

add_executable(saxpy saxpy.c)
target_link_libraries(saxpy PRIVATE Ambi::ambi)
ambi_add_kernels(saxpy saxpy.cl OUTPUT_DIRECTORY .)
add_custom_command(TARGET saxpy POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:Ambi::ambi> $<TARGET_FILE_DIR:saxpy>)

add_executable(saxpy-cpp saxpy.cpp)
target_link_libraries(saxpy-cpp PRIVATE Ambi::ambi)

if(MINGW)
    add_executable(saxpy-static saxpy.c)
    target_link_libraries(saxpy-static PRIVATE Ambi::ambi-static -static)
endif()
