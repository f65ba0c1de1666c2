#include "runtime/queue/overwritten.h"

#include "runtime/kernel/arguments.h"

#include <stdlib.h>
#include <string.h>

ambi_status fusion_find_summary(const ambi_kernel *kernel, const spirv_summary **summary) {
    ambi_module *module = kernel->module;
    spirv_status status = SPIRV_OK;
    spirv_error error;
    os_lock(&module->lock);
    if (!module->summaries) {
        module->serial = context_next_serial(module->base.context);
        bool has_doubles = module->base.context->device->info.has_fp64;
        status =
            spirv_summarize(module->ir, module->values, module->value_count, has_doubles, &module->summaries, &error);
    }
    if (status == SPIRV_OK) *summary = spirv_summary_of(module->summaries, kernel->info->index);
    os_unlock(&module->lock);
    return status_from_spirv(status, &error);
}

static spirv_bound_arg describe(const ambi_arg *arg, const ambi_parameter *followed) {
    const ambi_buffer *buffer = arg->kind == AMBI_ARG_BUFFER ? arg->as.pointer : NULL;
    if (buffer) return (spirv_bound_arg){.memory = buffer->root, .start = buffer->offset, .size = buffer->size};
    return (spirv_bound_arg){.value = arg_points_to_value(arg) ? arg->as.pointer : &arg->as.bits, .varies = followed};
}

static spirv_span overwritten_by_launch(const graph_command *self, size_t argument) {
    const ambi_kernel *kernel = self->work.launch.kernel;
    const launch_grid *grid = &self->work.launch.grid;
    if (grid->is_empty || graph_command_range_parameter(self)) return (spirv_span){0};
    spirv_launch launch = {0};
    if (fusion_find_summary(kernel, &launch.summary) != AMBI_OK) return (spirv_span){0};
    spirv_bound_arg *args = malloc(kernel->arg_count * sizeof *args);
    if (!args) return (spirv_span){0};
    for (size_t i = 0; i < kernel->arg_count; i++) args[i] = describe(&self->args[i], graph_command_parameter(self, i));
    launch.args = args;
    memcpy(launch.group, grid->padded.group, sizeof launch.group);

    spirv_sequence sequence = {&launch, 1, .dimensions = grid->padded.dimensions};
    memcpy(sequence.size, grid->true_size, sizeof sequence.size);
    memcpy(sequence.offset, grid->padded.offset, sizeof sequence.offset);
    spirv_span found = spirv_find_overwritten(&sequence, (uint32_t)argument);
    free(args);
    return found;
}

spirv_span graph_command_overwritten(const graph_command *self, size_t argument) {
    const command *work = &self->work;
    if (work->kind == COMMAND_LAUNCH) return overwritten_by_launch(self, argument);
    if (work->kind == COMMAND_FILL) return (spirv_span){work->fill.offset, work->fill.offset + work->fill.size};
    const backend_copy *copy = &work->copy.bytes;
    size_t size = extent_bytes(copy->extent);
    bool has_gaps = extent_span(copy->extent, copy->to.row_pitch, copy->to.slice_pitch) != size;
    return (spirv_span){copy->to.offset, copy->to.offset + (has_gaps ? copy->extent.row_size : size)};
}
