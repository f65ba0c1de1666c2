/* A kernel: its signature, and a binding for each variant that launches have needed. */
#ifndef AMBI_RUNTIME_KERNEL_KERNEL_H
#define AMBI_RUNTIME_KERNEL_KERNEL_H

#include "runtime/kernel/plans.h"

struct ambi_kernel {
    object base;
    /* What every launch reads comes first. */
    struct argument_rule *argument_rules;
    uint32_t arg_count;
    unsigned needed_variants; /* for the buffers that the first program does not take */
    bool follows_pointers;
    bool may_exceed_local_memory;
    plan_cache plans;

    ambi_module *module;
    const spirv_kernel *signature;
    const ambi_kernel_info *info;
    ambi_spirv_mode form;  /* of all its builds */
    size_t own_local_size; /* see spirv_emitted_kernel */
    grid_rules rules;
    ambi_kernel_build_info build_info;
    _Atomic(binding *) bindings[VARIANTS];
    enum { KERNEL_PLAIN, KERNEL_BEGINS_EXPRESSION, KERNEL_ENDS_EXPRESSION, KERNEL_OF_GRAPH } role;
};

extern const object_type kernel_type;

/* About how much memory stays while something holds a kernel of the module. */
size_t module_bytes_kept(const ambi_module *module);

/* With a reference and no handle, which would keep the context alive. */
ambi_status kernel_create(ambi_module *module, const char *name, ambi_kernel **kernel);

ambi_status kernel_plan_anew(ambi_kernel *self, const ambi_range *range, unsigned variant, launch_grid *grid,
                             binding **found);

/* Checks a range, and gives its grid and the kernel's own binding. `variant` is what the launch's buffers need. */
static ALWAYS_INLINE ambi_status kernel_plan(ambi_kernel *self, const ambi_range *range, unsigned variant,
                                             launch_grid *grid, binding **found) {
    *found = plans_find(&self->plans, range, variant, grid);
    return LIKELY(*found) ? AMBI_OK : kernel_plan_anew(self, range, variant, grid, found);
}

#endif
