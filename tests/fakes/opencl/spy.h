/* An OpenCL loader layer for tests. It counts calls, and AMBI_SPY makes the driver beneath it look like another:
 *
 *   cramped   each parameter halves a kernel's largest group, from 256, so a variant takes less than the first build
 *   discrete  a GPU with memory of its own, so that transfers are staged; like NVIDIA's driver, it takes the
 *             source of a small write at once, and even a blocking one then returns
 *   hopper    an NVIDIA chip with large local memory, though no code with PTX in it builds
 *   hollow    a driver that accepts SPIR-V, and builds from it a program with no kernels
 *   mortal    a driver that crashes in a wait or a release of memory after its exit handler
 *   stopped   a driver in the middle of whose reads the user presses Ctrl-C
 *
 * It fails the build of any source that holds the text of AMBI_SPY_DISLIKES.
 */
#ifndef AMBI_TESTS_FAKES_OPENCL_SPY_H
#define AMBI_TESTS_FAKES_OPENCL_SPY_H

#include <stdatomic.h>

/* The library's symbol "spy_counts". */
typedef struct {
    atomic_uint arguments_set;
    atomic_uint launches;
    atomic_uint events;        /* of launches and markers */
    atomic_uint builds;        /* from SPIR-V or from source */
    atomic_uint kernels_built; /* from source */
    atomic_uint binaries_loaded;
    atomic_uint host_events_signalled;
    atomic_uint queues_created;
    atomic_uint memory_released;
    atomic_int mapped;
} spy_tally;

#endif
