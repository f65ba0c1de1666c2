#include "runtime/kernel/plans.h"

#define PUBLISH(field, value) atomic_store_explicit(&(field), value, memory_order_release)

void plans_keep(plan_cache *self, const ambi_range *range, unsigned variant, const launch_grid *grid, binding *bound) {
    unsigned turn = self->turn;
    PUBLISH(self->turn, turn + 1);
    kept_plan *plan = &self->items[turn % PLANS_KEPT];
    unsigned version = plan->version & ~1U;
    if (!atomic_compare_exchange_strong(&plan->version, &version, version + 1)) return;
    PUBLISH(plan->key, plan_key(range, variant));
    PUBLISH(plan->binding, bound);
    PUBLISH(plan->is_padded, grid->is_padded);
    PUBLISH(plan->has_given_group, grid->has_given_group);
    for (uint32_t axis = 0; axis < range->dimensions; axis++) {
        planned_axis *kept = &plan->axes[axis];
        PUBLISH(kept->size, range->global[axis]);
        PUBLISH(kept->offset, range->offset[axis]);
        PUBLISH(kept->given_group, range->group[axis]);
        PUBLISH(kept->group, grid->padded.group[axis]);
        PUBLISH(kept->padded_size, grid->padded.global[axis]);
    }
    PUBLISH(plan->version, version + 2);
}
