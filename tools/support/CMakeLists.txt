pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# What the ambi command and ambi-bench share. Unlike the library, it prints and exits.
add_library(ambi-tool-support STATIC failure.c files.c temporary.c text.c
            files_${AMBI_SYSTEM}.c system_${AMBI_SYSTEM}.c temporary_${AMBI_SYSTEM}.c)
target_link_libraries(ambi-tool-support PUBLIC PkgConfig::JANSSON ambi-compiler ambi-startup)
target_compile_definitions(ambi-tool-support PRIVATE _FILE_OFFSET_BITS=64)
