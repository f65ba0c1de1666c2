target_sources(ambi-backends PRIVATE addresses.c api.c backend.c devices.c image.c large_locals.c memory.c native.c program.c queue.c transfer.c)
