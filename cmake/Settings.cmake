# Compiler settings for Ambi's own targets. They are directory-scoped, so none reaches a parent project.

if(MSVC OR CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
    message(FATAL_ERROR "Ambi itself must be built by MinGW-w64's gcc or clang, such as MSYS2's. A program that is "
                        "built by MSVC can then use the installed ambi.dll: see docs/windows.md.")
endif()

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
    set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# spirv/ has one C++ file, and links a static C++ library. CMake must not add the shared one to whatever uses it.
if(WIN32 AND "c++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
    set(AMBI_CXX_LIBRARY c++)
else()
    set(AMBI_CXX_LIBRARY stdc++)
endif()
set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion;-Wshadow>")
if(AMBI_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()

# libambi.a is made by `ld -r` and objcopy, which need machine code, whatever a distribution or a parent project asks.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
if(NOT PROJECT_IS_TOP_LEVEL OR CMAKE_C_FLAGS MATCHES "-flto")
    add_compile_options(-fno-lto)
endif()

add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)

# AMBI_SYSTEM ends the names of the sources that call the system, and AMBI_SYSTEM_LIBRARIES is what those need.
if(WIN32)
    set(AMBI_SYSTEM windows)
    set(AMBI_SYSTEM_LIBRARIES advapi32 ntdll)
    # Windows 10, and C99's printf() whichever C runtime is linked.
    add_compile_definitions(_WIN32_WINNT=0x0A00 __USE_MINGW_ANSI_STDIO=1)
    add_link_options(-static) # the compiler's own DLLs are not on users' machines
    add_compile_options(-Wno-float-conversion) # MinGW's isnan() sets it off
else()
    set(AMBI_SYSTEM linux)
    set(AMBI_SYSTEM_LIBRARIES ${CMAKE_DL_LIBS} pthread)
    set(CMAKE_C_VISIBILITY_PRESET hidden)
    set(CMAKE_CXX_VISIBILITY_PRESET hidden)
endif()

# Internal headers are named from the root: "spirv/spirv.h".
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
