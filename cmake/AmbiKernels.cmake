#[[
ambi_add_kernels(<target> <file>...
                 [EMBED] [PRODUCER llvm-spirv|clang] [SUFFIX <text>]
                 [OUTPUT_DIRECTORY <dir>] [OPTIONS <compiler option>...])

Makes <name><suffix>.spv from each file before <target> is built. A file is OpenCL C (.cl), C++ for OpenCL (.clcpp)
or SPIR-V assembly (.spvasm), which needs spirv-as and no producer.

EMBED             Also links the module into <target>. Include "<name><suffix>.spv.h", which declares
                  `<name><suffix>_spv` and `<name><suffix>_spv_size` for ambi_module_load().
PRODUCER          `llvm-spirv` (clang with the llvm-spirv of the same version) or `clang` (its own SPIR-V
                  backend). The default is the first of AMBI_PRODUCERS, the list of those installed.
SUFFIX            Tells apart several builds of one file.
OUTPUT_DIRECTORY  Where the .spv files go; by default <target>-kernels in the current binary directory.
OPTIONS           Follow the defaults, `-O2` and `-cl-std=CL1.2` or `CLC++`, and so override them. For assembly
                  they follow `--target-env spv1.0`.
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
    if(AMBI_LLVM_SPIRV AND AMBI_LLVM_SPIRV_CLANG)
        list(APPEND producers llvm-spirv)
    endif()

    foreach(name IN ITEMS clang-24 clang-23 clang-22 clang-21 clang-20 clang)
        if(NOT DEFINED AMBI_SPIRV_CLANG)
            _ambi_find_spirv_clang(${name})
        endif()
    endforeach()
    if(AMBI_SPIRV_CLANG)
        list(APPEND producers clang)
    endif()
    set(AMBI_PRODUCERS "${producers}" CACHE INTERNAL "The SPIR-V producers that are installed")
endfunction()
_ambi_find_producers()

function(_ambi_choose_producer result wanted)
    if(NOT AMBI_PRODUCERS)
        message(FATAL_ERROR "ambi_add_kernels: no SPIR-V producer is installed. Install clang 20 or later, or clang "
                            "and llvm-spirv of one version (Debian: clang-15 llvm-spirv-15).")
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

function(_ambi_compile_kernel wanted_producer source module)
    _ambi_choose_producer(producer "${wanted_producer}")
    set(language CL1.2)
    if(source MATCHES "\\.clcpp$")
        set(language CLC++)
    endif()
    # -MQ, unlike -MT, escapes the spaces in a path.
    set(flags -c -cl-std=${language} -O2 -cl-kernel-arg-info -MD -MF "${module}.d" -MQ "${module}" ${ARGN})
    if(producer STREQUAL "clang")
        set(commands COMMAND "${AMBI_SPIRV_CLANG}" --target=spirv64 ${flags} "${source}" -o "${module}")
    else()
        if(AMBI_LLVM_SPIRV MATCHES "-15$")
            list(APPEND flags -Xclang -no-opaque-pointers) # clang 15 defaults to a form that its llvm-spirv misreads
        endif()
        set(commands
            COMMAND "${AMBI_LLVM_SPIRV_CLANG}" --target=spir64 -emit-llvm ${flags} "${source}" -o "${module}.bc"
            COMMAND "${CMAKE_COMMAND}" "-DCLANG=${AMBI_LLVM_SPIRV_CLANG}" "-DLLVM_SPIRV=${AMBI_LLVM_SPIRV}"
                    "-DINPUT=${module}.bc" "-DOUTPUT=${module}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AmbiBitcode.cmake")
    endif()
    cmake_path(GET module FILENAME name)
    add_custom_command(OUTPUT "${module}" ${commands} DEPENDS "${source}" DEPFILE "${module}.d"
                       COMMENT "Compiling ${name}" VERBATIM)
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

function(ambi_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED" "PRODUCER;SUFFIX;OUTPUT_DIRECTORY" "OPTIONS")
    if(NOT arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "ambi_add_kernels: no file is given for ${target}. Files come before OPTIONS.")
    endif()
    if(NOT arg_OUTPUT_DIRECTORY)
        set(arg_OUTPUT_DIRECTORY "${target}-kernels")
    endif()
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    file(MAKE_DIRECTORY "${arg_OUTPUT_DIRECTORY}")

    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source STEM LAST_ONLY name)
        set(module "${arg_OUTPUT_DIRECTORY}/${name}${arg_SUFFIX}.spv")
        if(source MATCHES "\\.spvasm$")
            _ambi_assemble_kernel("${source}" "${module}" ${arg_OPTIONS})
        else()
            _ambi_compile_kernel("${arg_PRODUCER}" "${source}" "${module}" ${arg_OPTIONS})
        endif()
        target_sources(${target} PRIVATE "${module}")
        if(arg_EMBED)
            string(MAKE_C_IDENTIFIER "${name}${arg_SUFFIX}_spv" symbol)
            _ambi_embed_kernel(${target} "${module}" ${symbol})
        endif()
    endforeach()
endfunction()
