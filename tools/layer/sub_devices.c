/* The sub-devices that the driver has made. A handle from the application may be anything, so the driver is not asked
 * for its parent. An entry outlives its sub-device, and serves the next one that gets the same address. */
#include "tools/layer/sub_devices.h"

#include <pthread.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct {
    cl_device_id handle, parent;
    UT_hash_handle hh;
} sub_device;

static sub_device *sub_devices;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

cl_device_id parent_of(cl_device_id device) {
    sub_device *entry;
    pthread_mutex_lock(&table_lock);
    HASH_FIND_PTR(sub_devices, &device, entry);
    cl_device_id parent = entry ? entry->parent : NULL;
    pthread_mutex_unlock(&table_lock);
    return parent;
}

/* The table's lock is held. NULL if memory ran out. */
static sub_device *entry_for(cl_device_id handle) {
    sub_device *entry;
    HASH_FIND_PTR(sub_devices, &handle, entry);
    if (entry) return entry;
    entry = calloc(1, sizeof *entry);
    if (!entry) return NULL;
    entry->handle = handle;
    HASH_ADD_PTR(sub_devices, handle, entry);
    if (entry->hh.tbl) return entry;
    free(entry);
    return NULL;
}

static bool remember(cl_device_id parent, const cl_device_id *parts, cl_uint count) {
    bool is_whole = true;
    pthread_mutex_lock(&table_lock);
    for (cl_uint i = 0; i < count && is_whole; i++) {
        sub_device *entry = entry_for(parts[i]);
        if (entry) entry->parent = parent;
        is_whole = entry != NULL;
    }
    pthread_mutex_unlock(&table_lock);
    return is_whole;
}

static cl_int CL_API_CALL create_sub_devices(cl_device_id parent, const cl_device_partition_property *properties,
                                             cl_uint capacity, cl_device_id *parts, cl_uint *count_out) {
    cl_uint made = 0;
    if (parts && !count_out) count_out = &made;
    cl_int status = driver.clCreateSubDevices(parent, properties, capacity, parts, count_out);
    if (status != CL_SUCCESS || !parts) return status;
    cl_uint count = *count_out < capacity ? *count_out : capacity;
    if (remember(parent, parts, count)) return CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) driver.clReleaseDevice(parts[i]);
    return CL_OUT_OF_HOST_MEMORY;
}

void intercept_sub_devices(cl_icd_dispatch *table) {
    table->clCreateSubDevices = create_sub_devices;
}
