#include "runtime/queue/graph_command.h"

#include "runtime/kernel/arguments.h"

#include <stdlib.h>

size_t graph_command_count_places(const graph_command *self) {
    if (self->work.kind == COMMAND_LAUNCH) return self->work.launch.kernel->arg_count;
    return self->work.kind == COMMAND_COPY ? COUNT_OF(self->work.copy.buffers) : 1;
}

ambi_buffer *graph_command_buffer(const graph_command *self, size_t place) {
    if (self->work.kind == COMMAND_FILL) return self->work.fill.buffer;
    if (self->work.kind == COMMAND_COPY) return self->work.copy.buffers[place];
    return self->args[place].kind == AMBI_ARG_BUFFER ? (ambi_buffer *)self->args[place].as.pointer : NULL;
}

void graph_command_replace_buffer(graph_command *self, size_t place, ambi_buffer *buffer) {
    object_release(&graph_command_buffer(self, place)->base);
    if (self->work.kind == COMMAND_FILL) self->work.fill.buffer = buffer;
    if (self->work.kind == COMMAND_COPY) self->work.copy.buffers[place] = buffer;
    if (self->work.kind == COMMAND_LAUNCH) self->args[place].as.pointer = buffer;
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
    ambi_parameter **parameters = self->work.launch.parameters;
    for (uint32_t i = 0; parameters && i <= self->work.launch.kernel->arg_count; i++)
        object_release((object *)parameters[i]);
    free((void *)parameters);
}

void graph_command_clear(graph_command *self) {
    object_release((object *)self->merged);
    object_release((object *)self->fused);
    object_release((object *)self->loop);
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

static ambi_status keep_parameters(launch_command *launch, ambi_parameter *const *given) {
    size_t count = launch->kernel->arg_count + 1;
    launch->parameters = (ambi_parameter **)malloc(count * sizeof(ambi_parameter *));
    if (!launch->parameters) return fail_host_memory();
    for (size_t i = 0; i < count; i++) {
        launch->parameters[i] = given[i];
        if (given[i]) object_retain((object *)given[i]);
    }
    return AMBI_OK;
}

static ambi_status keep_launch(graph_command *self) {
    launch_command *launch = &self->work.launch;
    ambi_kernel *kernel = launch->kernel;
    object_retain(&kernel->base);
    launch->binding = NULL;
    if (launch->parameters) TRY(keep_parameters(launch, launch->parameters));
    self->args = calloc(kernel->info->arg_count + 1, sizeof *self->args);
    if (!self->args) return fail_host_memory();
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) TRY(arg_keep(&self->args[i], &launch->args[i]));
    launch->args = self->args;
    return AMBI_OK;
}

static ambi_status keep_command(graph_command *self, const command *work) {
    *self = (graph_command){.work = *work, .change = CHANGE_OF_PROOF};
    if (work->kind == COMMAND_LAUNCH) return keep_launch(self);
    for_each_buffer(work, object_retain);
    return AMBI_OK;
}

ambi_status launch_replan(launch_command *launch, const ambi_range *range, own_bindings *own) {
    launch_command planned = *launch;
    ambi_kernel *kernel = launch->kernel;
    ambi_range present = grid_range(&launch->grid);
    unsigned variant = arguments_variant(kernel, launch->args);
    if (launch->args[kernel->arg_count].kind == AMBI_ARG_BUFFER) variant |= VARIANT_GATED;
    TRY(kernel_plan(kernel, range ? range : &present, variant, &planned.grid, &planned.binding));
    TRY(launch_take_own_binding(&planned, own));
    *launch = planned;
    return AMBI_OK;
}

ambi_status graph_command_rebind(graph_command *self) {
    TRY(arguments_check_local_memory(self->work.launch.kernel, self->args));
    return launch_replan(&self->work.launch, NULL, &self->own);
}

ambi_status graph_command_set_arg(graph_command *self, size_t index, const ambi_arg *arg) {
    const ambi_kernel *kernel = self->work.launch.kernel;
    if (index >= kernel->info->arg_count)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "kernel \"%s\" has no argument %zu: it takes %u",
                    kernel->info->source_name, index, kernel->info->arg_count);
    if (graph_command_parameter(self, index))
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "kernel \"%s\", argument %zu follows a parameter; set that instead",
                    kernel->info->name, index);
    if (arg->kind == AMBI_ARG_PARAMETER)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "an argument can follow a parameter only if it was recorded with it");
    TRY(arguments_check_one(kernel, index, arg));

    ambi_arg old = self->args[index];
    TRY(arguments_keep(kernel, index, arg, &self->args[index]));
    ambi_status status = graph_command_rebind(self);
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
        const ambi_kernel *kernel = work->launch.kernel;
        if (kernel->role == KERNEL_PLAIN || kernel->role == KERNEL_BEGINS_EXPRESSION)
            self->launch_starts[self->launches++] = self->count;
        added->number = self->launches ? self->launches - 1 : 0;
    }
    self->count++;
    self->writes_host |= command_writes_host(work);
    return AMBI_OK;
}

ambi_status graph_add_copy(ambi_graph *self, const graph_command *original) {
    TRY(graph_add(self, &original->work));
    graph_command *added = &self->commands[self->count - 1];
    added->stays_separate = original->stays_separate;
    added->gate = original->gate;
    added->loop = original->loop;
    added->loop_length = original->loop_length;
    if (added->loop) object_retain(&added->loop->base);
    return AMBI_OK;
}

ambi_status graph_add_graph(ambi_graph *self, const ambi_graph *other) {
    size_t count = self->count, launches = self->launches;
    ambi_status status = AMBI_OK;
    for (size_t i = 0; status == AMBI_OK && i < other->count; i++) status = graph_add_copy(self, &other->commands[i]);
    if (status == AMBI_OK) {
        self->has_loops |= other->has_loops;
        self->has_temporaries |= other->has_temporaries;
        return AMBI_OK;
    }
    for (self->launches = launches; self->count > count; self->count--) {
        graph_command_drop_arguments(&self->commands[self->count - 1]);
        graph_command_clear(&self->commands[self->count - 1]);
    }
    return status;
}
