if(WIN32) # pkg-config would choose MSYS2's DLL, which is not on users' machines
    set(jansson "${AMBI_JANSSON_LIBRARY}")
else()
    pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
    set(jansson PkgConfig::JANSSON)
endif()

# What the ambi command and ambi-bench share. Unlike the library, it prints and exits.
add_library(ambi-tool-support STATIC failure.c files.c temporary.c text.c
            files_${AMBI_SYSTEM}.c system_${AMBI_SYSTEM}.c temporary_${AMBI_SYSTEM}.c)
target_link_libraries(ambi-tool-support PUBLIC "${jansson}" ambi-compiler ambi-startup)
target_compile_definitions(ambi-tool-support PRIVATE _FILE_OFFSET_BITS=64)
