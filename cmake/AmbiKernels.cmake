#[[
ambi_add_kernels(<target> <file>...
                 [EMBED] [LINK <name>] [PRODUCER llvm-spirv|clang] [SUFFIX <text>]
                 [OUTPUT_DIRECTORY <dir>] [OPTIONS <compiler option>...])

Makes <name><suffix>.spv from each file before <target> is built. A file is OpenCL C (.cl), C++ for OpenCL (.clcpp),
CUDA (.cu), SPIR-V (.spv) or SPIR-V assembly (.spvasm), which needs spirv-as and no producer.

EMBED             Also links the module into <target>. Include "<name><suffix>.spv.h", which declares
                  `<name><suffix>_spv` and `<name><suffix>_spv_size` for ambi_module_load().
LINK              Makes one module of all the files, <name><suffix>.spv, in which they can use each other's functions
                  and variables.
PRODUCER          `llvm-spirv` (clang with the llvm-spirv of the same version) or `clang` (its own SPIR-V
                  backend). The default is the first of AMBI_PRODUCERS, the list of those installed; for CUDA, `clang`.
SUFFIX            Tells apart several builds of one file.
OUTPUT_DIRECTORY  Where the .spv files go; by default <target>-kernels in the current binary directory.
OPTIONS           Follow the defaults, which are those of `ambi compile`, and so override them. For assembly they
                  follow `--target-env spv1.0`.

AMBI_COMPILES_CUDA says whether a clang that can compile CUDA is installed: 22 or later, and not for Windows.
#]]
include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.25) # whatever the project that includes this file asks for

function(_ambi_find_spirv_clang name)
    find_program(AMBI_SPIRV_CLANG ${name} DOC "A clang with the SPIR-V backend")
    execute_process(COMMAND "${AMBI_SPIRV_CLANG}" -print-targets OUTPUT_VARIABLE targets ERROR_QUIET)
    if(NOT targets MATCHES "spirv64")
        unset(AMBI_SPIRV_CLANG CACHE)
    endif()
endfunction()

# Windows and conda have no version in these programs' names, so each is asked for its own.
function(_ambi_find_unversioned_pair)
    find_program(_ambi_translator llvm-spirv)
    find_program(_ambi_clang clang)
    set(translator "${_ambi_translator}")
    set(clang "${_ambi_clang}")
    unset(_ambi_translator CACHE)
    unset(_ambi_clang CACHE)
    if(NOT translator OR NOT clang)
        return()
    endif()
    execute_process(COMMAND "${clang}" -dumpversion OUTPUT_VARIABLE version ERROR_QUIET)
    execute_process(COMMAND "${translator}" --version OUTPUT_VARIABLE answer ERROR_QUIET)
    string(REGEX MATCH "^[0-9]+" version "${version}")
    if(version GREATER_EQUAL 14 AND answer MATCHES "LLVM version ${version}\\.")
        set_property(CACHE AMBI_LLVM_SPIRV PROPERTY VALUE "${translator}")
        set_property(CACHE AMBI_LLVM_SPIRV_CLANG PROPERTY VALUE "${clang}")
    endif()
endfunction()

