# Finds what the library and the tools are built from. One error names all that is missing.

find_package(Threads REQUIRED)
if(NOT WIN32 AND (AMBI_BUILD_TOOLS OR AMBI_BUILD_EXAMPLES OR AMBI_BUILD_TESTS))
    find_package(PkgConfig REQUIRED)
endif()

set(missing_packages "")
set(embedded_packages "") # parts of these end up in Ambi's binaries, so their licences are installed

# _ambi_find_headers(<variable> <header> <Debian package> <whether it is needed>)
macro(_ambi_find_headers variable header package is_needed)
    find_path(${variable} ${header} DOC "The folder that has ${header}")
    if(${variable})
        include_directories(SYSTEM "${${variable}}")
    endif()
    if(${is_needed} AND ${variable})
        list(APPEND embedded_packages ${package})
    elseif(${is_needed})
        list(APPEND missing_packages ${package})
    endif()
endmacro()

# Static if it can be, so that libambi needs only the C library at run time.
macro(_ambi_find_library variable name package)
    find_library(${variable} NAMES lib${name}.a ${name})
    if(NOT ${variable})
        list(APPEND missing_packages ${package})
    endif()
endmacro()

set(needs_opencl ${AMBI_WITH_OPENCL})
if(AMBI_BUILD_TOOLS)
    set(needs_opencl ON) # for the layer and `ambi doctor`
endif()

_ambi_find_headers(AMBI_SPIRV_HEADERS spirv/unified1/spirv.h spirv-headers ON)
_ambi_find_headers(AMBI_SPIRV_TOOLS_HEADERS spirv-tools/libspirv.h spirv-tools ON)
_ambi_find_headers(AMBI_JANSSON_HEADERS jansson.h libjansson-dev ON)
_ambi_find_headers(AMBI_XXHASH_HEADERS xxhash.h libxxhash-dev ON)
_ambi_find_headers(AMBI_UTHASH_HEADERS uthash.h uthash-dev AMBI_BUILD_TOOLS)
_ambi_find_headers(AMBI_OPENCL_HEADERS CL/cl.h opencl-c-headers needs_opencl)
_ambi_find_headers(AMBI_LEVEL_ZERO_HEADERS level_zero/ze_api.h libze-dev AMBI_WITH_LEVEL_ZERO)
_ambi_find_library(AMBI_SPIRV_TOOLS_LIBRARY SPIRV-Tools spirv-tools)
_ambi_find_library(AMBI_JANSSON_LIBRARY jansson libjansson-dev)

if(missing_packages)
    list(REMOVE_DUPLICATES missing_packages)
    list(JOIN missing_packages " " missing_packages)
    message(FATAL_ERROR "Ambi needs these packages (Debian's names): ${missing_packages}\n"
                        "If they are installed in a place of their own, add it to CMAKE_PREFIX_PATH.")
endif()
