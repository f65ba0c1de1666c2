/* A lock for the launch path. It costs one atomic instruction and no call, where a mutex costs two of each.
 *
 * The price is that unlocking wakes nobody: a thread that finds it taken polls, and sleeps longer the longer it waits.
 * All zeros is an unlocked one, and it needs no destroying.
 */
#ifndef AMBI_BASE_LIGHT_LOCK_H
#define AMBI_BASE_LIGHT_LOCK_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    atomic_bool is_held;
    atomic_uint overdue; /* threads that have waited so long that new ones let them go first */
} light_lock;

void light_lock_wait(light_lock *lock) COLD;

static inline void light_lock_take(light_lock *lock) {
    if (UNLIKELY(atomic_load(&lock->overdue) || atomic_exchange(&lock->is_held, true))) light_lock_wait(lock);
}

static inline void light_lock_release(light_lock *lock) {
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
}

#endif
