#include "runtime/core/callbacks.h"

#include "runtime/core/kernel_faults.h"

#include <stdlib.h>

/* exit() waits this long for any one callback, which may need a lock that the exiting thread holds. */
enum { MILLISECOND = 1000000, TIME_AT_EXIT = 2000 * MILLISECOND };

typedef struct callback {
    uint64_t time;
    ambi_event_callback *function;
    void *data;
    struct callback *next;
} callback;

typedef struct callback_thread {
    stream *stream; /* NULL once one of its own callbacks has ended the context */
    os_thread thread;
    os_condition changed;
    callback *first, *last; /* by time, and then in the order of their arrival */
    size_t unfinished;      /* those, and any that are running */
    bool is_stopping;
} callback_thread;

static os_mutex lock = OS_MUTEX_INITIALIZER; /* for all threads' fields, and these two */
static size_t all_unfinished;
static bool is_closed;

static atomic_bool is_abandoned;
static _Thread_local callback_thread *own_thread;

/* ---- The threads ---- */

/* Runs the first callback, or waits for the stream's next marker. That may be earlier than the callback's, so that one
 * for an earlier event can still arrive and come first. The lock is held, but not meanwhile. */
static void advance(callback_thread *self) {
    callback *next = self->first;
    ambi_context *context = self->stream->context;
    uint64_t done_time = atomic_load(&self->stream->done_time);
    if (done_time < next->time && !atomic_load(&context->lost)) {
        os_unlock(&lock);
        (void)RETRY_OR_LOSE(context, stream_wait_until(self->stream, done_time + 1));
        os_lock(&lock);
        return;
    }
    self->first = next->next;
    os_unlock(&lock);
    ambi_status status = context_check(context);
    next->function(status == AMBI_OK ? kernel_faults_peek(self->stream, next->time) : status, next->data);
    free(next);
    if (process_is_forked()) os_end_thread(); /* in the child, the lock and the drivers may be in any state */
    os_lock(&lock);
    self->unfinished--;
    all_unfinished--;
}

static void callback_thread_free(callback_thread *self) {
    for (callback *each = self->first, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    os_condition_destroy(&self->changed);
    free(self);
}

static void *run_callbacks(void *argument) {
    callback_thread *joiners_own = own_thread, *self = own_thread = argument; /* os_join_thread() may call this */
    os_lock(&lock);
    while (!atomic_load(&is_abandoned) && (self->first || !self->is_stopping)) {
        if (self->first)
            advance(self);
        else
            os_condition_wait(&self->changed, &lock);
    }
    bool is_orphan = !self->stream;
    os_unlock(&lock);
    own_thread = joiners_own;
    if (!is_orphan) return NULL;
    os_detach_thread(self->thread);
    callback_thread_free(self);
    return NULL;
}

static ambi_status start_thread(stream *runner) {
    callback_thread *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->stream = runner;
    os_condition_init(&self->changed);
    if (os_start_thread(&self->thread, run_callbacks, self)) {
        runner->callback_thread = self;
        return AMBI_OK;
    }
    callback_thread_free(self);
    return fail(AMBI_ERROR_OUT_OF_HOST_MEMORY, "cannot start a thread for callbacks");
}

/* ---- Adding ---- */

static ambi_status insert(stream *runner, callback *added) {
    if (is_closed) return fail(AMBI_ERROR_UNSUPPORTED, "the process is exiting, and takes no more callbacks");
    if (!runner->callback_thread) TRY(start_thread(runner));
    callback_thread *self = runner->callback_thread;
    callback **link = self->first && self->last->time <= added->time ? &self->last->next : &self->first;
    while (*link && (*link)->time <= added->time) link = &(*link)->next;
    added->next = *link;
    *link = added;
    if (!added->next) self->last = added;
    self->unfinished++;
    all_unfinished++;
    os_condition_wake(&self->changed);
    return AMBI_OK;
}

ambi_status callback_add(const ambi_event *marker, ambi_event_callback *function, void *data) {
    callback *added = malloc(sizeof *added);
    if (!added) return fail_host_memory();
    *added = (callback){marker->time, function, data, NULL};
    os_lock(&lock);
    ambi_status status = insert(marker->stream, added);
    os_unlock(&lock);
    if (status != AMBI_OK) free(added);
    return status;
}

/* ---- Ending ---- */

static void stop_thread(callback_thread *self) {
    bool is_own = self == own_thread;
    os_lock(&lock);
    self->is_stopping = true;
    os_condition_wake(&self->changed);
    while (is_own && self->first && !atomic_load(&is_abandoned)) advance(self);
    if (is_own) self->stream = NULL;
    os_unlock(&lock);
    if (is_own) return;
    os_join_thread(self->thread);
    callback_thread_free(self);
}

void callbacks_finish(ambi_context *context) {
    FOR_EACH_STREAM(each, context, USAGE_EVERYTHING) {
        if (each->callback_thread) stop_thread(each->callback_thread);
    }
}

/* If a callback has called exit(), its thread will run no other. */
static size_t close_and_count_awaited(void) {
    os_lock(&lock);
    is_closed = true;
    size_t count = all_unfinished - (own_thread ? own_thread->unfinished : 0);
    os_unlock(&lock);
    return count;
}

bool callbacks_finish_at_exit(void) {
    if (atomic_load(&is_abandoned)) return false;
    size_t at_first = close_and_count_awaited();
    uint64_t last_progress = os_nanoseconds();
    for (size_t left = at_first; left > 0 && os_nanoseconds() - last_progress < TIME_AT_EXIT;) {
        os_sleep(MILLISECOND);
        size_t before = left;
        left = close_and_count_awaited();
        if (left < before) last_progress = os_nanoseconds();
    }
    callbacks_abandon();
    return at_first > 0;
}

void callbacks_abandon(void) {
    atomic_store(&is_abandoned, true);
}
