add_library(ambi-base OBJECT error.c light_lock.c log.c os_linux.c settings.c text.c)
target_link_libraries(ambi-base PUBLIC ${CMAKE_DL_LIBS} Threads::Threads)
