add_executable(ambi-command
    main.c arguments.c devices.c inspect.c module_file.c numbers.c run.c translate.c
    report/report.c report/advice.c report/summary.c
    doctor/doctor.c doctor/choice.c doctor/drivers.c doctor/gpus.c doctor/isolate.c doctor/level_zero.c doctor/opencl.c
    doctor/print.c doctor/system_files.c doctor/variables.c
    doctor/self_test.c doctor/kernel_checks.c doctor/memory_checks.c doctor/ordering_checks.c)
set_target_properties(ambi-command PROPERTIES OUTPUT_NAME ambi)
target_link_libraries(ambi-command PRIVATE Ambi::ambi ambi-tool-support ${CMAKE_DL_LIBS} m)
ambi_add_kernels(ambi-command doctor/self_test.spvasm EMBED)
