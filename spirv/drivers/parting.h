/* Compilers for CPUs assume that a whole group takes a branch the same way, if that can decide which barrier comes
 * next, or whether any does. That is not always so: in `if (first) { if (broken) return; }` before a barrier,
 * work-items may differ on `first`. */
#ifndef AMBI_SPIRV_DRIVERS_PARTING_H
#define AMBI_SPIRV_DRIVERS_PARTING_H

#include "spirv/ir/ir.h"

/* Whether work-items may take different ways to one barrier. Inlines the kernel's calls that hold barriers. */
bool ir_may_part_before_barrier(ir_function *kernel, uint32_t *budget);

#endif
