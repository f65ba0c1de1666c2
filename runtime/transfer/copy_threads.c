#include "runtime/transfer/copy_threads.h"

#include "base/os.h"
#include "base/settings.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_HELPERS = 13,
    MIN_PART = 64 << 10,
    MAX_PART = 128 << 10, /* with larger parts, a chunk waits for the last of them */
    /* The next chunk of a transfer usually comes sooner than a sleeping thread could wake. */
    SPIN_NANOSECONDS = 300000,
};

struct copy_threads {
    os_mutex taken; /* held by the thread whose job this is; guards the helpers' list too */
    os_thread helpers[MAX_HELPERS];
    unsigned helper_count;
    unsigned thread_limit; /* counts the caller too */
    bool started;

    os_mutex lock; /* for sleeping on `posted` */
    os_condition posted;
    atomic_bool stopping;

    /* The job. It is written before `parts_left` is raised, and stays until `parts_unfinished` is 0. */
    copy_job_part *work;
    const void *job;
    size_t size;
    size_t part_size;
    atomic_size_t parts_left;
    atomic_size_t parts_unfinished;
};

static void do_parts(copy_threads *self) {
    for (size_t left = atomic_load(&self->parts_left); left > 0;) {
        if (!atomic_compare_exchange_weak(&self->parts_left, &left, left - 1)) continue;
        size_t start = (left - 1) * self->part_size;
        self->work(self->job, start, self->size - start < self->part_size ? self->size : start + self->part_size);
        atomic_fetch_sub(&self->parts_unfinished, 1);
        left = atomic_load(&self->parts_left);
    }
}

static bool has_work_or_stops(copy_threads *self) {
    return atomic_load(&self->parts_left) > 0 || atomic_load(&self->stopping);
}

static void await_work(copy_threads *self) {
    for (uint64_t start = os_nanoseconds(); os_nanoseconds() - start < SPIN_NANOSECONDS;)
        if (has_work_or_stops(self)) return;
    os_lock(&self->lock);
    while (!has_work_or_stops(self)) os_condition_wait(&self->posted, &self->lock);
    os_unlock(&self->lock);
}

static void *help(void *argument) {
    copy_threads *self = argument;
    while (!atomic_load(&self->stopping)) {
        do_parts(self);
        await_work(self);
    }
    return NULL;
}

static void wake_helpers(copy_threads *self) {
    os_lock(&self->lock);
    os_condition_wake(&self->posted);
    os_unlock(&self->lock);
}

/* Fewer helpers than wanted only make the copy slower. */
static void start_helpers(copy_threads *self) {
    self->started = true;
    unsigned wanted = os_processor_count() - 1;
    while (self->helper_count < wanted && self->helper_count + 1 < self->thread_limit &&
           os_start_thread(&self->helpers[self->helper_count], help, self))
        self->helper_count++;
}

void copy_threads_run(copy_threads *self, copy_job_part *work, const void *job, size_t size) {
    if (size < (size_t)4 * MIN_PART || !os_try_lock(&self->taken)) {
        work(job, 0, size);
        return;
    }
    if (!self->started) start_helpers(self);
    self->work = work;
    self->job = job;
    self->size = size;
    self->part_size = MIN_PART;
    while (self->part_size < MAX_PART && self->part_size * 4 * MAX_HELPERS < size) self->part_size *= 2;
    size_t parts = (size + self->part_size - 1) / self->part_size;
    atomic_store(&self->parts_unfinished, parts);
    atomic_store(&self->parts_left, parts);
    wake_helpers(self);

    do_parts(self);
    while (atomic_load(&self->parts_unfinished) > 0) os_yield();
    os_unlock(&self->taken);
}

ambi_status copy_threads_create(copy_threads **created) {
    unsigned thread_limit = MAX_HELPERS + 1;
    TRY(setting_read_limit("AMBI_COPY_THREADS", &thread_limit));
    copy_threads *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->thread_limit = thread_limit;
    os_mutex_init(&self->taken);
    os_mutex_init(&self->lock);
    os_condition_init(&self->posted);
    *created = self;
    return AMBI_OK;
}

void copy_threads_destroy(copy_threads *self) {
    if (!self) return;
    atomic_store(&self->stopping, true);
    wake_helpers(self);
    for (unsigned i = 0; i < self->helper_count; i++) os_join_thread(self->helpers[i]);
    os_condition_destroy(&self->posted);
    os_mutex_destroy(&self->lock);
    os_mutex_destroy(&self->taken);
    free(self);
}
