pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# What the ambi command and ambi-bench share. Unlike the library, it prints and exits.
add_library(ambi-tool-support STATIC failure.c files.c temporary.c text.c)
target_link_libraries(ambi-tool-support PUBLIC PkgConfig::JANSSON ambi-compiler ambi-startup)
target_compile_definitions(ambi-tool-support PRIVATE _FILE_OFFSET_BITS=64)
if(WIN32)
    target_sources(ambi-tool-support PRIVATE files_windows.c system_windows.c temporary_windows.c)
else()
    target_sources(ambi-tool-support PRIVATE files_linux.c system_linux.c temporary_linux.c)
endif()
