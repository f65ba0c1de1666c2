/* Blocking copies between the host and a buffer. Where the backend allows, they wait under the submit lock, which
 * costs less than a separate wait for the stream. */
#include "runtime/transfer/transfer.h"

/* The backend's blocking copy holds the submit lock, which other streams need in order to follow this one. */
static bool may_hold_up_others(const stream *runner) {
    return atomic_load(&runner->context->streams.count) > 1 && !stream_is_idle(runner);
}

/* A short write, or a short read into pinned memory, is faster as copy() and finish() than as copy_and_finish(). */
static bool is_faster_queued(const copy_command *copy) {
    return (copy->buffers[0] || copy->is_staged) && extent_bytes(copy->bytes.extent) <= MAX_SHORT_TRANSFER;
}

HOT ambi_status command_run_and_wait(stream *runner, const command *self) {
    ambi_context *context = runner->context;
    if (!context->backend->copy_and_finish || may_hold_up_others(runner) || runner->trace) {
        command awaited = {.kind = COMMAND_COPY, .copy = self->copy};
        awaited.copy.bytes.is_awaited = true;
        TRY(command_run(runner, &awaited));
        return stream_finish_or_lose(runner);
    }
    const copy_command *copy = &self->copy;
    TRY(copy_order(copy, runner));
    usage use = stream_begin(runner);
    copy_note_usage(copy, runner);
    /* A read is over before the stream's next command is queued, so the stream need not know what it writes. */
    ambi_status status = copy_guard_source(copy, runner);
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
