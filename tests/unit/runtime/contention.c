/* The two parts of the launch path that threads share without a mutex. */
#include "runtime/kernel/plans.h"

#include <criterion/criterion.h>

enum { THREADS = 4, ROUNDS = 200000, RANGES = PLANS_KEPT + 1 };

static void run_together(void *(*run)(void *)) {
    os_thread threads[THREADS];
    for (int i = 0; i < THREADS; i++) cr_assert(os_start_thread(&threads[i], run, NULL));
    for (int i = 0; i < THREADS; i++) os_join_thread(threads[i]);
}

static light_lock lock;
static unsigned counted;

static void *count(void *unused) {
    for (int i = 0; i < ROUNDS; i++) {
        light_lock_take(&lock);
        unsigned before = counted;
        if (i == 0) os_sleep(20000000); /* long enough for the others to become overdue */
        counted = before + 1;
        light_lock_release(&lock);
    }
    return unused;
}

Test(contention, a_light_lock_admits_one_thread_at_a_time) {
    run_together(count);
    cr_assert_eq(counted, THREADS * ROUNDS);
    cr_assert_eq(lock.overdue, 0);
}

static plan_cache plans;
static atomic_uint hits, wrong;

/* Each range differs from the first in one field, and its plan has its number everywhere. */
static bool find_or_keep(size_t number) {
    static max_align_t bindings[8];
    ambi_range range = {number == 1 ? 2 : 3, {8, 8, 8}, {0}, {0}};
    range.global[0] += number == 2;
    range.group[1] += number == 3;
    range.offset[2] += number == 4;
    unsigned variant = number == 5;
    launch_grid grid;
    binding *own = (binding *)&bindings[number], *found = plans_find(&plans, &range, variant, &grid);
    for (uint32_t axis = 0; axis < range.dimensions; axis++) {
        if (found && (found != own || grid.padded.group[axis] != number || grid.padded.global[axis] != number)) wrong++;
        grid.padded.group[axis] = grid.padded.global[axis] = number;
    }
    grid.has_given_group = false;
    if (!found) plans_keep(&plans, &range, variant, &grid, own);
    return found;
}

Test(contention, a_plan_is_found_for_its_own_range_and_variant_alone) {
    for (size_t number = 0; number <= 5; number++) {
        plans = (plan_cache){0};
        cr_assert(!find_or_keep(0) && find_or_keep(number) == (number == 0) && find_or_keep(number) && find_or_keep(0));
    }
    cr_assert_eq(wrong, 0);
}

static void *plan(void *unused) {
    for (size_t i = 0; i < ROUNDS; i++) hits += find_or_keep(i / 2 % RANGES);
    return unused;
}

Test(contention, a_plan_that_is_being_replaced_is_never_found_half_written) {
    run_together(plan);
    cr_assert_gt(hits, 0);
    cr_assert_eq(wrong, 0);
}
