# Links libambi, shared and static, from the objects of base/, spirv/, backends/ and runtime/.

set(parts ambi-runtime ambi-backends ambi-cl-target ambi-spirv ambi-base)
if(NOT AMBI_WITH_OPENCL)
    list(REMOVE_ITEM parts ambi-cl-target)
endif()
set(public_headers "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set(objects "")
foreach(part IN LISTS parts)
    list(APPEND objects "$<TARGET_OBJECTS:${part}>")
endforeach()

add_library(ambi SHARED)
add_library(ambi-static STATIC)

if(WIN32)
    # The DLL exports what the headers declare. dllexport would not do: it would be in the static library's objects too.
    file(GLOB headers "${PROJECT_SOURCE_DIR}/include/ambi/*.h")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
    set(exports "")
    foreach(header IN LISTS headers)
        file(READ "${header}" text)
        string(REGEX MATCHALL "\nAMBI_API [^(]*" declarations "${text}")
        list(TRANSFORM declarations REPLACE "^.*[ *\n]" "")
        list(APPEND exports ${declarations})
    endforeach()
    list(JOIN exports "\n" exports)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/ambi.def" CONTENT "LIBRARY ambi.dll\nEXPORTS\n${exports}\n")
    target_sources(ambi PRIVATE "${PROJECT_BINARY_DIR}/ambi.def")
    set_target_properties(ambi PROPERTIES PREFIX "")

    target_sources(ambi-static PRIVATE ${objects})
    add_custom_command(TARGET ambi-static POST_BUILD
                       COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
                               "-DARCHIVE=$<TARGET_FILE:ambi-static>" -P "${CMAKE_CURRENT_LIST_DIR}/HideNames.cmake" VERBATIM)
else()
    # It is never unloaded: its threads, its exit handler and the drivers would outlive its code.
    target_link_options(ambi PRIVATE LINKER:-z,nodelete,--exclude-libs,ALL)

    # One object whose internal names are local, so that none can clash with a program's own. Section groups are
    # dissolved, or a program's copy of one would displace ours from under its local name.
    set(whole "${CMAKE_CURRENT_BINARY_DIR}/ambi.o")
    add_custom_command(OUTPUT "${whole}"
                       COMMAND "${CMAKE_LINKER}" -r -o "${whole}" ${objects}
                       COMMAND "${CMAKE_OBJCOPY}" --remove-section=.group --localize-hidden "${whole}"
                       DEPENDS ${objects} ${parts} COMMENT "Joining the objects of libambi.a" COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(ambi-static PRIVATE "${whole}")
endif()

add_library(Ambi::ambi ALIAS ambi)
target_link_libraries(ambi PRIVATE ${parts})
target_include_directories(ambi INTERFACE ${public_headers})
set_target_properties(ambi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_library(Ambi::ambi-static ALIAS ambi-static)
# A parent project gets the libraries that were found, wherever they are. An installed tree can only name them.
target_link_libraries(ambi-static INTERFACE
    "$<BUILD_INTERFACE:${AMBI_JANSSON_LIBRARY}>" $<INSTALL_INTERFACE:jansson>
    "$<BUILD_INTERFACE:${AMBI_SPIRV_TOOLS_LIBRARY}>" $<INSTALL_INTERFACE:SPIRV-Tools>
    ${AMBI_CXX_LIBRARY} m ${AMBI_SYSTEM_LIBRARIES})
target_include_directories(ambi-static INTERFACE ${public_headers})
set_target_properties(ambi-static PROPERTIES OUTPUT_NAME ambi LINKER_LANGUAGE C)
