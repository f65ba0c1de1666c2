/* The Level Zero backend's table. docs/level-zero.md explains how it keeps to the specification. */
#include "backends/level_zero/objects.h"

#define ENTRY(name) .name = level_zero_##name,

/* It has no host events. Intel's drivers hold locks while they wait for the GPU, and the thread that is to signal such
 * an event may need those locks first.
 *
 * It takes no pitched host memory, since Intel's 22.43 maps a region of that as if the rows had no gaps. */
const backend level_zero_backend = {.id = AMBI_BACKEND_LEVEL_ZERO,
                                    .name = "level_zero",
                                    .builds_for_large_buffers = true,
                                    .keeps_contexts_apart = true,
                                    .deallocate = level_zero_memory_destroy,
                                    LEVEL_ZERO_ENTRIES(ENTRY)};
