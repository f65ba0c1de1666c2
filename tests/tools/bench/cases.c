/* A case's check must be able to fail. The quick runs on real drivers show that it can pass. */
#include "bench/cases/cases.h"
#include "tests/tools/bench/fake_runner.h"

#include <criterion/criterion.h>

/* These open Ambi for themselves, so a fake runner cannot reach them. */
static bool needs_a_device(const bench_case *test) {
    return test->run == case_load || test->run == case_resident_memory || test->run == case_pool_peak;
}

Test(cases, notice_launches_that_do_nothing_and_transfers_that_lose_a_byte) {
    for (const bench_case *test = all_cases; test < all_cases + case_count; test++) {
        if (needs_a_device(test) || test->flags & CASE_LONG) continue;
        fake_session fake;
        fake_session_open(&fake, test->name);
        fake.ambi.bytes_lost = test->run == case_write || test->run == case_read;
        test->run(&fake.place, test->variant);
        size_t rows = json_array_size(fake.output.rows);
        cr_expect_gt(rows, 0, "%s has no rows", test->name);
        cr_expect_eq(fake.output.failures, rows, "%s passed", test->name);
        fake_session_close(&fake);
    }
}

static void *pointer_at(const call *work, size_t index) {
    return (void *)work->args[index].as.pointer;
}

static bool makes_a_mistake;

static void multiply(runner *base, const call *work) {
    (void)base;
    float *c = pointer_at(work, 0);
    const float *a = pointer_at(work, 1), *b = pointer_at(work, 2);
    size_t side = work->args[3].as.bits;
    for (size_t i = 0; i < side * side; i++) {
        c[i] = 0;
        for (size_t k = 0; k < side; k++) c[i] += a[i / side * side + k] * b[k * side + i % side];
    }
    if (makes_a_mistake) c[side + 5] += 1e-3f;
}

static void triad(runner *base, const call *work) {
    (void)base;
    float *out = pointer_at(work, 0), factor;
    const float *a = pointer_at(work, 1), *b = pointer_at(work, 2);
    memcpy(&factor, &work->args[3].as.bits, sizeof factor);
    size_t items = work->range.global[0];
    if (makes_a_mistake && items % GROUP != 0) items++;
    for (size_t i = 0; i < 4 * items; i++) out[i] = a[i] + factor * b[i];
}

static size_t failures_of(case_function *run, void (*kernel)(runner *, const call *), bool with_mistake) {
    fake_session fake;
    fake_session_open(&fake, "case");
    fake.ambi.on_launch = fake.native.on_launch = kernel;
    makes_a_mistake = with_mistake;
    run(&fake.place, 0);
    fake_session_close(&fake);
    return fake.output.failures;
}

Test(cases, sgemm_notices_one_element_that_is_slightly_off) {
    cr_expect_eq(failures_of(case_sgemm, multiply, false), 0);
    cr_expect_eq(failures_of(case_sgemm, multiply, true), 1);
}

/* With a mistake, the runner that goes first keeps the buffers and the range of its first launch. */
static call as_launched(const runner *base, const call *work) {
    static call first;
    static const runner *mistaken;
    if (makes_a_mistake && !mistaken) {
        first = *work;
        mistaken = base;
    }
    return base == mistaken ? first : *work;
}

static void advance(runner *base, const call *work) {
    call used = as_launched(base, work);
    uint32_t *next = pointer_at(&used, 0);
    const uint32_t *last = pointer_at(&used, 1);
    for (size_t i = 0; i < used.range.global[0]; i++) next[i] = last[i ^ 1] * 3 + (uint32_t)used.args[2].as.bits;
}

static void count_visits(runner *base, const call *work) {
    call used = as_launched(base, work);
    uint32_t *visits = pointer_at(&used, 0);
    for (size_t i = 0; i < used.range.global[0]; i++) visits[i]++;
}

Test(cases, alternating_buffers_notices_arguments_that_stay) {
    cr_expect_eq(failures_of(case_alternating_buffers, advance, false), 0);
    cr_expect_eq(failures_of(case_alternating_buffers, advance, true), 1);
}

Test(cases, alternating_ranges_notices_a_range_that_stays) {
    cr_expect_eq(failures_of(case_alternating_ranges, count_visits, false), 0);
    cr_expect_eq(failures_of(case_alternating_ranges, count_visits, true), 1);
}

Test(cases, prime_size_notices_one_work_item_too_many) {
    cr_expect_eq(failures_of(case_prime, triad, false), 0);
    cr_expect_eq(failures_of(case_prime, triad, true), 2);
}
