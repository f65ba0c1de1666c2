add_executable(ambi-command
    main.c arguments.c compile.c data_file.c devices.c inspect.c module_file.c npy.c numbers.c recognise.c refusals.c
    run.c translate.c
    report/report.c report/advice.c report/summary.c
    doctor/doctor.c doctor/choice.c doctor/drivers.c doctor/gpus.c doctor/level_zero.c doctor/opencl.c doctor/print.c
    doctor/variables.c
    doctor/self_test.c doctor/kernel_checks.c doctor/memory_checks.c doctor/ordering_checks.c)
set_target_properties(ambi-command PROPERTIES OUTPUT_NAME ambi)
target_link_libraries(ambi-command PRIVATE Ambi::ambi ambi-compiler ambi-linker ambi-spirv ambi-tool-support ${CMAKE_DL_LIBS} m)
if(WIN32)
    target_sources(ambi-command PRIVATE doctor/windows/adapters.c doctor/windows/drivers.c doctor/windows/findings.c
                   doctor/windows/isolate.c doctor/windows/system.c)
    # The doctor judges the cache's folder by the library's own rule. From an archive, it gets only what that needs.
    add_library(ambi-base-archive STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:ambi-base>)
    target_link_libraries(ambi-command PRIVATE ambi-base-archive cfgmgr32 setupapi ${AMBI_SYSTEM_LIBRARIES})
    set_target_properties(ambi-command PROPERTIES ARCHIVE_OUTPUT_NAME ambi-command) # not the DLL's import library
else()
    target_sources(ambi-command PRIVATE doctor/linux/drivers.c doctor/linux/files.c doctor/linux/gpus.c
                   doctor/linux/isolate.c doctor/linux/system.c)
endif()
ambi_add_kernels(ambi-command doctor/self_test.spvasm EMBED)

# In the build tree `ambi compile` finds its headers by this file. On Windows, a link would need a privilege.
file(GENERATE OUTPUT "$<TARGET_FILE_DIR:ambi-command>/.ambi-headers" CONTENT "${PROJECT_SOURCE_DIR}/include")
