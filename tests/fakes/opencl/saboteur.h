/* An OpenCL loader layer that makes calls fail, and keeps count of the driver's objects. */
#ifndef AMBI_TESTS_FAKES_OPENCL_SABOTEUR_H
#define AMBI_TESTS_FAKES_OPENCL_SABOTEUR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The library's symbol "saboteur_control". */
typedef struct {
    /* The nth call from now that is not a release runs out of memory; 0 means none. If it `loses` the device instead,
     * no work runs after it, and every call fails until this is called again. */
    void (*fail)(uint64_t nth, bool loses);
    bool (*is_armed)(void);
    /* References that have not been released, and mappings that have not been ended. */
    size_t (*live_objects)(void);
} saboteur_controls;

#endif
