add_library(ambi-base OBJECT error.c log.c os_linux.c settings.c)
target_link_libraries(ambi-base PUBLIC ${CMAKE_DL_LIBS} Threads::Threads)
