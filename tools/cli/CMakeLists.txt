add_executable(ambi-command
    main.c arguments.c compile.c data_file.c devices.c inspect.c module_file.c npy.c numbers.c recognise.c refusals.c
    run.c translate.c
    report/report.c report/advice.c report/summary.c
    doctor/doctor.c doctor/choice.c doctor/drivers.c doctor/gpus.c doctor/isolate.c doctor/level_zero.c doctor/opencl.c
    doctor/print.c doctor/system_files.c doctor/variables.c
    doctor/self_test.c doctor/kernel_checks.c doctor/memory_checks.c doctor/ordering_checks.c)
set_target_properties(ambi-command PROPERTIES OUTPUT_NAME ambi)
target_link_libraries(ambi-command PRIVATE Ambi::ambi ambi-compiler ambi-linker ambi-spirv ambi-tool-support ${CMAKE_DL_LIBS} m)
ambi_add_kernels(ambi-command doctor/self_test.spvasm EMBED)

# In the build tree `ambi compile` finds its headers by this file. On Windows, a link would need a privilege.
file(GENERATE OUTPUT "$<TARGET_FILE_DIR:ambi-command>/.ambi-headers" CONTENT "${PROJECT_SOURCE_DIR}/include")
