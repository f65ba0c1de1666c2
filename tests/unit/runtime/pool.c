/* The memory manager's policy: how much it holds, and when it lets go. */
#include "tests/unit/runtime/support.h"

#include <math.h>

static ambi_memory_stats stats(void) {
    ambi_memory_stats now = {.size = sizeof now};
    OK(ambi_memory_get_stats(context, &now));
    return now;
}

static ambi_buffer *allocate(size_t size) {
    ambi_buffer *buffer;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, size, &buffer));
    return buffer;
}

/* Sizes are spread evenly over the powers of two between the limits, or evenly between them. */
static void check_peak(size_t count, double least, double most, bool by_powers) {
    enum { STEPS = 20000 };
    OK(ambi_context_create(NULL, &context));
    ambi_buffer **live = scratch(count * sizeof *live);
    uint64_t random = count;
    for (int step = 0; step < STEPS; step++) {
        size_t victim = next_random(&random) % count;
        double share = (double)next_random(&random) / UINT32_MAX;
        OK(ambi_buffer_release(live[victim]));
        live[victim] =
            allocate((size_t)(by_powers ? least * pow(most / least, share) : least + share * (most - least)));
    }
    ambi_memory_stats end = stats();
    double ratio = (double)end.peak_reserved_bytes / (double)end.peak_live_bytes;
    cr_log_info("%zu buffers of %.0f to %.0f bytes: %.3f, %llu from the driver", count, least, most, ratio,
                (unsigned long long)end.driver_allocations);
    cr_expect_leq(ratio, 1.3, "%zu buffers of %.0f to %.0f bytes: %.3f", count, least, most, ratio);
    cr_expect_lt(end.driver_allocations, STEPS / 4);
    for (size_t i = 0; i < count; i++) OK(ambi_buffer_release(live[i]));
    OK(ambi_context_release(context));
}

Test(pool, its_peak_stays_near_the_live_peak_under_random_sizes) {
    check_peak(256, 256, 64 * MIB, true);
    check_peak(32, 256, 64 * MIB, true);
    check_peak(2000, 16, MIB, true);
    check_peak(64, KIB, 16 * MIB, false);
    check_peak(500, KIB, 256 * KIB, false);
}

Test(pool, a_steady_loop_stops_asking_the_driver) {
    OK(ambi_context_create(NULL, &context));
    uint64_t settled = 0;
    for (int round = 0; round < 10; round++) {
        ambi_buffer *held[12];
        for (size_t i = 0; i < 12; i++) held[i] = allocate((size_t)3000 << i);
        for (size_t i = 0; i < 12; i++) OK(ambi_buffer_release(held[i]));
        if (round == 1) settled = stats().driver_allocations;
    }
    cr_assert_eq(stats().driver_allocations, settled);
    OK(ambi_context_release(context));
}

Test(pool, the_cache_limit_drops_the_oldest_slab) {
    OK(ambi_context_create(&(ambi_context_desc){sizeof(ambi_context_desc), .memory_cache_limit = 20 * MIB}, &context));
    ambi_buffer *older = allocate(16 * MIB), *newer = allocate(8 * MIB);
    OK(ambi_buffer_release(older));
    cr_assert_eq(stats().reserved_bytes, 24 * MIB);
    OK(ambi_buffer_release(newer));
    cr_assert_eq(stats().reserved_bytes, 8 * MIB);
    OK(ambi_context_release(context));
}

Test(pool, when_it_is_off_each_buffer_is_an_allocation_of_its_size) {
    setenv("AMBI_POOL", "off", true);
    fixture_open();
    ambi_buffer *small = allocate(3), *odd = filled(allocate(1004), 7);
    cr_assert_eq(stats().reserved_bytes, 1007);
    expect_all(odd, 7);
    OK(ambi_buffer_release(odd));
    OK(ambi_buffer_release(small));
    cr_assert_eq(stats().reserved_bytes, 0);
    OK(ambi_buffer_release(allocate(3)));
    cr_assert_eq(stats().driver_allocations, 3);
    fixture_close();
}

Test(pool, slabs_past_the_cache_limit_do_not_pile_up_behind_work_that_nobody_waits_for) {
    OK(ambi_context_create(&(ambi_context_desc){sizeof(ambi_context_desc), .memory_cache_limit = MIB}, &context));
    OK(ambi_queue_create(context, NULL, &queue));
    for (int round = 0; round < 20; round++) OK(ambi_buffer_release(filled(allocate(8 * MIB), 1)));
    cr_assert_leq(stats().peak_reserved_bytes, 16 * MIB, "it held %zu MiB", stats().peak_reserved_bytes / MIB);
    OK(ambi_queue_release(queue));
    OK(ambi_context_release(context));
}

Test(pool, running_out_trims_and_retries_before_it_fails) {
    use_simulator();
    setenv("AMBI_SIM_MEMORY_MIB", "64", 1);
    fixture_open();
    ambi_buffer *kept = filled(allocate(44 * MIB), 5), *refused;
    OK(ambi_buffer_release(filled(allocate(12 * MIB), 1)));
    expect_all(filled(new_buffer(AMBI_MEMORY_DEVICE, 16 * MIB), 2), 2);
    REFUSED(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, 8 * MIB, &refused), AMBI_ERROR_OUT_OF_DEVICE_MEMORY,
            "buffers hold 62914560");
    expect_all(kept, 5);
    OK(ambi_buffer_release(kept));
    fixture_close();
}
