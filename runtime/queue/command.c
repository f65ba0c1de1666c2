#include "runtime/queue/command.h"

#include "runtime/memory/address_book.h"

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
            return fail(status, "kernel \"%s\", argument %u: %s", launch->kernel->info->source_name, i,
                        ambi_error_message());
    }
    ambi_buffer *variables = launch->kernel->module->variables;
    ambi_status status = variables ? visit((buffer_use){variables, 0, variables->size, true}, argument) : AMBI_OK;
    if (status == AMBI_OK) return AMBI_OK;
    return fail(status, "kernel \"%s\", its module's variables: %s", launch->kernel->info->source_name,
                ambi_error_message());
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

ambi_status command_order(const command *self, stream *runner) {
    if (self->kind == COMMAND_COPY) return copy_order(&self->copy, runner);
    if (self->kind == COMMAND_FILL) return buffer_order(self->fill.buffer, runner);
    if (self->launch.kernel->follows_pointers) TRY(address_book_order(runner));
    for (uint32_t i = 0; i < self->launch.kernel->signature->arg_count; i++) {
        const ambi_arg *arg = &self->launch.args[i];
        if (arg->kind == AMBI_ARG_BUFFER && arg->as.pointer) TRY(buffer_order((ambi_buffer *)arg->as.pointer, runner));
    }
    return AMBI_OK;
}

ambi_status copy_await_source(const copy_command *copy, stream *runner) {
    if (copy->is_staged || !runner->context->device->facts->reads_sources_early) return AMBI_OK;
    host_range source = place_host_range(&copy->bytes.from, copy->bytes.extent), unwritten = stream_host_writes(runner);
    if (source.start >= unwritten.end || unwritten.start >= source.end) return AMBI_OK;
    return BACKEND(runner->context, drain, runner->queue);
}

void command_note_usage(const command *self, const stream *runner) {
    if (self->kind == COMMAND_LAUNCH)
        launch_note_usage(&self->launch, runner);
    else if (self->kind == COMMAND_COPY)
        copy_note_usage(&self->copy, runner);
    else
        stream_note_use(runner, &self->fill.buffer->root->base.usage);
}

/* `runner` is NULL for a recording. */
static ambi_status issue(const command *self, ambi_context *context, backend_queue *queue, const stream *runner,
                         backend_event **timed) {
    if (self->kind == COMMAND_LAUNCH) return launch_issue(&self->launch, queue, runner, timed);
    if (runner) command_note_usage(self, runner);
    if (self->kind == COMMAND_COPY) return BACKEND(context, copy, queue, &self->copy.bytes, timed);
    const fill_command *fill = &self->fill;
    return BACKEND(context, fill, queue, fill->buffer->root->storage.memory, fill->offset, fill->size, fill->pattern,
                   fill->pattern_size, timed);
}

ambi_status command_issue(const command *self, stream *runner) {
    if (self->kind == COMMAND_COPY) TRY(copy_guard_source(&self->copy, runner));
    if (command_writes_host(self) && !self->copy.is_staged)
        stream_note_host_writes(runner, place_host_range(&self->copy.bytes.to, self->copy.bytes.extent));
    if (!runner->trace) return issue(self, runner->context, runner->queue, runner, NULL);
    uint64_t queued_at = os_nanoseconds();
    backend_event *timed = NULL;
    TRY(issue(self, runner->context, runner->queue, runner, &timed));
    if (timed) command_trace(self, runner, timed, queued_at);
    return AMBI_OK;
}

ambi_status command_record(const command *self, ambi_context *context, backend_queue *recording) {
    return issue(self, context, recording, NULL, NULL);
}

ambi_status command_run(stream *runner, const command *self) {
    TRY(command_order(self, runner));
    stream_begin(runner);
    return stream_end(runner, command_issue(self, runner));
}
