/* Keeps apart calls that Intel's drivers cannot take from two threads at once. Their state is that of the process, so
 * this is too. Any call may be waiting for a kernel, so a thread waits only so long for another's to end.
 *
 * Both guards are for one fault: after a submission, the driver goes through the memory that it named, with no lock,
 * and crashes if some has been freed. */
#include "backends/level_zero/objects.h"

#include "base/light_lock.h"

/* In nanoseconds. They outlast most times that a thread is kept off the processor. The first is for calls that should
 * not block. */
enum { PATIENCE = 50000000, PATIENCE_OF_A_WAIT = 500000000, SPIN_TIME = 100000 };

static bool await_zero(const atomic_uint *count, uint64_t patience) {
    if (atomic_load(count) == 0) return true;
    for (uint64_t start = os_nanoseconds(), waited = 0; waited < patience; waited = os_nanoseconds() - start) {
        if (waited < SPIN_TIME)
            os_yield();
        else
            os_sleep(SPIN_TIME);
        if (atomic_load(count) == 0) return true;
    }
    return false;
}

/* ---- Appends, and residency: every submission names all memory that is resident ---- */

static light_lock residency_lock;
static atomic_uint appends;

void level_zero_append_begin(void) {
    atomic_fetch_add(&appends, 1);
    if (LIKELY(!atomic_load(&residency_lock.is_held))) return;
    atomic_fetch_sub(&appends, 1);
    light_lock_take(&residency_lock);
    atomic_fetch_add(&appends, 1);
    light_lock_release(&residency_lock);
}

ambi_status level_zero_append_end(ambi_status status) {
    atomic_fetch_sub(&appends, 1);
    return status;
}

bool level_zero_stop_appends(void) {
    light_lock_take(&residency_lock);
    if (await_zero(&appends, PATIENCE)) return true;
    light_lock_release(&residency_lock);
    return false;
}

void level_zero_resume_appends(void) {
    light_lock_release(&residency_lock);
}

/* ---- Transfers, and waits: a wait frees the driver's wrappers of ordinary memory whose copies are done ---- */

static atomic_uint transfers, waits, delayed_waits, threads;

bool level_zero_has_other_threads(void) {
    static _Thread_local bool is_counted;
    if (!is_counted) atomic_fetch_add(&threads, 1);
    is_counted = true;
    return atomic_load(&threads) > 1;
}

/* One at a time, since the driver may wait inside one. */
void level_zero_transfer_begin(void) {
    bool is_patient = level_zero_has_other_threads();
    if (is_patient) await_zero(&delayed_waits, PATIENCE);
    while (atomic_fetch_add(&transfers, 1) > 0 && is_patient) {
        atomic_fetch_sub(&transfers, 1);
        is_patient = await_zero(&transfers, PATIENCE);
    }
    if (is_patient) await_zero(&waits, PATIENCE);
}

ambi_status level_zero_transfer_end(ambi_status status) {
    atomic_fetch_sub(&transfers, 1);
    return status;
}

bool level_zero_poll_begin(void) {
    atomic_fetch_add(&waits, 1);
    if (!level_zero_has_other_threads() || atomic_load(&transfers) == 0) return true;
    atomic_fetch_sub(&waits, 1);
    return false;
}

void level_zero_wait_begin(void) {
    if (level_zero_poll_begin()) return;
    atomic_fetch_add(&delayed_waits, 1);
    bool has_begun = false;
    while (!has_begun && await_zero(&transfers, PATIENCE_OF_A_WAIT)) has_begun = level_zero_poll_begin();
    if (!has_begun) atomic_fetch_add(&waits, 1);
    atomic_fetch_sub(&delayed_waits, 1);
}

ze_result_t level_zero_wait_end(ze_result_t result) {
    atomic_fetch_sub(&waits, 1);
    return result;
}
