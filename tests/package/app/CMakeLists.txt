# A user's project. It takes Ambi from the git repository AMBI_URL, or else from an installed package.
cmake_minimum_required(VERSION 3.25)
project(Saxpy C CXX)

if(AMBI_URL)
    include(FetchContent)
    FetchContent_Declare(Ambi GIT_REPOSITORY "${AMBI_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(Ambi)
else()
    find_package(Ambi 1.0 REQUIRED)
endif()

add_executable(shared-c saxpy.c)
target_link_libraries(shared-c PRIVATE Ambi::ambi)
ambi_add_kernels(shared-c saxpy.cl OUTPUT_DIRECTORY .)

add_executable(static-cxx saxpy.cpp)
target_link_libraries(static-cxx PRIVATE Ambi::ambi-static)
target_compile_features(static-cxx PRIVATE cxx_std_17)
