add_library(ambi-linker STATIC EXCLUDE_FROM_ALL files.c)
target_link_libraries(ambi-linker PUBLIC ambi-compiler ambi-spirv)

# What ambi_add_kernels() runs for LINK.
add_executable(ambi-link main.c)
add_executable(Ambi::link ALIAS ambi-link)
set_target_properties(ambi-link PROPERTIES EXPORT_NAME link)
target_link_libraries(ambi-link PRIVATE ambi-linker ambi-startup)
if(NOT AMBI_INSTALL)
    set_target_properties(ambi-link PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