function(_ambi_find_producers)
    set(producers "")
    # llvm-spirv reads only the bitcode of its own LLVM version.
    foreach(version RANGE 24 14 -1)
        if(NOT AMBI_LLVM_SPIRV OR NOT AMBI_LLVM_SPIRV_CLANG)
            unset(AMBI_LLVM_SPIRV CACHE)
            unset(AMBI_LLVM_SPIRV_CLANG CACHE)
            find_program(AMBI_LLVM_SPIRV llvm-spirv-${version} DOC "Turns LLVM bitcode into SPIR-V")
            find_program(AMBI_LLVM_SPIRV_CLANG clang-${version} DOC "The clang that goes with AMBI_LLVM_SPIRV")
        endif()
    endforeach()
    if(NOT AMBI_LLVM_SPIRV OR NOT AMBI_LLVM_SPIRV_CLANG)
        _ambi_find_unversioned_pair()
    endif()
    if(AMBI_LLVM_SPIRV AND AMBI_LLVM_SPIRV_CLANG)
        list(APPEND producers llvm-spirv)
    endif()

    foreach(name IN ITEMS clang-24 clang-23 clang-22 clang-21 clang-20 clang)
        if(NOT DEFINED AMBI_SPIRV_CLANG)
            _ambi_find_spirv_clang(${name})
        endif()
    endforeach()
    set(compiles_cuda OFF)
    if(AMBI_SPIRV_CLANG)
        list(APPEND producers clang)
        execute_process(COMMAND "${AMBI_SPIRV_CLANG}" -dumpversion OUTPUT_VARIABLE version ERROR_QUIET)
        execute_process(COMMAND "${AMBI_SPIRV_CLANG}" -dumpmachine OUTPUT_VARIABLE machine ERROR_QUIET)
        if(version VERSION_GREATER_EQUAL 22 AND NOT machine MATCHES "windows|mingw")
            set(compiles_cuda ON)
        endif()
    endif()
    set(AMBI_COMPILES_CUDA ${compiles_cuda} CACHE INTERNAL "Whether ambi_add_kernels() can take .cu files")
    set(AMBI_PRODUCERS "${producers}" CACHE INTERNAL "The SPIR-V producers that are installed")
endfunction()
_ambi_find_producers()

function(_ambi_choose_producer result wanted)
    if(NOT AMBI_PRODUCERS)
        message(FATAL_ERROR "ambi_add_kernels: no SPIR-V producer is installed. Install clang 20 or later, or clang "
                            "and llvm-spirv of one version (Debian: clang-15 llvm-spirv-15). For Windows, see "
                            "docs/windows.md.")
    elseif(NOT wanted)
        list(GET AMBI_PRODUCERS 0 wanted)
    elseif(NOT wanted IN_LIST AMBI_PRODUCERS)
        message(FATAL_ERROR "ambi_add_kernels: producer '${wanted}' is not installed; found: ${AMBI_PRODUCERS}")
    endif()
    set(${result} "${wanted}" PARENT_SCOPE)
endfunction()

function(_ambi_assemble_kernel source module)
    find_program(AMBI_SPIRV_AS spirv-as REQUIRED DOC "The assembler of SPIRV-Tools")
    cmake_path(GET module FILENAME name)
    add_custom_command(OUTPUT "${module}"
                       COMMAND "${AMBI_SPIRV_AS}" --target-env spv1.0 ${ARGN} "${source}" -o "${module}"
                       DEPENDS "${source}" COMMENT "Assembling ${name}" VERBATIM)
endfunction()

# The folders that hold ambi/device/ and tools/compile/. Those of an installed tree are set by AmbiConfig.cmake.
function(_ambi_set_folders headers sources)
    set_property(GLOBAL PROPERTY AMBI_KERNEL_HEADERS "${headers}")
    set_property(GLOBAL PROPERTY AMBI_COMPILE_SOURCES "${sources}")
