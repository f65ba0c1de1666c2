#include "runtime/core/kernel_faults.h"

#include "base/log.h"
#include "runtime/core/fault_message.h"

/* ---- The record. The submit lock is held for each of these ---- */

static ambi_status clear_record(const stream *self, backend_queue *queue) {
    static const uint32_t zero = 0;
    return BACKEND(self->context, fill, queue, self->faults->record, 0, sizeof(spirv_kernel_fault), &zero, sizeof zero,
                   NULL);
}

static ambi_status read_record(const stream *self, backend_queue *queue, void *host, size_t size) {
    backend_copy copy = {
        .to = {NULL, host, 0, size, size}, .from = {self->faults->record, NULL, 0, size, size}, .extent = {size, 1, 1}};
    return BACKEND(self->context, copy, queue, &copy, NULL);
}

static ambi_status read_count(const stream *self, backend_queue *queue) {
    _Static_assert(offsetof(spirv_kernel_fault, count) == 0, "the count is the record's start");
    return read_record(self, queue, self->faults->count.host, sizeof(uint32_t));
}

/* What a failure leaves is used by the next attempt. */
static ambi_status create_record(const stream *self) {
    ambi_context *context = self->context;
    fault_watch *watch = self->faults;
    if (!watch->count.host) {
        backend_pinned count;
        TRY(BACKEND(context, pin, context->driver, sizeof(uint32_t), &count));
        *(uint32_t *)count.host = 0;
        watch->count = count;
    }
    if (!watch->record) {
        backend_memory *record;
        TRY(BACKEND(context, allocate, context->driver, AMBI_MEMORY_DEVICE, sizeof(spirv_kernel_fault), &record));
        watch->record = record;
    }
    TRY(clear_record(self, self->queue));
    atomic_store(&watch->has_record, true);
    atomic_store(&watch->is_in_use, true);
    return AMBI_OK;
}

ambi_status kernel_faults_watch(const stream *runner, backend_memory **record) {
    fault_watch *watch = runner->faults;
    if (!atomic_load(&watch->has_record)) TRY(create_record(runner));
    atomic_store(&watch->is_outdated, true);
    *record = watch->record;
    return AMBI_OK;
}

void kernel_faults_destroy(stream *self) {
    const ambi_context *context = self->context;
    if (self->faults->record) context->backend->deallocate(context->driver, self->faults->record);
    if (self->faults->regions) context->backend->deallocate(context->driver, self->faults->regions);
    if (self->faults->count.host) context->backend->unpin(context->driver, self->faults->count);
}

ambi_status kernel_faults_fetch(stream *self) {
    if (!atomic_load(&self->faults->is_outdated)) return AMBI_OK;
    stream_begin(self);
    ambi_status status = read_count(self, self->queue);
    if (status == AMBI_OK) atomic_store(&self->faults->is_outdated, false);
    return stream_end_unthrottled(self, status);
}

/* Not if the stream has been lent to another queue since that time. */
static bool is_watched_at(const stream *self, uint64_t time) {
    return atomic_load(&self->faults->is_in_use) && time > atomic_load(&self->faults->lent_at);
}

void kernel_faults_follow(stream *self, const ambi_event *event) {
    const stream *other = event->stream;
    if (!is_watched_at(other, event->time)) return;
    usage_note(&self->faults->followed, usage_merge(stream_so_far(other), usage_read(&other->faults->followed)));
    atomic_store(&self->faults->is_in_use, true);
}

/* ---- Reporting ---- */

static bool shows_fault(const stream *self) {
    return atomic_load(&self->faults->has_record) && *(volatile const uint32_t *)self->faults->count.host;
}

/* The submit lock is held, so that of two threads only one gets the fault, and none is lost in between. */
static ambi_status queue_taking(const stream *self, backend_queue *queue, bool forgets, spirv_kernel_fault *fault,
                                bool *is_taken) {
    TRY(read_record(self, queue, fault, sizeof *fault));
    if (forgets) TRY(clear_record(self, queue));
    *is_taken = true;
    return read_count(self, queue);
}

