/* The Level Zero backend's table. docs/level-zero.md explains how it keeps to the specification. */
#include "backends/level_zero/objects.h"

#define ENTRY(name) .name = level_zero_##name,

const backend level_zero_backend = {.id = AMBI_BACKEND_LEVEL_ZERO,
                                    .name = "level_zero",
                                    .takes_opencl_c = false,
                                    .takes_pitched_host_memory =
                                        false, /* Intel's 22.43 maps a region of it as if the rows had no gaps */
                                    .builds_for_large_buffers = true,
                                    .keeps_contexts_apart = true,
                                    LEVEL_ZERO_ENTRIES(ENTRY)};
