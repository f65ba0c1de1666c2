/* A module: its IR, what the user is told about it, and the programs built from it. */
#ifndef AMBI_RUNTIME_MODULE_H
#define AMBI_RUNTIME_MODULE_H

#include "runtime/context.h"

/* A program is built at load. Launches that need something slower get a variant, built when the first one comes. */
enum {
    VARIANT_GUARDED = 1 << 0, /* takes a range that is padded to whole groups */
    VARIANT_LARGE = 1 << 1,   /* takes buffers over 4 GiB */
    VARIANT_VIEWS = 1 << 2,   /* has a hidden offset for each buffer, where the backend has no addresses to add it to */
    VARIANTS = 8,
};

typedef struct {
    spirv_output *code; /* names each kernel's entry, or why it is left out */
    backend_program *handle;
    ambi_buffer *state; /* the program-scope variables, where the driver has none; or NULL */
} program;

struct ambi_module {
    object base;
    spirv_module *ir;
    const spirv_reflection *reflection;
    spirv_constant_value *values;
    uint32_t value_count;

    ambi_module_info info;
    ambi_kernel_info *kernels;
    ambi_arg_info **args; /* for each kernel */
    ambi_constant_info *constants;

    os_mutex lock; /* for building a variant, and the summaries */
    program programs[VARIANTS];
    struct spirv_summaries *summaries; /* from when fusion first needs them */
    uint64_t serial;                   /* set with those */
};

extern const object_type module_type;

ambi_status status_from_spirv(spirv_status status, const spirv_error *error);

/* ambi_module_load() for a context whose handles the user may have released. Returns a handle. */
ambi_status module_load(ambi_context *context, const void *bytes, size_t size, const ambi_module_desc *desc,
                        ambi_module **module);

/* reflection.c */
ambi_status module_describe(ambi_module *self);
void module_forget_description(ambi_module *self);

/* constructors.c. The module is built, and has its handle. */
ambi_status module_run_constructors(ambi_module *self);

/* program.c */
ambi_status module_build(ambi_module *self);
ambi_status module_get_program(ambi_module *self, unsigned variant, const program **built);
void module_destroy_programs(ambi_module *self);

/* Whether the first program takes buffers over 4 GiB already, or no program needs building for them. */
bool module_takes_large_buffers(const ambi_module *self);

/* Whether that variant has the hidden offsets. */
static inline bool module_has_offsets(const ambi_module *self, unsigned variant) {
    /* A second build would have variables of its own. */
    return !self->base.context->backend->address && ((variant & VARIANT_VIEWS) || self->reflection->has_state);
}

#endif
