add_library(ambi-cl-layer MODULE
            binary.c build.c bundle.c device.c kernel.c kernel_info.c layer.c
            link_program.c options.c program.c program_info.c sub_devices.c variables.c)
target_link_libraries(ambi-cl-layer PRIVATE ambi-spirv ambi-cl-target Threads::Threads)
target_link_options(ambi-cl-layer PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
