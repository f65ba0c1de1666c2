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

/* How traces show a module that Ambi has made itself. */
typedef struct {
    const char *origin; /* "expression" or "fusion"; NULL for the user's own modules */
    const char *title;  /* in place of its kernels' names, or NULL */
} module_label;

struct ambi_module {
    object base;
    module_label label; /* it owns the title */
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

/* Loads a module that Ambi has made, in a context whose handles the user may have released. Returns a handle. */
ambi_status module_load_generated(ambi_context *context, const spirv_output *code, module_label label,
                                  ambi_module **module);

static inline const char *module_kernel_title(const ambi_module *self, uint32_t index) {
    return self->label.title ? self->label.title : self->kernels[index].name;
}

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
