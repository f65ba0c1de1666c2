/* A backend kernel and the arguments that it holds, so that only those that change go to the driver. */
#ifndef AMBI_RUNTIME_KERNEL_BINDING_H
#define AMBI_RUNTIME_KERNEL_BINDING_H

#include "runtime/kernel/grid.h"
#include "runtime/module/module.h"

typedef struct {
    ambi_context *context;
    const program *program;
    unsigned variant;
    const ambi_buffer *variables; /* the module's, or NULL */
    backend_kernel *handle;
    backend_kernel_limits limits;

    os_mutex lock;                /* held from binding_set() through the launch */
    uint64_t changes;             /* how often a parameter has been set */
    struct parameter *parameters; /* all that the driver sees */
    uint32_t parameter_count;
    unsigned char *held; /* the bytes that identify each one's value */
} binding;

#define BINDING_UNKNOWN UINT64_MAX /* a count of changes that none reaches */

/* Builds the variant if this is its first use. The module must outlive the binding. */
ambi_status binding_create(ambi_module *module, uint32_t kernel_index, unsigned variant, binding **created);
void binding_destroy(binding *self);

/* `args` have been checked. */
ambi_status binding_set(binding *self, const ambi_arg *args, const launch_grid *grid);

/* The buffer, image or sampler that an argument names, or NULL. */
static inline object *arg_object(const ambi_arg *arg) {
    bool is_handle = arg->kind == AMBI_ARG_BUFFER || arg->kind == AMBI_ARG_IMAGE || arg->kind == AMBI_ARG_SAMPLER;
    return is_handle ? (object *)arg->as.pointer : NULL;
}

static inline bool arg_points_to_value(const ambi_arg *arg) {
    return (arg->kind == AMBI_ARG_VALUE || arg->kind == AMBI_ARG_STRUCT) && arg->number == AMBI_NUMBER_NONE;
}

#endif
