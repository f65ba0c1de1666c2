/* What a kernel demands of the driver's compiler and of a work-item's memory, and the limits on that for one fused
 * kernel. The limits do not apply to a kernel that runs alone. */
#ifndef AMBI_SPIRV_FUSION_DEMANDS_H
#define AMBI_SPIRV_FUSION_DEMANDS_H

#include "spirv/ir/ir.h"

typedef struct {
    uint64_t instructions;
    uint64_t branches;      /* the ways to leave a block, beyond the first; a loop counts as one more */
    uint64_t loops;         /* only the innermost */
    uint64_t routine_words; /* the 32-bit words that routines of the driver's library compute */
    uint64_t private_bytes; /* of variables and of structs that are passed by value */
    uint64_t wide_bytes;    /* of values that are too wide for a register */
    uint64_t narrow_bytes;  /* of the other values */
} kernel_demands;

kernel_demands demands_measure(ir_function *flat);

/* Adds the kernel that runs next. */
void demands_append(kernel_demands *sum, const kernel_demands *added, bool is_cpu);

/* Why that is too much for one kernel, or NULL. */
const char *demands_find_excess(const kernel_demands *sum, bool is_cpu);

/* How many work-items a group of that kernel may have; SIZE_MAX for any number. */
size_t demands_largest_group(const kernel_demands *sum, bool is_cpu);

#endif
