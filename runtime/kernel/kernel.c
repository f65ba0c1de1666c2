#include "runtime/kernel/kernel.h"

#include "runtime/kernel/arguments.h"

#include <stdlib.h>

static void kernel_destroy(object *base) {
    ambi_kernel *self = (ambi_kernel *)base;
    for (unsigned variant = 0; variant < VARIANTS; variant++) binding_destroy(atomic_load(&self->bindings[variant]));
    free(self->argument_rules);
    object_release(&self->module->base);
}

size_t module_bytes_kept(const ambi_module *module) {
    enum { BYTES_OF_A_PROGRAM = 512 << 10 }; /* drivers do not tell */
    const ambi_buffer *variables = module->variables;
    return BYTES_OF_A_PROGRAM + (variables ? variables->size : 0);
}

/* It keeps its module, whose other references may go at any time. */
static size_t kernel_on_last_release(object *base) {
    return module_bytes_kept(((ambi_kernel *)base)->module);
}

const object_type kernel_type = {"kernel", sizeof(ambi_kernel), kernel_destroy, kernel_on_last_release};

static ambi_status get_binding(ambi_kernel *self, unsigned variant, binding **found) {
    return binding_get(&self->bindings[variant], self->module, self->info->index, variant, found);
}

/* A variant may take smaller groups than the first build does. The groups are then chosen again: given ones too, if the
 * kernel cannot tell the difference. */
static ambi_status plan(ambi_kernel *self, const ambi_range *range, unsigned variant, launch_grid *grid,
                        binding **found) {
    ambi_range ungrouped;
    for (grid_rules rules = self->rules;; rules.limits = (*found)->limits) {
        ambi_status status = grid_plan(&rules, range, grid);
        if (status != AMBI_OK) return fail(status, "kernel \"%s\": %s", self->info->source_name, ambi_error_message());
        TRY(get_binding(self, (grid->is_padded ? VARIANT_GUARDED : 0) | variant, found));
        size_t limit = (*found)->limits.max_group_size;
        if (limit >= rules.limits.max_group_size || volume(grid->padded.group) <= limit) return AMBI_OK;
        if (grid->has_given_group && self->signature->sees_groups) return AMBI_OK; /* the driver has the last word */
        ungrouped = ambi_range_grouped(*range, 0, 0, 0);
        range = &ungrouped;
    }
}

ambi_status kernel_plan_anew(ambi_kernel *self, const ambi_range *range, unsigned variant, launch_grid *grid,
                             binding **found) {
    TRY(plan(self, range, variant, grid, found));
    if (!grid->is_empty) plans_keep(&self->plans, range, variant, grid, *found);
    return AMBI_OK;
}

static ambi_kernel_build_info describe_build(const ambi_kernel *self, const binding *first) {
    const backend_kernel_limits *limits = &first->limits;
    uint32_t sub_group_size = first->program->code->kernels[self->info->index].sub_group_size;
    if (!sub_group_size) sub_group_size = self->signature->required_sub_group_size;
    return (ambi_kernel_build_info){limits->max_group_size, limits->group_size_multiple, limits->local_memory_size,
                                    limits->private_memory_size,
                                    sub_group_size ? sub_group_size : limits->sub_group_size};
}

static ambi_status kernel_open(ambi_kernel *self) {
    self->arg_count = self->signature->arg_count;
    self->follows_pointers = self->signature->follows_pointers;
    binding *first;
    TRY(get_binding(self, 0, &first));
    self->build_info = describe_build(self, first);
    self->form = first->program->request.form;
    self->own_local_size = first->program->code->kernels[self->info->index].local_size;
    /* The first program may take large buffers only for another kernel's sake, and a variant may lack that kernel. */
    if (self->base.context->backend->builds_for_large_buffers && !self->follows_pointers)
        self->needed_variants |= VARIANT_LARGE;
    if (!self->base.context->backend->address) self->needed_variants |= VARIANT_VIEWS;
    self->rules = (grid_rules){
        .facts = self->base.context->device->facts,
        .limits = first->limits,
        .required_group = self->signature->required_group_size,
        .matrix_lanes = self->signature->needs_whole_sub_groups ? self->signature->required_sub_group_size : 1,
        .may_pad = !self->signature->sees_groups,
    };
    return arguments_make_rules(self);
}

ambi_status kernel_create(ambi_module *module, const char *name, ambi_kernel **kernel) {
    const ambi_kernel_info *info;
    TRY(ambi_module_find_kernel(module, name, &info));

    ambi_kernel *self = object_create(&kernel_type, module->base.context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->module = module;
    object_retain(&module->base);
    self->info = info;
    self->signature = &module->reflection->kernels[info->index];
    ambi_status status = kernel_open(self);
    if (status == AMBI_OK)
        *kernel = self;
    else
        object_release(&self->base);
    return status;
}

ambi_status ambi_kernel_create(ambi_module *module, const char *name, ambi_kernel **kernel) {
    REQUIRE_RESULT(kernel);
    TRY(handle_enter(module, &module_type));
    TRY(module_check_built(module));
    TRY(kernel_create(module, name, kernel));
    object_publish(&(*kernel)->base, AMBI_OK);
    return AMBI_OK;
}

/* Not those for large local arguments, which few kernels get and which would make three times the builds. */
static unsigned usual_variants(const ambi_kernel *self) {
    unsigned variants = 0;
    for (uint32_t i = 0; i < self->signature->arg_count; i++)
        if (self->signature->args[i].kind == SPIRV_ARG_BUFFER) variants |= self->needed_variants;
    if (self->rules.facts->max_allocation < FOUR_GIB) variants &= ~(unsigned)VARIANT_LARGE;
    return variants | (self->rules.may_pad ? VARIANT_GUARDED : 0);
}

ambi_status ambi_kernel_prepare(ambi_kernel *kernel) {
    TRY(handle_enter(kernel, &kernel_type));
    unsigned usual = usual_variants(kernel);
    binding *built;
    for (unsigned variant = 0; variant < VARIANTS; variant++)
        if (!(variant & ~usual)) TRY(get_binding(kernel, variant, &built));
    return AMBI_OK;
}

ambi_status ambi_kernel_get_info(const ambi_kernel *kernel, const ambi_kernel_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(kernel, &kernel_type));
    *info = kernel->info;
    return AMBI_OK;
}

ambi_status ambi_kernel_get_max_group_size(const ambi_kernel *kernel, size_t *size) {
    REQUIRE(size);
    TRY(handle_check(kernel, &kernel_type));
    *size = kernel->rules.limits.max_group_size;
    return AMBI_OK;
}

ambi_status ambi_kernel_get_build_info(const ambi_kernel *kernel, const ambi_kernel_build_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(kernel, &kernel_type));
    *info = &kernel->build_info;
    return AMBI_OK;
}

ambi_status ambi_kernel_retain(ambi_kernel *kernel) {
    return handle_retain(kernel, &kernel_type);
}

ambi_status ambi_kernel_release(ambi_kernel *kernel) {
    return handle_release(kernel, &kernel_type);
}
