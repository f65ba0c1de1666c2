# Part of Install.cmake: what is delivered only for Windows.

# The compiler's own libraries are linked into the DLL and the programs.
list(APPEND embedded_packages mingw-w64-common gcc-mingw-w64-base)

# Windows has no packages of what libambi.a needs. In a folder of their own, the copies replace none of MSYS2's.
set(static_folder "${CMAKE_INSTALL_LIBDIR}/ambi")
set(static_folder_option [[-L${libdir}/ambi]])
install(FILES "${AMBI_JANSSON_LIBRARY}" "${AMBI_SPIRV_TOOLS_LIBRARY}" DESTINATION "${static_folder}")
target_link_directories(ambi-static INTERFACE "$<INSTALL_INTERFACE:${static_folder}>")

# An import library in Microsoft's own format, since MSVC's linker does not reliably take MinGW's.
set(definitions "${PROJECT_BINARY_DIR}/ambi.def")
install(FILES "${definitions}" TYPE LIB)
find_program(AMBI_LLD_LINK lld-link DOC "Makes ambi.lib, the import library for MSVC")
if(AMBI_LLD_LINK)
    set(import_library "${PROJECT_BINARY_DIR}/msvc/ambi.lib")
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/msvc")
    add_custom_command(OUTPUT "${import_library}"
                       COMMAND "${AMBI_LLD_LINK}" -machine:${CMAKE_SYSTEM_PROCESSOR} "-def:${definitions}"
                               "-out:${import_library}"
                       DEPENDS "${definitions}" COMMENT "Making ambi.lib" VERBATIM)
    add_custom_target(ambi-msvc-import ALL DEPENDS "${import_library}")
    install(FILES "${import_library}" TYPE LIB)
else()
    message(WARNING "lld-link is not installed, so there will be no ambi.lib for programs that MSVC builds. "
                    "Install lld, or make it later: lib /def:ambi.def /machine:x64")
endif()
