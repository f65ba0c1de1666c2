#include "runtime/kernel/kernel.h"

#include "runtime/memory/buffer.h"
#include "runtime/queue/repeat.h"

#include <stdlib.h>

static void kernel_destroy(object *base) {
    ambi_kernel *self = (ambi_kernel *)base;
    for (unsigned variant = 0; variant < VARIANTS; variant++) binding_destroy(atomic_load(&self->bindings[variant]));
    free(self->last_launch);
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
    *found = atomic_load(&self->bindings[variant]);
    if (*found) return AMBI_OK;
    binding *created;
    TRY(binding_create(self->module, self->info->index, variant, &created));
    if (atomic_compare_exchange_strong(&self->bindings[variant], found, created))
        *found = created;
    else
        binding_destroy(created); /* another thread was first */
    return AMBI_OK;
}

static unsigned variant_for_buffers(const ambi_kernel *self, const ambi_arg *args) {
    unsigned variant = 0;
    for (uint32_t i = 0; i < self->signature->arg_count; i++) {
        const ambi_buffer *buffer = args[i].kind == AMBI_ARG_BUFFER ? args[i].as.pointer : NULL;
        if (buffer && buffer->root->storage.slab_size >= FOUR_GIB) variant |= VARIANT_LARGE;
        if (buffer && buffer->offset) variant |= VARIANT_VIEWS;
    }
    return variant & self->needed_variants;
}

ambi_status kernel_plan(ambi_kernel *self, const ambi_range *range, const ambi_arg *args, launch_grid *grid,
                        binding **found) {
    ambi_range ungrouped;
    for (grid_rules rules = self->rules;; rules.limits = (*found)->limits) {
        ambi_status status = grid_plan(&rules, range, grid);
        if (status != AMBI_OK) return fail(status, "kernel \"%s\": %s", self->info->name, ambi_error_message());
        TRY(get_binding(self, (grid->is_padded ? VARIANT_GUARDED : 0) | variant_for_buffers(self, args), found));
        size_t limit = (*found)->limits.max_group_size;
        if (limit >= rules.limits.max_group_size || volume(grid->padded.group) <= limit) return AMBI_OK;
        if (grid->has_given_group && self->signature->sees_groups) return AMBI_OK; /* the driver has the last word */
        ungrouped = ambi_range_grouped(*range, 0, 0, 0);
        range = &ungrouped;
    }
}

static ambi_status kernel_open(ambi_kernel *self) {
    self->last_launch = repeat_create(self->signature->arg_count);
    if (!self->last_launch) return fail_host_memory();
    binding *first;
    TRY(get_binding(self, 0, &first));
    self->form = first->program->request.form;
    if (!first->program->takes_large_buffers) self->needed_variants |= VARIANT_LARGE;
    if (!self->base.context->backend->address) self->needed_variants |= VARIANT_VIEWS;
    self->rules = (grid_rules){
        .facts = self->base.context->device->facts,
        .limits = first->limits,
        .required_group = self->signature->required_group_size,
        .may_pad = !self->signature->sees_groups,
    };
    return AMBI_OK;
}

ambi_status ambi_kernel_create(ambi_module *module, const char *name, ambi_kernel **kernel) {
    REQUIRE_RESULT(kernel);
    TRY(handle_enter(module, &module_type));
    if (!module->base.context)
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "the module was loaded without a context, so it can only be inspected");
    const ambi_kernel_info *info;
    TRY(ambi_module_find_kernel(module, name, &info));

    ambi_kernel *self = object_create(&kernel_type, module->base.context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->module = module;
    object_retain(&module->base);
    self->info = info;
    self->signature = &module->reflection->kernels[info->index];
    ambi_status status = kernel_open(self);
    *kernel = object_publish(&self->base, status);
    return status;
}

ambi_status kernel_create(ambi_module *module, const char *name, ambi_kernel **kernel) {
    TRY(ambi_kernel_create(module, name, kernel));
    object_retain(&(*kernel)->base);
    return ambi_kernel_release(*kernel);
}

static unsigned possible_variants(const ambi_kernel *self) {
    unsigned variants = 0;
    for (uint32_t i = 0; i < self->signature->arg_count; i++)
        if (self->signature->args[i].kind == SPIRV_ARG_BUFFER) variants = self->needed_variants;
    if (self->rules.facts->max_allocation < FOUR_GIB) variants &= ~(unsigned)VARIANT_LARGE;
    return variants | (self->rules.may_pad ? VARIANT_GUARDED : 0);
}

ambi_status ambi_kernel_prepare(ambi_kernel *kernel) {
    TRY(handle_enter(kernel, &kernel_type));
    unsigned possible = possible_variants(kernel);
    binding *built;
    for (unsigned variant = 0; variant < VARIANTS; variant++)
        if (!(variant & ~possible)) TRY(get_binding(kernel, variant, &built));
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

ambi_status ambi_kernel_retain(ambi_kernel *kernel) {
    return handle_retain(kernel, &kernel_type);
}

ambi_status ambi_kernel_release(ambi_kernel *kernel) {
    return handle_release(kernel, &kernel_type);
}
