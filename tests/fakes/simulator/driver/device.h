/* The driver and its two devices. */
#ifndef AMBI_SIM_DEVICE_H
#define AMBI_SIM_DEVICE_H

#include "object.h"

enum {
    DEVICE_COUNT = 2,
    MAX_GROUP_COUNT = INT32_MAX,
    MAX_LOCAL_MEMORY = 64 * 1024,
    MAX_IMAGE_SIZE = 8192,
    MAX_IMAGE_SIZE_3D = 2048,
    SUB_GROUP_SIZE = 32, /* of a kernel that requires none */
    TICKS_PER_SECOND = 12000048,
    KERNEL_TIMESTAMP_BITS = 28, /* 22 seconds */
};

#define MAX_ALLOCATION (4 * GIB - 8 * KIB)

/* A command queue group. */
typedef struct {
    bool computes;
    bool copies;
    uint32_t queue_count;
    size_t max_fill_pattern;
} sim_engine;

struct sim_device {
    const char *name;
    uint32_t index;
    uint32_t id;
    uint32_t max_group_size;
    bool has_fp64;
    sim_engine engines[3];
    uint32_t engine_count;
};

void driver_require(ze_driver_handle_t handle);
uint32_t driver_spirv_version(void); /* as ZE_MAKE_VERSION() */

const sim_device *device_find(ze_device_handle_t handle);
ze_device_handle_t device_handle_of(const sim_device *device);
const sim_engine *device_engine(const sim_device *device, uint32_t ordinal);

/* Sets of devices. An empty list means all. */
uint32_t device_mask_of(uint32_t count, const ze_device_handle_t *handles);

static inline uint32_t device_bit(const sim_device *device) {
    return 1u << device->index;
}

static inline uint64_t device_ticks(uint64_t nanoseconds) {
    return (uint64_t)((__uint128_t)nanoseconds * TICKS_PER_SECOND / NANOSECONDS_PER_SECOND);
}

#endif
