/* The loops over devices and cases. */
#include "bench/suite.h"

#include "bench/cases/cases.h"
#include "tools/support/failure.h"
#include "tools/support/system.h"

#include <stdlib.h>

enum { NAME_SIZE = 128 };

static size_t producers_of(const bench_case *test, bool is_small) {
    if (is_small && test->flags & CASE_LONG) return 0;
    if (test->flags & CASE_IN_MEAN) return producer_count;
    return test->flags & CASE_PER_PRODUCER ? opencl_producer_count : 1;
}

static const char *name_with_producer(const char *base, size_t producer, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "%s/%s", base, producer_names[producer]);
    return name;
}

static const char *name_of(const bench_case *test, size_t producer, char name[NAME_SIZE]) {
    return test->flags & CASE_PER_PRODUCER ? name_with_producer(test->name, producer, name) : test->name;
}

const char **suite_names(bool quick, arena *memory, size_t *count) {
    const char **names = arena_allocate(memory, (case_count + SUMMARY_COUNT) * MAX_PRODUCERS * sizeof *names);
    *count = 0;
    for (const bench_case *test = all_cases; test < all_cases + case_count; test++) {
        for (size_t producer = 0; producer < producers_of(test, quick); producer++)
            names[(*count)++] = name_of(test, producer, arena_allocate(memory, NAME_SIZE));
    }
    for (size_t producer = 0; producer < producer_count; producer++) {
        for (size_t i = 0; i < SUMMARY_COUNT; i++)
            names[(*count)++] = name_with_producer(summary_names[i], producer, arena_allocate(memory, NAME_SIZE));
    }
    return names;
}

/* Choosing a summary chooses what it sums up. */
static bool is_wanted(const options *chosen, const bench_case *test, size_t producer) {
    char name[NAME_SIZE];
    bool wanted = options_select(chosen, name_of(test, producer, name));
    for (size_t i = 0; i < SUMMARY_COUNT && test->flags & CASE_IN_MEAN; i++)
        wanted |= options_select(chosen, name_with_producer(summary_names[i], producer, name));
    return wanted;
}

/* Makes the case the session's current one. Returns whether any of its rows is wanted. */
static bool select_case(session *place, const options *chosen, const bench_case *test) {
    place->case_name = test->name;
    place->per_producer = test->flags & CASE_PER_PRODUCER;
    place->is_workload = test->flags & CASE_IN_MEAN;
    bool any = false;
    for (size_t producer = 0; producer < MAX_PRODUCERS; producer++) {
        place->wants_producer[producer] =
            producer < producers_of(test, place->scale == SCALE_SMALL) && is_wanted(chosen, test, producer);
        any |= place->wants_producer[producer];
    }
    return any;
}

static void run_cases(session *place, const options *chosen) {
    size_t total = 0, done = 0;
    for (size_t i = 0; i < case_count; i++) total += select_case(place, chosen, &all_cases[i]);
    for (const bench_case *test = all_cases; test < all_cases + case_count; test++) {
        if (!select_case(place, chosen, test)) continue;
        table_progress(place->table, done++, total, place->device->id, test->name);
        test->run(place, test->variant);
        arena_clear(&place->arena);
    }
    table_clear_progress(place->table);
    if (total == 0)
        table_note(place->table, "the chosen cases are too long for %s, which is simulated", place->device->id);
    session_sum_up(place);
}

static bool run_device(const ambi_device_info *device, const options *chosen, table *output) {
    session place;
    bool opened = session_open(&place, device, chosen->settings, output);
    if (opened) run_cases(&place, chosen);
    session_close(&place);
    return opened;
}

bool suite_run(const options *chosen, table *output) {
    /* Through the variables, the options get Ambi's own spellings and error messages. */
    if (chosen->backend) set_variable("AMBI_BACKEND", chosen->backend);
    if (chosen->device) set_variable("AMBI_DEVICE", chosen->device);

    const ambi_device_info *device;
    const char *only = getenv("AMBI_DEVICE");
    if (only && *only) {
        must(ambi_device_select(NULL, &device));
        return run_device(device, chosen, output);
    }

    uint32_t count;
    must(ambi_device_count(AMBI_BACKEND_DEFAULT, &count));
    bool all_opened = true;
    for (uint32_t i = 0; i < count; i++) {
        must(ambi_device_get_info(AMBI_BACKEND_DEFAULT, i, &device));
        all_opened &= run_device(device, chosen, output);
    }
    return all_opened;
}