/* These two let go of the submit lock. The second is for an idle stream, whose queue the application may be using. */
static ambi_status take_on_stream(stream *self, bool forgets) {
    spirv_kernel_fault fault;
    bool is_taken = false;
    self->time_is_open = false;
    stream_take_new_time(self);
    ambi_status status = stream_end_unthrottled(self, queue_taking(self, self->queue, forgets, &fault, &is_taken));
    TRY(stream_finish_or_lose(self));
    return is_taken && fault.count ? fault_describe(&fault) : status;
}

static ambi_status take_beside_stream(stream *self, bool forgets) {
    ambi_context *context = self->context;
    spirv_kernel_fault fault;
    bool is_taken = false;
    backend_queue *queue;
    ambi_status status = BACKEND(context, queue_create, context->driver, false, &queue);
    if (status == AMBI_OK) {
        status = queue_taking(self, queue, forgets, &fault, &is_taken);
        ambi_status drained = RETRY_OR_LOSE(context, BACKEND(context, drain, queue));
        context->backend->queue_destroy(queue);
        if (drained != AMBI_OK)
            status = drained;
        else if (is_taken && fault.count)
            status = fault_describe(&fault);
    }
    light_lock_release(&self->submit_lock);
    return status;
}

/* It never waits for the stream under the lock, since the application may have to queue more before that can end. */
static ambi_status take_fault(stream *self, bool forgets) {
    while (shows_fault(self)) {
        light_lock_take(&self->submit_lock);
        if (!stream_may_be_lent(self)) return take_on_stream(self, forgets);
        if (stream_is_idle(self)) return take_beside_stream(self, forgets);
        light_lock_release(&self->submit_lock);
        TRY(RETRY_OR_LOSE(self->context, stream_wait_until(self, UINT64_MAX)));
    }
    return AMBI_OK;
}

static ambi_status find_fault(stream *self, bool forgets) {
    FOR_EACH_STREAM(other, self->context, usage_read(&self->faults->followed)) TRY(take_fault(other, forgets));
    return take_fault(self, forgets);
}

ambi_status kernel_faults_report(stream *self, uint64_t time) {
    return is_watched_at(self, time) ? find_fault(self, true) : AMBI_OK;
}

ambi_status kernel_faults_peek(stream *self, uint64_t time) {
    return is_watched_at(self, time) ? find_fault(self, false) : AMBI_OK;
}

ambi_status kernel_faults_check_fully(stream *self) {
    uint64_t followed = atomic_load(&self->faults->followed.streams);
    TRY(kernel_faults_fetch(self));
    TRY(stream_finish(self));
    TRY(find_fault(self, true));
    atomic_fetch_and(&self->faults->followed.streams, ~followed);
    return AMBI_OK;
}

ambi_status kernel_faults_log(stream *self) {
    ambi_status status = kernel_faults_check(self);
    if (status != AMBI_ERROR_KERNEL_FAULT) return status;
    log_line(LOG_ERROR, "no call waited for this fault: %s", ambi_error_message());
    return AMBI_OK;
}

/* ---- From one queue to the next ---- */

static bool may_have_fault(const stream *self) {
    const fault_watch *watch = self->faults;
    if (!atomic_load(&watch->has_record)) return false;
    return !stream_is_idle(self) || atomic_load(&watch->is_outdated) || shows_fault(self);
}

bool kernel_faults_may_be_owed(const stream *self) {
    FOR_EACH_STREAM(other, self->context, usage_read(&self->faults->followed)) {
        if (shows_fault(other)) return true;
    }
    return may_have_fault(self);
}

ambi_status kernel_faults_start_afresh(stream *self) {
    fault_watch *watch = self->faults;
    atomic_store(&watch->followed.streams, 0);
    if (may_have_fault(self)) TRY(kernel_faults_log(self));
    atomic_store(&watch->lent_at, atomic_load(&self->last_time));
    if (!atomic_load(&watch->is_in_use)) return AMBI_OK;
    FOR_EACH_STREAM(other, self->context, USAGE_EVERYTHING)
    atomic_fetch_and(&other->faults->followed.streams, ~stream_own_bit(self));
    return AMBI_OK;
}
