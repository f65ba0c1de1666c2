set(system_sources os_exit os_files os_memory os_process os_threads)
list(TRANSFORM system_sources APPEND _${AMBI_SYSTEM}.c)
add_library(ambi-base OBJECT error.c file.c light_lock.c log.c settings.c text.c ${system_sources})
target_link_libraries(ambi-base PUBLIC ${AMBI_SYSTEM_LIBRARIES})
