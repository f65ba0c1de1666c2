# A user's project. It takes Ambi from the git repository AMBI_URL, or else from an installed package.
cmake_minimum_required(VERSION 3.20)
project(Saxpy C CXX)

if(AMBI_URL)
    include(FetchContent)
    FetchContent_Declare(Ambi GIT_REPOSITORY "${AMBI_URL}" GIT_TAG main)
    add_compile_options(-std=c11 -fno-exceptions) # such options reach a subproject's C++ too
    FetchContent_MakeAvailable(Ambi)
    set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "")
else()
    find_package(Ambi 1.0 REQUIRED)
endif()

foreach(library IN ITEMS ambi ambi-static)
    foreach(language IN ITEMS c cpp)
        add_executable(saxpy-${library}-${language} saxpy.${language})
        target_link_libraries(saxpy-${library}-${language} PRIVATE Ambi::${library})
    endforeach()
endforeach()
ambi_add_kernels(saxpy-ambi-c saxpy.cl OUTPUT_DIRECTORY .)
