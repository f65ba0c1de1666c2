/* A launch with stand-ins: addresses, which become buffers, and parameters, which give their present values. */
#include "runtime/kernel/arguments.h"
#include "runtime/queue/parameter.h"
#include "runtime/queue/queue.h"

#include <stdlib.h>

#define WRONG(...) fail(AMBI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

typedef struct {
    ambi_queue *queue;
    ambi_kernel *kernel;
    ambi_range range;
    ambi_arg *args;              /* kept */
    ambi_parameter **parameters; /* as in launch_command */
} resolved_launch;

static ambi_status read_parameter(resolved_launch *self, uint32_t index, const ambi_arg *given) {
    ambi_parameter *parameter = (ambi_parameter *)given->as.pointer;
    const char *name = self->kernel->info->source_name;
    if (handle_check_in(self->kernel->base.context, parameter, &parameter_type) != AMBI_OK)
        return WRONG("kernel \"%s\", argument %u: %s", name, index, ambi_error_message());
    if (parameter->is_range) return WRONG("kernel \"%s\", argument %u: the parameter is a range", name, index);
    parameter_value value;
    TRY(parameter_read(parameter, &value));
    self->parameters[index] = parameter;
    ambi_status status = arguments_check_kept(self->kernel, index, &value.arg);
    if (status == AMBI_OK) status = arguments_keep(self->kernel, index, &value.arg, &self->args[index]);
    arg_drop(&value.arg);
    TRY(status);

    /* Only a replay writes back what it changes in the copy of such memory. */
    const ambi_buffer *buffer = self->args[index].kind == AMBI_ARG_BUFFER ? self->args[index].as.pointer : NULL;
    if (buffer && buffer->mirror && !atomic_load(&buffer->mirror->handles) && !atomic_load(&self->queue->open_graph))
        return WRONG("kernel \"%s\", argument %u: the parameter's wrapped buffer has been released", name, index);
    return AMBI_OK;
}

static ambi_status resolve_range(resolved_launch *self) {
    ambi_parameter *parameter = (ambi_parameter *)self->range.global[0]; /* NOLINT(performance-no-int-to-ptr) */
    TRY(handle_check_in(self->kernel->base.context, parameter, &parameter_type));
    if (!parameter->is_range) return WRONG("the parameter is not a range; see ambi_parameter_derive_range()");
    for (int axis = 0; axis < 3; axis++)
        if (self->range.group[axis] || self->range.offset[axis])
            return WRONG("the groups and the offset of a parameter's range are given in the parameter");
    self->parameters[self->kernel->arg_count] = parameter;
    parameter_value value;
    TRY(parameter_read(parameter, &value));
    return parameter_range(parameter, &value, &self->range);
}

static ambi_status resolve_and_launch(resolved_launch *self, const ambi_arg *given) {
    for (uint32_t i = 0; i < self->kernel->arg_count; i++)
        TRY(given[i].kind == AMBI_ARG_PARAMETER ? read_parameter(self, i, &given[i])
                                                : arguments_keep(self->kernel, i, &given[i], &self->args[i]));
    if (self->range.dimensions == AMBI_RANGE_OF_PARAMETER_ && resolve_range(self) != AMBI_OK)
        return WRONG("kernel \"%s\": %s", self->kernel->info->source_name, ambi_error_message());
    TRY(arguments_check_local_memory(self->kernel, self->args));
    return queue_launch(self->queue, self->kernel, &self->range, self->args, self->parameters);
}

ambi_status queue_launch_with_stand_ins(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range,
                                        const ambi_arg *args) {
    uint32_t count = kernel->arg_count;
    resolved_launch self = {queue, kernel, *range, calloc(count + 1, sizeof(ambi_arg)),
                            calloc(count + 1, sizeof(ambi_parameter *))};
    ambi_status status = self.args && self.parameters ? resolve_and_launch(&self, args) : fail_host_memory();
    for (uint32_t i = 0; self.args && i < count; i++) arg_drop(&self.args[i]);
    free(self.args);
    free(self.parameters);
    return status;
}
