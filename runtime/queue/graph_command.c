#include "runtime/queue/graph_command.h"

#include "runtime/kernel/arguments.h"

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
    if (arg_points_to_value(kept))
        free((void *)kept->as.pointer);
    else
        object_release(arg_object(kept));
}

/* Of a copy or a fill. */
static void for_each_buffer(const command *work, void (*act)(object *)) {
    if (work->kind == COMMAND_FILL) act(&work->fill.buffer->base);
    for (size_t i = 0; work->kind == COMMAND_COPY && i < COUNT_OF(work->copy.buffers); i++)
        if (work->copy.buffers[i]) act(&work->copy.buffers[i]->base);
}

void graph_command_drop_arguments(graph_command *self) {
    if (self->work.kind != COMMAND_LAUNCH) {
        for_each_buffer(&self->work, object_release);
        return;
    }
    for (uint32_t i = 0; self->args && i < self->work.launch.kernel->info->arg_count; i++) arg_drop(&self->args[i]);
    free(self->args);
}

void graph_command_clear(graph_command *self) {
    object_release((object *)self->fused);
    if (self->work.kind != COMMAND_LAUNCH) return;
    own_bindings_destroy(&self->own);
    object_release(&self->work.launch.kernel->base);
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

static ambi_status keep_launch(graph_command *self) {
    launch_command *launch = &self->work.launch;
    ambi_kernel *kernel = launch->kernel;
    object_retain(&kernel->base);
    self->args = calloc(kernel->info->arg_count + 1, sizeof *self->args);
    if (!self->args) return fail_host_memory();
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) TRY(arg_keep(&self->args[i], &launch->args[i]));
    launch->args = self->args;
    return launch_take_own_binding(launch, &self->own);
}

static ambi_status keep_command(graph_command *self, const command *work) {
    *self = (graph_command){.work = *work, .change = CHANGE_OF_PROOF};
    if (work->kind == COMMAND_LAUNCH) return keep_launch(self);
    for_each_buffer(work, object_retain);
    return AMBI_OK;
}

/* For arguments that have just changed. */
static ambi_status rebind(graph_command *self) {
    launch_command launch = self->work.launch;
    TRY(arguments_check_local_memory(launch.kernel, self->args));
    ambi_range range = grid_range(&launch.grid);
    TRY(kernel_plan(launch.kernel, &range, arguments_variant(launch.kernel, self->args), &launch.grid,
                    &launch.binding));
    TRY(launch_take_own_binding(&launch, &self->own));
    self->work.launch = launch;
    return AMBI_OK;
}

ambi_status graph_command_set_arg(graph_command *self, size_t index, const ambi_arg *arg) {
    const ambi_kernel *kernel = self->work.launch.kernel;
    if (index >= kernel->info->arg_count)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "kernel \"%s\" has no argument %zu: it takes %u", kernel->info->name,
                    index, kernel->info->arg_count);
    TRY(arguments_check_one(kernel, index, arg));

    ambi_arg old = self->args[index];
    ambi_arg resolved;
    ambi_status status = arguments_resolve(kernel, index, arg, &resolved);
    if (status == AMBI_OK) status = arg_keep(&self->args[index], &resolved);
    arguments_forget(arg, &resolved);
    TRY(status);
    status = rebind(self);
    arg_drop(status == AMBI_OK ? &old : &self->args[index]);
    if (status != AMBI_OK) self->args[index] = old;
    return status;
}

static ambi_status graph_grow(ambi_graph *self) {
    size_t capacity = self->capacity ? 2 * self->capacity : 16;
    graph_command *commands = realloc(self->commands, capacity * sizeof *commands);
    if (!commands) return fail_host_memory();
    self->commands = commands;
    size_t *launch_starts = realloc(self->launch_starts, capacity * sizeof *launch_starts);
    if (!launch_starts) return fail_host_memory();
    self->launch_starts = launch_starts;
    self->capacity = capacity;
    return AMBI_OK;
}

ambi_status graph_add(ambi_graph *self, const command *work) {
    if (self->count == self->capacity) TRY(graph_grow(self));
    graph_command *added = &self->commands[self->count];
    ambi_status status = keep_command(added, work);
    if (status != AMBI_OK) {
        graph_command_drop_arguments(added);
        graph_command_clear(added);
        return status;
    }
    if (work->kind == COMMAND_LAUNCH) {
        bool continues = work->launch.kernel->role == KERNEL_ENDS_EXPRESSION && self->launches > 0;
        if (!continues) self->launch_starts[self->launches++] = self->count;
        added->number = self->launches - 1;
    }
    self->count++;
    self->writes_host |= command_writes_host(work);
    return AMBI_OK;
}
