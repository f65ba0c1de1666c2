add_subdirectory(cli)
if(NOT WIN32)
    add_subdirectory(layer)
endif()
