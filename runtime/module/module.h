/* A module: its IR, what the user is told about it, and the programs built from it. */
#ifndef AMBI_RUNTIME_MODULE_MODULE_H
#define AMBI_RUNTIME_MODULE_MODULE_H

#include "runtime/module/program.h"

struct ambi_module {
    object base;
    module_label label; /* it owns the title */
    spirv_module *ir;
    const spirv_reflection *reflection;
    spirv_constant_value *values;
    uint32_t value_count;
    ambi_buffer *variables;           /* those of program scope, or NULL */
    const uint64_t *variable_offsets; /* in that buffer; the first program owns them */

    ambi_module_info info;
    ambi_kernel_info *kernels;
    ambi_arg_info **args;      /* for each kernel */
    const char **source_names; /* likewise; `kernels` owns the texts */
    ambi_constant_info *constants;
    ambi_variable_info *named_variables;

    os_mutex lock;                     /* guards the rest */
    program *programs;                 /* newest first */
    uint64_t unbuildable_wholes;       /* a bit for each variant in which the driver has refused the whole module */
    struct spirv_summaries *summaries; /* from when fusion first needs them */
    uint64_t serial;                   /* set with those */
};

extern const object_type module_type;

/* Loads a module that Ambi has made, in a context whose handles the user may have released. Returns a handle. */
ambi_status module_load_generated(ambi_context *context, const spirv_output *code, module_label label,
                                  ambi_module **module);

/* The same for one that is not in the form of SPIR-V. It owns `ir`, also if it fails. */
ambi_status module_take_generated(ambi_context *context, spirv_module *ir, module_label label, ambi_module **module);

static inline const char *module_kernel_title(const ambi_module *self, uint32_t index) {
    return self->label.title ? self->label.title : self->kernels[index].name;
}

static inline ambi_status module_check_built(const ambi_module *self) {
    if (self->base.context) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "the module was loaded without a context, so it can only be inspected");
}

/* reflection.c */
ambi_status module_describe(ambi_module *self);
void module_forget_description(ambi_module *self);

/* builds.c. module_get_program() builds what it does not find, and the result lasts as long as the module. */
ambi_status module_build(ambi_module *self);
ambi_status module_get_program(ambi_module *self, uint32_t kernel_index, unsigned variant, const program **found);
void module_destroy_programs(ambi_module *self);

/* variables.c. `built` has the module's setup. */
ambi_status module_set_up(ambi_module *self, const program *built);

#endif
