/* What a trace says of a command. */
#include "runtime/core/stream_trace.h"
#include "runtime/queue/command.h"

static json_t *describe(const command *self, const char *device_id) {
    if (self->kind == COMMAND_LAUNCH) {
        const launch_grid *grid = &self->launch.grid;
        const ambi_kernel *kernel = self->launch.kernel;
        const char *origin = kernel->signature->is_constructor ? "constructor" : kernel->module->label.origin;
        return trace_describe("kernel", module_kernel_title(kernel->module, kernel->info->index), "{ss sI sI ss*}",
                              "device", device_id, "items", (json_int_t)volume(grid->true_size), "group",
                              (json_int_t)volume(grid->padded.group), "origin", origin);
    }
    const char *name = "fill";
    if (self->kind == COMMAND_COPY) name = !self->copy.buffers[0] ? "read" : !self->copy.buffers[1] ? "write" : "copy";
    size_t bytes = self->kind == COMMAND_COPY ? extent_bytes(self->copy.bytes.extent) : self->fill.size;
    return trace_describe("transfer", name, "{ss sI}", "device", device_id, "bytes", (json_int_t)bytes);
}

void command_trace(const command *self, stream *runner, backend_event *timed, uint64_t queued_at) {
    stream_trace_add(runner->trace, describe(self, runner->context->device->id), timed, atomic_load(&runner->last_time),
                     queued_at);
}
