/* Allocations as commands see them. */
#ifndef AMBI_SIM_ALLOCATION_H
#define AMBI_SIM_ALLOCATION_H

#include "pages.h"

/* The live allocation that holds all `size` bytes at the address, or NULL for ordinary (pageable) memory. */
sim_allocation *memory_find(const void *address, size_t size);

/* The same where only an allocation that the device can use will do; pageable memory breaks `rule`. */
sim_allocation *memory_require(const sim_context *context, const sim_device *device, const void *address, size_t size,
                               sim_rule rule);

uint64_t memory_left(const sim_device *device); /* NULL for the host */

#endif
