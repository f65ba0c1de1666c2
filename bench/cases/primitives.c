/* Reduction, scan and histogram. They work on integers, so their results must be exact. */
#include "bench/cases/cases.h"

enum { VECTOR_SIZE = 4 * sizeof(uint32_t) };

static ambi_range groups_1d(size_t groups) {
    return grouped_1d(groups * GROUP, GROUP);
}

void case_reduction(session *place, size_t variant) {
    bool uses_sub_groups = variant == REDUCTION_SUB_GROUPS;
    size_t size = session_choose(place, 1 * MiB, 64 * MiB, uses_sub_groups ? 1 * GiB : 256 * MiB);
    size_t count = size / sizeof(uint32_t), span = (size_t)16 * GROUP, groups = size / VECTOR_SIZE / span;
    const uint32_t *values = random_bytes(&place->arena, size);
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) total += values[i];

    call passes[] = {
        {"sum", groups_1d(groups), .args = {buffer_at(2), buffer_at(1), uint_arg(span)}},
        {"sum", groups_1d(1), .args = {buffer_at(0), buffer_at(2), uint_arg(groups / 4)}},
    };
    job task = {uses_sub_groups ? PROGRAM_REDUCTION_SUB_GROUPS : PROGRAM_REDUCTION,
                {{sizeof total, NULL}, {size, values}, {groups * sizeof total, NULL}},
                .calls = passes,
                .call_count = COUNT_OF(passes)};
    call routine = {"sum", .args = {buffer_at(0), buffer_at(1), uint_arg(count)}};
    job library_task = {task.program, {task.buffers[0], task.buffers[1]}, .calls = &routine, .call_count = 1};

    contest race = {.unit = UNIT_GIGABYTES, .work = (double)size, .expected = &total};
    contest_describe(&race, "%zu uints", count);
    contest_add_ambi(&race, place, &task);
    contest_add_baseline(&race, place, RUNNER_NATIVE, &task, NULL);
    if (uses_sub_groups) contest_add_baseline(&race, place, RUNNER_CUDA, &library_task, "CUB");
    contest_run(&race, place);
}

void case_scan(session *place, size_t variant) {
    (void)variant;
    enum { GROUPS = 4 * GROUP }; /* so that one group scans their totals in one step */
    size_t size = session_choose(place, 4 * MiB, 16 * MiB, 256 * MiB);
    size_t count = size / sizeof(uint32_t), span = size / VECTOR_SIZE / GROUPS;
    const uint32_t *values = random_bytes(&place->arena, size);
    uint32_t *expected = arena_allocate(&place->arena, size), sum = 0;
    for (size_t i = 0; i < count; i++) expected[i] = sum += values[i];

    call passes[] = {
        {"scan_totals", groups_1d(GROUPS), .args = {buffer_at(2), buffer_at(1), uint_arg(span)}},
        {"scan_spans", groups_1d(1), .args = {buffer_at(3), buffer_at(2), buffer_at(2), uint_arg(GROUP)}},
        {"scan_spans", groups_1d(GROUPS), .args = {buffer_at(0), buffer_at(1), buffer_at(3), uint_arg(span)}},
    };
    job task = {PROGRAM_WORKLOADS,
                {{size, NULL}, {size, values}, {GROUPS * sizeof sum, NULL}, {GROUPS * sizeof sum, NULL}},
                .calls = passes,
                .call_count = COUNT_OF(passes)};
    contest race = {.unit = UNIT_GIGABYTES, .work = 2 * (double)size, .expected = expected};
    contest_describe(&race, "%zu uints", count);
    contest_run_against_native(&race, place, &task);
}

void case_histogram(session *place, size_t variant) {
    (void)variant;
    size_t size = session_choose(place, 256 * KiB, 16 * MiB, 256 * MiB), span = (size_t)64 * GROUP;
    const unsigned char *bytes = random_bytes(&place->arena, size);
    uint32_t expected[GROUP] = {0};
    for (size_t i = 0; i < size; i++) expected[bytes[i]]++;

    call passes[] = {
        {"histogram_clear", groups_1d(1), .args = {buffer_at(0)}},
        {"histogram", groups_1d(size / 4 / span), .args = {buffer_at(0), buffer_at(1), uint_arg(span)}},
    };
    job task = {
        PROGRAM_WORKLOADS, {{sizeof expected, NULL}, {size, bytes}}, .calls = passes, .call_count = COUNT_OF(passes)};
    contest race = {.unit = UNIT_GIGABYTES, .work = (double)size, .expected = expected};
    contest_describe(&race, "%zu B", size);
    contest_run_against_native(&race, place, &task);
}
