#include "runtime/queue/command.h"

#include "base/os.h"
#include "runtime/core/stream_trace.h"

host_range place_host_range(const backend_place *place, ambi_extent extent) {
    uintptr_t start = (uintptr_t)place->host + place->offset;
    return (host_range){start, start + extent_span(extent, place->row_pitch, place->slice_pitch)};
}

static ambi_status visit_arguments(const launch_command *launch, buffer_visitor *visit, void *argument) {
    const spirv_kernel *signature = launch->kernel->signature;
    for (uint32_t i = 0; i < signature->arg_count; i++) {
        ambi_buffer *buffer =
            launch->args[i].kind == AMBI_ARG_BUFFER ? (ambi_buffer *)launch->args[i].as.pointer : NULL;
        if (!buffer) continue;
        ambi_status status =
            visit((buffer_use){buffer, buffer->offset, buffer->size, signature->args[i].may_write}, argument);
        if (status != AMBI_OK)
            return fail(status, "kernel \"%s\", argument %u: %s", launch->kernel->info->name, i, ambi_error_message());
    }
    return AMBI_OK;
}

ambi_status command_visit_buffers(const command *self, buffer_visitor *visit, void *argument) {
    if (self->kind == COMMAND_LAUNCH) return visit_arguments(&self->launch, visit, argument);
    if (self->kind == COMMAND_FILL)
        return visit((buffer_use){self->fill.buffer, self->fill.offset, self->fill.size, true}, argument);
    const copy_command *copy = &self->copy;
    for (size_t i = 0; i < COUNT_OF(copy->buffers); i++) {
        const backend_place *place = i == 0 ? &copy->bytes.to : &copy->bytes.from;
        size_t span = extent_span(copy->bytes.extent, place->row_pitch, place->slice_pitch);
        if (copy->buffers[i]) TRY(visit((buffer_use){copy->buffers[i], place->offset, span, i == 0}, argument));
    }
    return AMBI_OK;
}

static ambi_status check_access(buffer_use use, void *unused) {
    (void)unused;
    return buffer_check_access(use);
}

ambi_status command_check_access(const command *self) {
    return command_visit_buffers(self, check_access, NULL);
}

static inline ambi_status order_copy(const copy_command *copy, stream *runner) {
    for (size_t i = 0; i < COUNT_OF(copy->buffers); i++)
        if (copy->buffers[i] && !buffer_is_ordered(copy->buffers[i], runner))
            TRY(buffer_order(copy->buffers[i], runner));
    return AMBI_OK;
}

ambi_status command_order(const command *self, stream *runner) {
    if (self->kind == COMMAND_COPY) return order_copy(&self->copy, runner);
    if (self->kind == COMMAND_FILL) return buffer_order(self->fill.buffer, runner);
    for (uint32_t i = 0; i < self->launch.kernel->signature->arg_count; i++) {
        const ambi_arg *arg = &self->launch.args[i];
        if (arg->kind == AMBI_ARG_BUFFER && arg->as.pointer) TRY(buffer_order((ambi_buffer *)arg->as.pointer, runner));
    }
    return AMBI_OK;
}

static inline void note_copy(const copy_command *copy, usage use) {
    for (size_t i = 0; i < COUNT_OF(copy->buffers); i++)
        if (copy->buffers[i]) usage_note(&copy->buffers[i]->root->base.usage, use);
}

void command_note_usage(const command *self, usage use) {
    if (self->kind == COMMAND_LAUNCH)
        launch_note_usage(&self->launch, use);
    else if (self->kind == COMMAND_COPY)
        note_copy(&self->copy, use);
    else
        usage_note(&self->fill.buffer->root->base.usage, use);
}

void launch_explain_failure(const launch_command *launch) {
    error_set("kernel \"%s\": %s", launch->kernel->info->name, ambi_error_message());
    size_t items = volume(launch->grid.padded.group), limit = launch->binding->limits.max_group_size;
    if (items > limit)
        error_append("; its groups have %zu work-items, and the driver promises this kernel only %zu%s", items, limit,
                     limit < launch->kernel->rules.limits.max_group_size ? " with these buffers and this range" : "");
}

