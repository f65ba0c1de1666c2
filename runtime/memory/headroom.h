/* A CPU device's memory is the host's, and its driver is no judge of how much there is: PoCL hands out more than the
 * system has, and ends the process when one of its own small allocations fails. So Ambi refuses first. For any other
 * device these calls do nothing. */
#ifndef AMBI_RUNTIME_MEMORY_HEADROOM_H
#define AMBI_RUNTIME_MEMORY_HEADROOM_H

#include "runtime/core/context.h"

/* Fails unless the process could take `size` more bytes, and still have room for the driver and its compiler. */
ambi_status headroom_check(const ambi_context *context, size_t size);

/* The same, and counts them against the device's memory, which all contexts share, until they are given back. */
ambi_status headroom_take(const ambi_context *context, size_t size);
void headroom_give_back(const ambi_context *context, size_t size);

static inline bool is_out_of_memory(ambi_status status) {
    return status == AMBI_ERROR_OUT_OF_DEVICE_MEMORY || status == AMBI_ERROR_OUT_OF_HOST_MEMORY;
}

#endif
