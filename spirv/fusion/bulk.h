/* What a kernel asks of the driver's compiler and of a work-item's memory, and how much of that one fused kernel may
 * ask. A kernel that runs alone is never held to this. */
#ifndef AMBI_SPIRV_FUSION_BULK_H
#define AMBI_SPIRV_FUSION_BULK_H

#include "spirv/ir/ir.h"

typedef struct {
    uint64_t instructions;
    uint64_t branches;      /* the ways to leave a block, beyond the first; a loop counts as one more */
    uint64_t loops;         /* only the innermost */
    uint64_t routine_words; /* the 32-bit words that routines of the driver's library compute */
    uint64_t private_bytes; /* of variables and of structs that are passed by value */
    uint64_t wide_bytes;    /* of values that are too wide for a register */
    uint64_t narrow_bytes;  /* of the other values */
} kernel_bulk;

kernel_bulk bulk_measure(ir_function *flat);

/* Adds the kernel that runs next. */
void bulk_append(kernel_bulk *sum, const kernel_bulk *added, bool is_cpu);

/* Why that is too much for one kernel, or NULL. */
const char *bulk_find_excess(const kernel_bulk *sum, bool is_cpu);

/* How many work-items a group of that kernel may have; SIZE_MAX for any number. */
size_t bulk_largest_group(const kernel_bulk *sum, bool is_cpu);

#endif