endfunction()
get_filename_component(_ambi_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
_ambi_set_folders("${_ambi_root}/include" "${_ambi_root}")
unset(_ambi_root)

# On Windows a toolchain file makes CMake speak of a cross-build, although Ambi's programs run.
function(_ambi_programs_run_here result)
    if(NOT CMAKE_CROSSCOMPILING OR (CMAKE_HOST_WIN32 AND WIN32))
        set(${result} ON PARENT_SCOPE)
    else()
        set(${result} OFF PARENT_SCOPE)
    endif()
endfunction()

# Gives the program of tools/compile/, and what a command that runs it depends on. In a cross-build Ambi's own is for
# another machine, so one is built for this one.
function(_ambi_get_compiler program_result dependencies_result)
    _ambi_programs_run_here(runs_here)
    if(TARGET Ambi::compile AND runs_here)
        set(${program_result} "$<TARGET_FILE:Ambi::compile>" PARENT_SCOPE)
        set(${dependencies_result} Ambi::compile PARENT_SCOPE)
        return()
    endif()
    set(program "${CMAKE_BINARY_DIR}/CMakeFiles/ambi-compile")
    if(CMAKE_HOST_WIN32)
        string(APPEND program .exe)
    endif()
    if(NOT TARGET ambi-host-compile)
        find_program(AMBI_HOST_C_COMPILER NAMES cc gcc clang "${AMBI_LLVM_SPIRV_CLANG}" "${AMBI_SPIRV_CLANG}" REQUIRED
                     NO_CMAKE_FIND_ROOT_PATH DOC "A C compiler for the machine that does the building")
        get_property(root GLOBAL PROPERTY AMBI_COMPILE_SOURCES)
        string(REGEX REPLACE "[][*?]" "[\\0]" pattern "${root}")
        file(GLOB_RECURSE files CONFIGURE_DEPENDS "${pattern}/tools/compile/*.[ch]")
        if(CMAKE_HOST_WIN32)
            list(FILTER files EXCLUDE REGEX "_linux\\.[ch]$")
        else()
            list(FILTER files EXCLUDE REGEX "_windows\\.[ch]$")
        endif()
        set(sources ${files})
        list(FILTER sources INCLUDE REGEX "c$")
        add_custom_command(OUTPUT "${program}"
                           COMMAND "${AMBI_HOST_C_COMPILER}" -std=c11 -D_GNU_SOURCE "-I${root}" ${sources} -o "${program}"
                           DEPENDS ${files} COMMENT "Building ambi-compile for this machine" VERBATIM)
        add_custom_target(ambi-host-compile DEPENDS "${program}")
    endif()
    set(${program_result} "${program}" PARENT_SCOPE)
    set(${dependencies_result} ambi-host-compile "${program}" PARENT_SCOPE)
endfunction()

# Makes a module of each source. Sources that will be linked share one command, which chooses their language version.
function(_ambi_compile_kernels wanted_producer sources modules)
    if(NOT wanted_producer AND sources MATCHES "\\.cu(;|$)")
        set(wanted_producer clang)
    endif()
    _ambi_choose_producer(producer "${wanted_producer}")
    _ambi_get_compiler(program dependencies)
    get_property(headers GLOBAL PROPERTY AMBI_KERNEL_HEADERS)
    list(GET modules 0 first)
    list(TRANSFORM modules REPLACE ".*/" "" OUTPUT_VARIABLE names)
    list(JOIN names ", " names)
    add_custom_command(OUTPUT ${modules}
                       COMMAND "${program}" "AMBI_LLVM_SPIRV=${AMBI_LLVM_SPIRV}"
                               "AMBI_LLVM_SPIRV_CLANG=${AMBI_LLVM_SPIRV_CLANG}" "AMBI_SPIRV_CLANG=${AMBI_SPIRV_CLANG}"
                               "${headers}" ${producer} ${modules} ${sources} -- ${ARGN}
                       DEPENDS ${sources} ${dependencies} DEPFILE "${first}.d" COMMENT "Compiling ${names}" VERBATIM)
endfunction()

# The linker is a part of the library, so a cross-build needs an emulator, or an Ambi for this machine.
function(_ambi_link_kernels module)
    _ambi_programs_run_here(runs_here)
    set(program Ambi::link)
    if(runs_here)
        set(command "$<TARGET_FILE:Ambi::link>")
    elseif(CMAKE_CROSSCOMPILING_EMULATOR AND NOT AMBI_HOST_COMMAND)
        set(command ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:Ambi::link>")
    else()
        find_program(AMBI_HOST_COMMAND ambi NO_CMAKE_FIND_ROOT_PATH DOC "`ambi`, for the machine that does the building")
        if(NOT AMBI_HOST_COMMAND)
            message(FATAL_ERROR "ambi_add_kernels: in a cross-build, LINK needs CMAKE_CROSSCOMPILING_EMULATOR (wine, "
                                "for Windows), or the ambi command for this machine in AMBI_HOST_COMMAND. Or link in "
                                "the program, with ambi_module_link().")
        endif()
        set(program "${AMBI_HOST_COMMAND}")
        set(command "${program}" compile)
    endif()
    cmake_path(GET module FILENAME name)
    add_custom_command(OUTPUT "${module}" COMMAND ${command} ${ARGN} -o "${module}"
                       DEPENDS ${ARGN} "${program}" COMMENT "Linking ${name}" VERBATIM)
endfunction()

function(_ambi_embed_kernel target module symbol)
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AmbiEmbed.cmake")
    add_custom_command(OUTPUT "${module}.h"
                       COMMAND "${CMAKE_COMMAND}" "-DINPUT=${module}" "-DSYMBOL=${symbol}" "-DOUTPUT=${module}.h"
                               -P "${script}"
                       DEPENDS "${module}" "${script}" COMMENT "Embedding ${symbol}" VERBATIM)
    cmake_path(GET module PARENT_PATH directory)
    target_sources(${target} PRIVATE "${module}.h")
    target_include_directories(${target} SYSTEM PRIVATE "${directory}")
endfunction()

function(_ambi_attach_module target module embed)
    target_sources(${target} PRIVATE "${module}")
    if(embed)
        cmake_path(GET module FILENAME name)
        string(MAKE_C_IDENTIFIER "${name}" symbol)
        _ambi_embed_kernel(${target} "${module}" ${symbol})
    endif()
endfunction()

function(ambi_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED" "LINK;PRODUCER;SUFFIX;OUTPUT_DIRECTORY" "OPTIONS")
    if(NOT arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "ambi_add_kernels: no file is given for ${target}. Files come before OPTIONS.")
    endif()
    if("LINK" IN_LIST arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "ambi_add_kernels: LINK needs the name of the module to make for ${target}.")
    endif()
    if(NOT arg_OUTPUT_DIRECTORY)
        set(arg_OUTPUT_DIRECTORY "${target}-kernels")
    endif()
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    file(MAKE_DIRECTORY "${arg_OUTPUT_DIRECTORY}")

    set(linked "${arg_OUTPUT_DIRECTORY}/${arg_LINK}${arg_SUFFIX}.spv")
    set(parts "")
    set(linked_sources "")
    set(compiled_parts "")
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source STEM LAST_ONLY name)
        if(DEFINED arg_LINK) # files in different folders may have one name
            list(LENGTH parts number)
            set(module "${linked}.parts/${number}/${name}.spv")
            file(MAKE_DIRECTORY "${linked}.parts/${number}")
            list(APPEND parts "${module}")
        else()
            set(module "${arg_OUTPUT_DIRECTORY}/${name}${arg_SUFFIX}.spv")
            _ambi_attach_module(${target} "${module}" ${arg_EMBED})
        endif()
        if(source MATCHES "\\.spvasm$")
            _ambi_assemble_kernel("${source}" "${module}" ${arg_OPTIONS})
        elseif(DEFINED arg_LINK)
            list(APPEND linked_sources "${source}")
            list(APPEND compiled_parts "${module}")
        else()
            _ambi_compile_kernels("${arg_PRODUCER}" "${source}" "${module}" ${arg_OPTIONS})
        endif()
    endforeach()
    if(linked_sources)
        _ambi_compile_kernels("${arg_PRODUCER}" "${linked_sources}" "${compiled_parts}" ${arg_OPTIONS})
    endif()
    if(DEFINED arg_LINK)
        _ambi_link_kernels("${linked}" ${parts})
        _ambi_attach_module(${target} "${linked}" ${arg_EMBED})
    endif()
endfunction()
