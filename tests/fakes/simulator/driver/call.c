/* The lock, and the watch for two threads on one handle. */
#include "call.h"

#include "failure.h"
#include "object.h"
#include "system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MAX_CLAIMS = 2,      /* a launch claims its list and its kernel */
    WATCHED_CALLS = 256, /* on a handle that threads share; later ones are only sampled, to keep stress tests fast */
    SAMPLING_PERIOD = 251,
    LINGER_NANOSECONDS = 50000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static bool forked;

static _Thread_local struct {
    const char *name;
    sim_object *claims[MAX_CLAIMS];
    unsigned claim_count;
} current;

static _Thread_local struct {
    const char *name;
    void (*run)(void);
} interruption;

static void note_fork(void) {
    forked = true;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    system_in_forked_child(note_fork);
}

bool is_forked_child(void) {
    return forked;
}

void lock_simulator(void) {
    pthread_mutex_lock(&lock);
}

void unlock_simulator(void) {
    pthread_mutex_unlock(&lock);
}

void call_interrupt(const char *name, void (*run)(void)) {
    interruption.name = name + sizeof "ze" - 1;
    interruption.run = run;
}

bool call_enter(const char *name) {
    if (interruption.name && strcmp(interruption.name, name) == 0) {
        interruption.name = NULL;
        interruption.run();
    }
    current.name = name;
    REQUIRE(!forked, RULE_FORK, "a forked child used the driver that its parent initialised");
    lock_simulator();
    return !failure_refuses(name);
}

void call_leave(bool *unused) {
    (void)unused;
    while (current.claim_count > 0) {
        sim_object *object = current.claims[--current.claim_count];
        object->claimed_in = NULL;
        object_release(object);
    }
    current.name = NULL;
    unlock_simulator();
}

const char *call_name(void) {
    return current.name;
}

uint64_t call_thread(void) {
    static atomic_uint_fast64_t threads_seen;
    static _Thread_local uint64_t number;
    if (number == 0) number = ++threads_seen;
    return number;
}

/* The lock would hide every overlap of two calls, so a call on a handle that threads share stays open for a while. */
static void linger(void) {
    unlock_simulator();
    nanosleep(&(struct timespec){.tv_nsec = LINGER_NANOSECONDS}, NULL);
    lock_simulator();
}

void call_claim(sim_object *object) {
    REQUIRE(!object->claimed_in, RULE_THREADS, "another thread is in ze%s with the same %s", object->claimed_in,
            object_noun(object));
    object->claimed_in = current.name;
    current.claims[current.claim_count++] = object_retain(object);
    if (object->shared_calls == 0 && object->creating_thread == call_thread()) return;
    object->shared_calls++;
    if (object->shared_calls <= WATCHED_CALLS || object->shared_calls % SAMPLING_PERIOD == 0) linger();
}

bool call_sleep_until(uint64_t deadline_nanoseconds) {
    return system_wait_until(&progress, &lock, deadline_nanoseconds);
}

void call_wake_sleepers(void) {
    pthread_cond_broadcast(&progress);
}
