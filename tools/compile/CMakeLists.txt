set(sources basics.c compile.c cuda.c encoding.c host.c languages.c math.c options.c producers.c rule.c
            edits/constants.c edits/copies.c edits/cuda_kernels.c edits/cuda_values.c edits/disguise.c
            edits/empty_arrays.c edits/hints.c edits/instructions.c edits/lines.c edits/literals.c edits/loop_hints.c
            edits/marks.c edits/member_pointers.c edits/pointers.c edits/source_lines.c)
if(WIN32)
    list(APPEND sources calls_windows.c host_windows.c)
else()
    list(APPEND sources host_linux.c)
endif()

add_library(ambi-compiler STATIC EXCLUDE_FROM_ALL ${sources})

# What ambi_add_kernels() runs. It is part of the build, so no sanitizer watches it; one does watch `ambi compile`.
add_executable(ambi-compile main.c ${sources})
add_executable(Ambi::compile ALIAS ambi-compile)
set_target_properties(ambi-compile PROPERTIES EXPORT_NAME compile)
target_link_libraries(ambi-compile PRIVATE ambi-startup)
target_compile_options(ambi-compile PRIVATE -fno-sanitize=all)
target_link_options(ambi-compile PRIVATE -fno-sanitize=all)
if(NOT AMBI_INSTALL)
    set_target_properties(ambi-compile PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
