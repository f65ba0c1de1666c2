target_sources(ambi-backends PRIVATE
               context.c copy_kernel.c devices.c events.c fills.c guards.c held_reads.c images.c kernels.c loader.c
               memory.c native.c programs.c queue.c recording.c transfers.c)
