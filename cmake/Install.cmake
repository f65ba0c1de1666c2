# What `cmake --install` and CPack deliver. The tree can be moved: every path in it is relative.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DOCDIR share/doc/ambi)
include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Ambi")

install(TARGETS ambi ambi-static EXPORT AmbiTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ambi TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)
if(WIN32)
    include(cmake/InstallWindows.cmake)
else()
    install(FILES LICENSE TYPE DOC RENAME copyright) # where Debian looks
endif()

# install_licence(<file> <name>): from the system, so that it is that of the version which was linked.
function(install_licence file name)
    find_file(licence "${file}" PATHS ${CMAKE_PREFIX_PATH} /usr / PATH_SUFFIXES share NO_DEFAULT_PATH NO_CACHE)
    if(licence)
        file(REAL_PATH "${licence}" licence)
        install(FILES "${licence}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences" RENAME "${name}")
    else()
        set(missing_licences ${missing_licences} ${name} PARENT_SCOPE)
    endif()
endfunction()

set(missing_licences "")
foreach(package IN LISTS embedded_packages)
    string(REGEX REPLACE "-dev$" "" name ${package})
    install_licence(doc/${package}/copyright ${name})
endforeach()
install_licence(common-licenses/Apache-2.0 Apache-2.0) # Debian's files only refer to it
if(missing_licences)
    list(JOIN missing_licences ", " missing_licences)
    message(WARNING "Ambi's binaries contain parts of other libraries, and these licences are not where Debian has them: "
                    "${missing_licences}. If you pass the binaries on, add them to ${CMAKE_INSTALL_DOCDIR}/licences.")
endif()

install(EXPORT AmbiTargets NAMESPACE Ambi:: DESTINATION "${package_folder}")
write_basic_package_version_file(AmbiConfigVersion.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH package_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/cmake/Ambi" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/AmbiConfig.cmake.in AmbiConfig.cmake @ONLY)
install(FILES cmake/AmbiEmbed.cmake cmake/AmbiKernels.cmake "${PROJECT_BINARY_DIR}/AmbiConfig.cmake"
              "${PROJECT_BINARY_DIR}/AmbiConfigVersion.cmake"
        DESTINATION "${package_folder}")

# The programs that ambi_add_kernels() runs, and the source of the first for cross-builds.
install(TARGETS ambi-compile ambi-link EXPORT AmbiTargets DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/ambi")
install(DIRECTORY tools/compile DESTINATION "${package_folder}/tools" FILES_MATCHING PATTERN "*.[ch]")

file(RELATIVE_PATH pkgconfig_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
get_target_property(static_needs ambi-static INTERFACE_LINK_LIBRARIES)
list(FILTER static_needs EXCLUDE REGEX BUILD_INTERFACE)
list(TRANSFORM static_needs REPLACE "^.<INSTALL_INTERFACE:(.*)>$" "\\1")
list(TRANSFORM static_needs PREPEND -l)
list(PREPEND static_needs ${static_folder_option})
list(JOIN static_needs " " static_needs)

function(install_pkgconfig name libraries private_libraries)
    configure_file(cmake/ambi.pc.in ${name}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
install_pkgconfig(ambi -lambi "${static_needs}")
# `pkg-config --static` alone would not do: beside libambi.a, the linker still prefers libambi.so.
install_pkgconfig(ambi-static "-l:libambi.a ${static_needs}" "")

if(AMBI_BUILD_TOOLS)
    install(TARGETS ambi-command)
    if(NOT WIN32)
        install(TARGETS ambi-cl-layer LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
        install(FILES tools/cli/ambi.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
    endif()
    file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    file(RELATIVE_PATH bin_to_include "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    target_compile_definitions(ambi-compiler PRIVATE "PROGRAM_TO_HEADERS=\"${bin_to_include}\"")
    set_target_properties(ambi-command PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

set(CPACK_PACKAGE_NAME ambi)
set(CPACK_PACKAGE_CONTACT "The Ambi contributors")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
if(WIN32)
    set(CPACK_GENERATOR ZIP)
    string(TOLOWER windows-${CMAKE_SYSTEM_PROCESSOR} CPACK_SYSTEM_NAME)
else()
    set(CPACK_GENERATOR TGZ)
    find_program(AMBI_DPKG_SHLIBDEPS dpkg-shlibdeps DOC "Finds what the .deb depends on; without it CPack makes none")
    if(AMBI_DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
        list(APPEND CPACK_GENERATOR DEB)
    endif()
    set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libs)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # CPack could write this, but it would warn that the layer, which nothing links to, has no soname.
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/shlibs")
    file(WRITE "${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA}" "libambi ${PROJECT_VERSION_MAJOR} ambi (>= ${PROJECT_VERSION})\n")
    # The loaders are opened at run time, and either will do. The rest is for compiling kernels and for libambi.a.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, libze1")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, clang-15, llvm-spirv-15, g++, libjansson-dev, spirv-tools")
    set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
        "The library and its headers, the ambi command, and an OpenCL layer for drivers\nthat lack SPIR-V.")
endif()
include(CPack)