static ambi_status issue(const command *self, ambi_context *context, backend_queue *queue, backend_event **timed) {
    if (self->kind == COMMAND_LAUNCH)
        return self->launch.grid.is_empty
                   ? AMBI_OK
                   : launch_issue(&self->launch, context, queue, timed, &(uint64_t){BINDING_UNKNOWN});
    if (self->kind == COMMAND_COPY) return BACKEND(context, copy, queue, &self->copy.bytes, timed);
    const fill_command *fill = &self->fill;
    return BACKEND(context, fill, queue, fill->buffer->root->storage.memory, fill->offset, fill->size, fill->pattern,
                   fill->pattern_size, timed);
}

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

static ambi_status await_source(const copy_command *copy, stream *runner) {
    if (copy->is_staged || !runner->context->device->facts->reads_sources_early) return AMBI_OK;
    host_range source = place_host_range(&copy->bytes.from, copy->bytes.extent), unwritten = stream_host_writes(runner);
    if (source.start >= unwritten.end || unwritten.start >= source.end) return AMBI_OK;
    return BACKEND(runner->context, drain, runner->queue);
}

/* Some drivers copy the source of a write inside the call, even if an earlier read has yet to fill it. */
static inline ambi_status guard_source(const copy_command *copy, stream *runner) {
    return LIKELY(!stream_has_host_writes(runner)) || copy->buffers[1] ? AMBI_OK : await_source(copy, runner);
}

ambi_status command_issue(const command *self, stream *runner) {
    ambi_context *context = runner->context;
    if (self->kind == COMMAND_COPY) TRY(guard_source(&self->copy, runner));
    if (command_writes_host(self) && !self->copy.is_staged)
        stream_note_host_writes(runner, place_host_range(&self->copy.bytes.to, self->copy.bytes.extent));
    if (!runner->trace) return issue(self, context, runner->queue, NULL);
    uint64_t queued_at = os_nanoseconds();
    backend_event *timed = NULL;
    TRY(issue(self, context, runner->queue, &timed));
    if (timed)
        stream_trace_add(runner->trace, describe(self, context->device->id), timed, atomic_load(&runner->last_time),
                         queued_at);
    return AMBI_OK;
}

ambi_status command_record(const command *self, ambi_context *context, backend_queue *recording) {
    return issue(self, context, recording, NULL);
}

ambi_status command_run(stream *runner, const command *self) {
    TRY(command_order(self, runner));
    bool shares_time = self->kind == COMMAND_LAUNCH && !runner->trace;
    command_note_usage(self, shares_time ? stream_begin_launch(runner) : stream_begin(runner));
    return stream_end(runner, command_issue(self, runner));
}

/* The backend's blocking copy holds the submit lock, which other streams need in order to follow this one. */
static bool may_hold_up_others(const stream *runner) {
    return atomic_load(&runner->context->streams.count) > 1 && !stream_is_idle(runner);
}

/* Other copies are faster as the driver's blocking call. */
static bool is_faster_queued(const copy_command *copy) {
    return (copy->buffers[0] || copy->is_staged) && extent_bytes(copy->bytes.extent) <= MAX_SHORT_TRANSFER;
}

HOT ambi_status command_run_and_wait(stream *runner, const command *self) {
    ambi_context *context = runner->context;
    if (!context->backend->copy_and_finish || may_hold_up_others(runner) || runner->trace) {
        TRY(command_run(runner, self));
        return stream_finish_or_lose(runner);
    }
    const copy_command *copy = &self->copy;
    TRY(order_copy(copy, runner));
    usage use = stream_begin(runner);
    note_copy(copy, use);
    /* A read is over before the stream's next command is queued, so the stream need not know what it writes. */
    ambi_status status = guard_source(copy, runner);
    if (status == AMBI_OK && is_faster_queued(copy)) {
        status = BACKEND(context, copy, runner->queue, &copy->bytes, NULL);
        if (status == AMBI_OK && BACKEND(context, finish, runner->queue) != AMBI_OK) {
            TRY(stream_end(runner, AMBI_OK));
            return stream_finish_or_lose(runner);
        }
    } else if (status == AMBI_OK) {
        status = BACKEND(context, copy_and_finish, runner->queue, &copy->bytes);
    }
    TRY(stream_end(runner, status));
    stream_advance(runner, use.time);
    if (!command_writes_host(self)) atomic_store_explicit(&runner->finish_time, use.time, memory_order_release);
    object_sweep(context);
    return AMBI_OK;
}
