# add_kernels_by_hand(<target> <file>... PRODUCER <name> [SUFFIX <text>] [OUTPUT_DIRECTORY <dir>] [OPTIONS <option>...])
#
# Like ambi_add_kernels() with EMBED, but runs the producer as people do by hand: with LLVM's optimiser at -O2, and with
# no cure for its faults. Ambi must run those modules too.
function(add_kernels_by_hand target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRODUCER;SUFFIX;OUTPUT_DIRECTORY" "OPTIONS")
    if(NOT arg_OUTPUT_DIRECTORY)
        set(arg_OUTPUT_DIRECTORY "${target}-kernels")
    endif()
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    file(MAKE_DIRECTORY "${arg_OUTPUT_DIRECTORY}")

    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source STEM LAST_ONLY name)
        set(module "${arg_OUTPUT_DIRECTORY}/${name}${arg_SUFFIX}.spv")
        set(flags -c -O2 -cl-kernel-arg-info -MD -MF "${module}.d" -MQ "${module}" ${arg_OPTIONS} "${source}")
        if(arg_PRODUCER STREQUAL "clang")
            set(commands COMMAND "${AMBI_SPIRV_CLANG}" --target=spirv64 ${flags} -o "${module}")
        else()
            if(AMBI_LLVM_SPIRV MATCHES "-15$")
                list(APPEND flags -Xclang -no-opaque-pointers)
            endif()
            set(commands
                COMMAND "${AMBI_LLVM_SPIRV_CLANG}" --target=spir64 -emit-llvm ${flags} -o "${module}.bc"
                COMMAND "${CMAKE_COMMAND}" "-DCLANG=${AMBI_LLVM_SPIRV_CLANG}" "-DLLVM_SPIRV=${AMBI_LLVM_SPIRV}"
                        "-DINPUT=${module}.bc" "-DOUTPUT=${module}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Bitcode.cmake")
        endif()
        add_custom_command(OUTPUT "${module}" ${commands} DEPENDS "${source}" DEPFILE "${module}.d"
                           COMMENT "Compiling ${name}${arg_SUFFIX}.spv by hand" VERBATIM)
        string(MAKE_C_IDENTIFIER "${name}${arg_SUFFIX}_spv" symbol)
        _ambi_embed_kernel(${target} "${module}" ${symbol})
    endforeach()
endfunction()
