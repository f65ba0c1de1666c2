#include "runtime/node.h"

#include <stdlib.h>
#include <string.h>

static ambi_status arg_keep(ambi_arg *kept, const ambi_arg *given) {
    if (arg_points_to_value(given)) {
        void *bytes = malloc(given->size);
        if (!bytes) return fail_host_memory();
        *kept = *given;
        kept->as.pointer = memcpy(bytes, given->as.pointer, given->size);
        return AMBI_OK;
    }
    *kept = *given;
    if (arg_object(kept)) object_retain(arg_object(kept));
    return AMBI_OK;
}

static void arg_drop(const ambi_arg *kept) {
    if (arg_points_to_value(kept)) free((void *)kept->as.pointer);
    object_release(arg_object(kept));
}

/* Of a copy or a fill. */
static void for_each_buffer(const command *order, void (*act)(object *)) {
    if (order->kind == COMMAND_FILL) act(&order->fill.buffer->base);
    for (size_t i = 0; order->kind == COMMAND_COPY && i < COUNT_OF(order->copy.buffers); i++)
        if (order->copy.buffers[i]) act(&order->copy.buffers[i]->base);
}

void node_drop_arguments(node *self) {
    if (self->order.kind != COMMAND_LAUNCH) {
        for_each_buffer(&self->order, object_release);
        return;
    }
    for (uint32_t i = 0; self->args && i < self->order.launch.kernel->info->arg_count; i++) arg_drop(&self->args[i]);
    free(self->args);
}

void node_clear(node *self) {
    object_release((object *)self->fused);
    if (self->order.kind != COMMAND_LAUNCH) return;
    own_bindings_destroy(&self->own);
    object_release(&self->order.launch.kernel->base);
}

ambi_status launch_take_own_binding(launch_command *launch, own_bindings *own) {
    const ambi_kernel *kernel = launch->kernel;
    if (kernel->base.context->backend->replay) return AMBI_OK;
    unsigned variant = launch->binding->variant;
    if (!own->variants[variant])
        TRY(binding_create(kernel->module, kernel->info->index, variant, &own->variants[variant]));
    launch->binding = own->variants[variant];
    return AMBI_OK;
}

void own_bindings_destroy(own_bindings *own) {
    for (unsigned variant = 0; variant < VARIANTS; variant++) binding_destroy(own->variants[variant]);
}

static ambi_status keep_launch(node *self) {
    launch_command *launch = &self->order.launch;
    ambi_kernel *kernel = launch->kernel;
    object_retain(&kernel->base);
    self->args = calloc(kernel->info->arg_count + 1, sizeof *self->args);
    if (!self->args) return fail_host_memory();
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) TRY(arg_keep(&self->args[i], &launch->args[i]));
    launch->args = self->args;
    return launch_take_own_binding(launch, &self->own);
}

ambi_status node_init(node *self, const command *order) {
    *self = (node){.order = *order, .change = CHANGE_OF_PROOF};
    if (order->kind == COMMAND_LAUNCH) return keep_launch(self);
    for_each_buffer(order, object_retain);
    return AMBI_OK;
}

/* For arguments that have just changed. */
static ambi_status rebind(node *self) {
    launch_command launch = self->order.launch;
    TRY(arguments_check_local_memory(launch.kernel, self->args));
    ambi_range range = grid_range(&launch.grid);
    TRY(kernel_plan(launch.kernel, &range, self->args, &launch.grid, &launch.binding));
    TRY(launch_take_own_binding(&launch, &self->own));
    self->order.launch = launch;
    return AMBI_OK;
}

ambi_status node_set_arg(node *self, size_t index, const ambi_arg *arg) {
    const ambi_kernel *kernel = self->order.launch.kernel;
    if (index >= kernel->info->arg_count)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "kernel \"%s\" has no argument %zu: it takes %u", kernel->info->name,
                    index, kernel->info->arg_count);
    TRY(arguments_check_one(kernel, index, arg));

    ambi_arg old = self->args[index];
    TRY(arg_keep(&self->args[index], arg));
    ambi_status status = rebind(self);
    arg_drop(status == AMBI_OK ? &old : &self->args[index]);
    if (status != AMBI_OK) self->args[index] = old;
    return status;
}
