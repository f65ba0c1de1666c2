#include "runtime/command.h"

#include "backends/support/os.h"
#include "runtime/box.h"
#include "runtime/timeline.h"

enum { MAX_SHORT_WRITE = 64 << 10 };

command command_for_transfer(ambi_buffer *buffer, backend_place on_device, backend_place on_host, ambi_extent extent,
                             bool to_device) {
    command order; /* clearing all of the union would show in the time of a small transfer */
    order.kind = COMMAND_COPY;
    order.copy.buffers[0] = to_device ? buffer : NULL;
    order.copy.buffers[1] = to_device ? NULL : buffer;
    order.copy.bytes.to = to_device ? on_device : on_host;
    order.copy.bytes.from = to_device ? on_host : on_device;
    order.copy.bytes.extent = extent;
    order.copy.is_staged = false;
    if (!extent_is_linear(extent)) order.copy.bytes = copy_simplify(order.copy.bytes);
    return order;
}

host_range place_host_range(const backend_place *place, ambi_extent extent) {
    uintptr_t start = (uintptr_t)place->host + place->offset;
    return (host_range){start, start + (extent.slices - 1) * place->slice_pitch + (extent.rows - 1) * place->row_pitch +
                                   extent.row_size};
}

size_t command_object_count(const command *self) {
    if (self->kind == COMMAND_LAUNCH) return self->launch.kernel->signature->arg_count + 1;
    return self->kind == COMMAND_COPY ? 2 : 1;
}

object *command_object(const command *self, size_t index) {
    if (self->kind == COMMAND_COPY) return (object *)self->copy.buffers[index];
    if (self->kind == COMMAND_FILL) return &self->fill.buffer->base;
    return index == 0 ? &self->launch.kernel->base : arg_object(&self->launch.args[index - 1]);
}

ambi_status command_order(const command *self, lane *runner) {
    for (size_t i = 0, count = command_object_count(self); i < count; i++) {
        object *used = command_object(self, i);
        if (used && used->type == &buffer_type) TRY(buffer_order((ambi_buffer *)used, runner));
    }
    return AMBI_OK;
}

void command_note_usage(const command *self, usage use) {
    for (size_t i = 0, count = command_object_count(self); i < count; i++) {
        object *used = command_object(self, i);
        if (used) usage_note(used->type == &buffer_type ? &((ambi_buffer *)used)->root->base.usage : &used->usage, use);
    }
    if (self->kind == COMMAND_LAUNCH && self->launch.kernel->signature->follows_pointers)
        usage_note(&self->launch.kernel->base.context->indirect_usage, use);
}

static ambi_status issue_launch(const launch_command *launch, ambi_context *context, backend_queue *queue,
                                backend_event **timed) {
    if (launch->grid.is_empty) return AMBI_OK;
    binding *bound = launch->binding;
    os_lock(&bound->lock);
    ambi_status status = binding_set(bound, launch->args, launch->grid.true_size);
    if (status == AMBI_OK) status = BACKEND(context, launch, queue, bound->handle, &launch->grid.padded, timed);
    os_unlock(&bound->lock);
    if (status != AMBI_OK) kernel_explain_failure(launch->kernel, &launch->grid);
    return status;
}

static ambi_status issue(const command *self, ambi_context *context, backend_queue *queue, backend_event **timed) {
    if (self->kind == COMMAND_LAUNCH) return issue_launch(&self->launch, context, queue, timed);
    if (self->kind == COMMAND_COPY) return BACKEND(context, copy, queue, &self->copy.bytes, timed);
    const fill_command *fill = &self->fill;
    return BACKEND(context, fill, queue, fill->buffer->root->storage.memory, fill->offset, fill->size, fill->pattern,
                   fill->pattern_size, timed);
}

static json_t *describe(const command *self, const char *device_id) {
    if (self->kind == COMMAND_LAUNCH) {
        const launch_grid *grid = &self->launch.grid;
        return trace_describe("kernel", self->launch.kernel->info->name, "{ss sI sI}", "device", device_id, "items",
                              (json_int_t)volume(grid->true_size), "group", (json_int_t)volume(grid->padded.group));
    }
    const char *name = "fill";
    if (self->kind == COMMAND_COPY) name = !self->copy.buffers[0] ? "read" : !self->copy.buffers[1] ? "write" : "copy";
    size_t bytes = self->kind == COMMAND_COPY ? extent_bytes(self->copy.bytes.extent) : self->fill.size;
    return trace_describe("transfer", name, "{ss sI}", "device", device_id, "bytes", (json_int_t)bytes);
}

/* NVIDIA's driver copies the source of a small write inside the call, even if an earlier read has yet to fill it. */
static ambi_status guard_host_memory(const copy_command *copy, lane *runner) {
    if (copy->is_staged) return AMBI_OK;
    if (!copy->buffers[0]) lane_note_host_writes(runner, place_host_range(&copy->bytes.to, copy->bytes.extent));
    if (copy->buffers[1] || !runner->context->device->facts->reads_sources_early) return AMBI_OK;
    host_range source = place_host_range(&copy->bytes.from, copy->bytes.extent), unwritten = lane_host_writes(runner);
    return source.start < unwritten.end && unwritten.start < source.end
               ? BACKEND(runner->context, finish, runner->queue)
               : AMBI_OK;
}

ambi_status command_issue(const command *self, lane *runner) {
    ambi_context *context = runner->context;
    if (self->kind == COMMAND_COPY) TRY(guard_host_memory(&self->copy, runner));
    if (!runner->timeline) return issue(self, context, runner->queue, NULL);
    uint64_t queued_at = os_nanoseconds();
    backend_event *timed = NULL;
    TRY(issue(self, context, runner->queue, &timed));
    if (timed)
        timeline_add(runner->timeline, describe(self, context->device->id), timed, atomic_load(&runner->last_time),
                     queued_at);
    return AMBI_OK;
}

ambi_status command_record(const command *self, ambi_context *context, backend_queue *recording) {
    return issue(self, context, recording, NULL);
}

ambi_status command_run(lane *runner, const command *self) {
    TRY(command_order(self, runner));
    command_note_usage(self, lane_begin(runner));
    return lane_end(runner, command_issue(self, runner));
}

/* The backend's blocking copy holds the submit lock, which other lanes need in order to follow this one. */
static bool may_hold_up_others(const lane *runner) {
    return atomic_load(&runner->context->lanes)->next && !lane_is_idle(runner);
}

/* Such a write is faster queued and then waited for; a longer one is faster as the driver's blocking call. */
static bool is_short_write(const copy_command *copy) {
    return copy->buffers[0] && extent_bytes(copy->bytes.extent) <= MAX_SHORT_WRITE;
}

ambi_status command_run_and_wait(lane *runner, const command *self) {
    if (!runner->context->backend->copy_and_finish || may_hold_up_others(runner) || runner->timeline ||
        is_short_write(&self->copy)) {
        TRY(command_run(runner, self));
        return lane_finish_or_lose(runner);
    }
    TRY(command_order(self, runner));
    usage use = lane_begin(runner);
    command_note_usage(self, use);
    /* A read is over before the lane's next command is queued, so only a write needs the guard. */
    ambi_status status = command_writes_host(self) ? AMBI_OK : guard_host_memory(&self->copy, runner);
    if (status == AMBI_OK) status = BACKEND(runner->context, copy_and_finish, runner->queue, &self->copy.bytes);
    TRY(lane_end(runner, status));
    lane_advance(runner, use.time);
    if (!command_writes_host(self)) atomic_store_explicit(&runner->finish_time, use.time, memory_order_release);
    object_sweep(runner->context);
    return AMBI_OK;
}
