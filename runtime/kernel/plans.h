/* The grids that a kernel has planned last, since programs launch the same few ranges again and again.
 *
 * Any thread reads them without a lock. A plan's version is odd while it is being written, and a reader that does not
 * find the same even version before and after takes it for a miss.
 */
#ifndef AMBI_RUNTIME_KERNEL_PLANS_H
#define AMBI_RUNTIME_KERNEL_PLANS_H

#include "runtime/kernel/binding.h"

enum { PLANS_KEPT = 4 };

typedef struct {
    atomic_size_t size, offset, given_group; /* from the range */
    atomic_size_t group, padded_size;
} planned_axis;

typedef struct {
    atomic_uint version;
    atomic_bool is_padded, has_given_group;
    _Atomic uint64_t key; /* 0 until it is first written */
    _Atomic(binding *) binding;
    planned_axis axes[3];
} kept_plan;

typedef struct {
    kept_plan items[PLANS_KEPT];
    atomic_uint turn; /* which is replaced next */
} plan_cache;

static inline uint64_t plan_key(const ambi_range *range, unsigned variant) {
    return (uint64_t)(variant + 1) << 32 | range->dimensions;
}

static ALWAYS_INLINE bool plan_read_axis(const planned_axis *kept, const ambi_range *range, uint32_t axis,
                                         launch_grid *grid) {
    grid->padded.group[axis] = kept->group;
    grid->padded.global[axis] = kept->padded_size;
    grid->true_size[axis] = range->global[axis];
    grid->padded.offset[axis] = range->offset[axis];
    return LIKELY(kept->size == range->global[axis]) && LIKELY(kept->offset == range->offset[axis]) &&
           LIKELY(kept->given_group == range->group[axis]);
}

/* `variant` is what the launch's buffers need. The range need not have been checked. NULL for a miss. */
static ALWAYS_INLINE binding *plans_find(const plan_cache *self, const ambi_range *range, unsigned variant,
                                         launch_grid *grid) {
    grid_clear(grid, range->dimensions);
    for (const kept_plan *plan = self->items; plan < self->items + PLANS_KEPT; plan++) {
        unsigned version = plan->version & ~1U;
        if (UNLIKELY(plan->key != plan_key(range, variant)) || !plan_read_axis(&plan->axes[0], range, 0, grid))
            continue;
        if (UNLIKELY(range->dimensions > 1) &&
            !(plan_read_axis(&plan->axes[1], range, 1, grid) &&
              (range->dimensions == 2 || plan_read_axis(&plan->axes[2], range, 2, grid))))
            continue;
        grid->is_padded = plan->is_padded;
        grid->has_given_group = plan->has_given_group;
        binding *found = plan->binding;
        if (LIKELY(plan->version == version)) return found;
    }
    return NULL;
}

/* The grid is not empty. If another thread is writing the plan whose turn it is, nothing is kept. */
void plans_keep(plan_cache *self, const ambi_range *range, unsigned variant, const launch_grid *grid, binding *bound);

#endif
