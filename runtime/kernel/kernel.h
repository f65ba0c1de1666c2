/* A kernel: its signature, and a binding for each variant that launches have needed. */
#ifndef AMBI_RUNTIME_KERNEL_KERNEL_H
#define AMBI_RUNTIME_KERNEL_KERNEL_H

#include "runtime/kernel/binding.h"
#include "runtime/kernel/grid.h"

struct ambi_kernel {
    object base;
    ambi_module *module;
    const spirv_kernel *signature;
    const ambi_kernel_info *info;
    ambi_spirv_mode form; /* of all its builds */
    grid_rules rules;
    unsigned needed_variants; /* for the buffers that the first program does not take */
    _Atomic(binding *) bindings[VARIANTS];
    struct repeat *last_launch;
    enum { KERNEL_PLAIN, KERNEL_BEGINS_EXPRESSION, KERNEL_ENDS_EXPRESSION } role;
};

extern const object_type kernel_type;

/* About how much memory stays while something holds a kernel of the module. */
size_t module_bytes_kept(const ambi_module *module);

/* With a reference and no handle, which would keep the context alive. */
ambi_status kernel_create(ambi_module *module, const char *name, ambi_kernel **kernel);

/* The grid, and the kernel's own binding, for a range and checked arguments. A variant may take smaller groups than the
 * first build does. The groups are then chosen again: given ones too, if the kernel cannot tell. */
ambi_status kernel_plan(ambi_kernel *self, const ambi_range *range, const ambi_arg *args, launch_grid *grid,
                        binding **found);

/* launch.c: ambi_launch() after its checks. Neither the kernel nor the buffers need a handle. */
ambi_status kernel_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args);

/* arguments.c */
ambi_status arguments_check_one(const ambi_kernel *kernel, size_t index, const ambi_arg *arg);
ambi_status arguments_check_local_memory(const ambi_kernel *kernel, const ambi_arg *args);
ambi_status arguments_check(const ambi_kernel *kernel, const ambi_arg *args, size_t count);

#endif
