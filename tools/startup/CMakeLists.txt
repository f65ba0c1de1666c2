# A program that links this starts on Windows as it would on Linux: its arguments, variables, paths and console are
# UTF-8, and its standard streams carry bytes unchanged. It has to call nothing.
add_library(ambi-startup INTERFACE)
if(WIN32)
    enable_language(RC)
    add_library(ambi-startup-objects OBJECT EXCLUDE_FROM_ALL console_windows.c manifest.rc)
    set_source_files_properties(manifest.rc PROPERTIES OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/manifest.xml")
    target_link_libraries(ambi-startup INTERFACE ambi-startup-objects)
    target_sources(ambi-startup INTERFACE $<TARGET_OBJECTS:ambi-startup-objects>)
endif()
