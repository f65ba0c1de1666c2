#include "base/light_lock.h"

#include "base/os.h"

/* In nanoseconds. */
enum { SPIN_TIME = 100000, LONGEST_SLEEP = 1000000, TIME_TO_GIVE_WAY = 2 * LONGEST_SLEEP, OVERDUE_TIME = 10000000 };

void light_lock_wait(light_lock *lock) {
    bool is_overdue = false;
    for (uint64_t start = os_nanoseconds(), waited = 0;; waited = os_nanoseconds() - start) {
        bool gives_way = waited < TIME_TO_GIVE_WAY && atomic_load(&lock->overdue);
        if (!gives_way && !atomic_load(&lock->is_held) && !atomic_exchange(&lock->is_held, true)) break;
        if (waited >= OVERDUE_TIME && !is_overdue) {
            is_overdue = true;
            atomic_fetch_add(&lock->overdue, 1);
        }
        if (waited < SPIN_TIME)
            os_yield();
        else
            os_sleep(waited / 16 < LONGEST_SLEEP ? (uint32_t)(waited / 16) : LONGEST_SLEEP);
    }
    if (is_overdue) atomic_fetch_sub(&lock->overdue, 1);
}
