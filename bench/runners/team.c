/* OpenMP would be shorter, but its idle threads spin for milliseconds, which would slow down the next entry's sample.
 */
#include "bench/runners/team.h"

#include "bench/harness/host.h"
#include "bench/harness/system.h"
#include "tools/support/failure.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 14, PART = 64 * KiB, MIN_PARTS = 4 };
static const double SPIN_SECONDS = 300e-6; /* longer than the wait between two chunks of a transfer */

struct team {
    pthread_t helpers[MAX_THREADS];
    long helper_count;
    pthread_mutex_t lock; /* for sleeping on `posted` */
    pthread_cond_t posted;
    atomic_bool is_stopping;

    /* These three do not change while a part is unfinished. */
    char *destination;
    const char *source;
    size_t size;
    atomic_long unclaimed; /* below 0 once threads have asked for more parts than there are */
    atomic_long unfinished;
};

static void copy_parts(team *self) {
    for (long part; (part = --self->unclaimed) >= 0; self->unfinished--) {
        size_t start = (size_t)part * PART, rest = self->size - start;
        memcpy(self->destination + start, self->source + start, rest < PART ? rest : PART);
    }
}

static bool is_idle(const team *self) {
    return self->unclaimed <= 0 && !self->is_stopping;
}

static void *help(void *argument) {
    team *self = argument;
    while (!self->is_stopping) {
        copy_parts(self);
        for (double end = seconds_now() + SPIN_SECONDS; is_idle(self) && seconds_now() < end;) continue;
        if (!is_idle(self)) continue;
        pthread_mutex_lock(&self->lock);
        while (is_idle(self)) pthread_cond_wait(&self->posted, &self->lock);
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

static void wake_helpers(team *self) {
    pthread_mutex_lock(&self->lock);
    pthread_cond_broadcast(&self->posted);
    pthread_mutex_unlock(&self->lock);
}

void team_copy(team *self, void *destination, const void *source, size_t size) {
    long parts = (long)((size + PART - 1) / PART);
    if (parts < MIN_PARTS) {
        memcpy(destination, source, size);
        return;
    }
    self->destination = destination;
    self->source = source;
    self->size = size;
    self->unfinished = parts;
    self->unclaimed = parts;
    wake_helpers(self);
    copy_parts(self);
    while (self->unfinished > 0) sched_yield();
}

static long thread_count(void) {
    const char *setting = getenv("AMBI_COPY_THREADS");
    long limit = setting ? strtol(setting, NULL, 10) : 0;
    if (limit <= 0 || limit > MAX_THREADS) limit = MAX_THREADS;
    long processors = processor_count();
    return processors < limit ? processors : limit;
}

team *team_start(void) {
    team *self = allocate(sizeof *self);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->posted, NULL);
    self->helper_count = thread_count() - 1;
    for (long i = 0; i < self->helper_count; i++) {
        int error = pthread_create(&self->helpers[i], NULL, help, self);
        if (error) fail("cannot start a thread: %s", strerror(error));
    }
    return self;
}

void team_stop(team *self) {
    if (!self) return;
    self->is_stopping = true;
    wake_helpers(self);
    for (long i = 0; i < self->helper_count; i++) pthread_join(self->helpers[i], NULL);
    pthread_cond_destroy(&self->posted);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
