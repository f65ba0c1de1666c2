/* Chains of small kernels, replayed as a graph. The figure is for the whole chain. */
#include "bench/kernels/fused.cl" /* NOLINT(bugprone-suspicious-include) */
#include "bench/cases/cases.h"

#include <tgmath.h>

#define STAGE_NAME(number, formula) "stage_" #number,
static const char *const stage_names[] = {STAGES(STAGE_NAME)};

static const float parameter = 0.625f;

static float apply_stages(float x, size_t count) {
    const float a = parameter;
    STAGES(APPLY_STAGE)
    return x;
}

/* Buffers 0 and 1 take turns, so that the last of an even number of stages writes buffer 0. Where nothing is to be
 * fused, every other range has one more group, which the kernels' guard leaves idle. */
static call *make_chain(session *place, size_t stages, size_t count, bool ranges_differ) {
    call *chain = arena_allocate(&place->arena, stages * sizeof *chain);
    for (size_t stage = 0; stage < stages; stage++) {
        size_t out = (stage + 1) % 2, in = stage == 0 ? 2 : 1 - out;
        chain[stage] = (call){stage_names[stage], grouped_1d(count + (ranges_differ ? out * GROUP : 0), GROUP),
                              .args = {buffer_at(out), buffer_at(in), ambi_arg_float(parameter), uint_arg(count)}};
    }
    return chain;
}

void case_fused(session *place, size_t variant) {
    bool is_large = variant == FUSED_LARGE;
    size_t stages = is_large ? 8 : session_choose(place, 4, COUNT_OF(stage_names), COUNT_OF(stage_names));
    size_t count = is_large ? session_choose(place, 64 * KiB, 16 * MiB, 64 * MiB) : 16 * KiB;
    size_t size = count * sizeof(float);
    const float *input = random_floats(&place->arena, count);
    float *expected = arena_allocate(&place->arena, size);
    for (size_t i = 0; i < count; i++) expected[i] = apply_stages(input[i], stages);

    const call *chain = make_chain(place, stages, count, variant == FUSED_NOTHING);
    job task = {PROGRAM_FUSED, {{size, NULL}, {size, NULL}, {size, input}}, chain, stages, .as_graph = true};
    char name[32];
    snprintf(name, sizeof name, "chain_%zu", stages);
    call whole = {name, grouped_1d(count, GROUP),
                  .args = {buffer_at(0), buffer_at(1), ambi_arg_float(parameter), uint_arg(count)}};
    job fused_by_hand = {PROGRAM_FUSED, {{size, NULL}, {size, input}}, &whole, .call_count = 1};

    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .expected = expected, .tolerance = 1e-4};
    contest_describe(&race, "%zu over %zu %s", stages, count / (count < MiB ? KiB : MiB), count < MiB ? "Ki" : "Mi");
    contest_add_baseline(&race, place, RUNNER_NATIVE, &task, NULL);
    if (variant != FUSED_NOTHING) contest_add_variant(&race, place, RUNNER_NATIVE, &fused_by_hand, "fused");
    contest_run_against_graphs(&race, place, &task);
}

/* Each link reads what other groups wrote in the link before. */
void case_tiny_chain(session *place, size_t links) {
    enum { COUNT = 1024, SIZE = COUNT * sizeof(float) };
    const float *last = random_floats(&place->arena, COUNT);
    job task = {PROGRAM_FUSED, {{SIZE, NULL}, {SIZE, NULL}, {SIZE, last}}, .as_graph = true};
    for (size_t link = 0; link < links; link++) {
        size_t out = (links - 1 - link) % 2, in = link == 0 ? 2 : 1 - out, distance = GROUP + 13 * link;
        call work = {"blend", grouped_1d(COUNT, GROUP),
                     .args = {buffer_at(out), buffer_at(in), uint_arg(distance), uint_arg(COUNT)}};
        job_add_calls(&task, &place->arena, &work, 1);
        float *next = arena_allocate(&place->arena, SIZE);
        for (size_t i = 0; i < COUNT; i++) next[i] = BLEND(last, i, distance, COUNT);
        last = next;
    }
    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .expected = last, .tolerance = 1e-5};
    contest_describe(&race, "%zu over 1 Ki", links);
    contest_add_baseline(&race, place, RUNNER_NATIVE, &task, NULL);
    contest_run_against_graphs(&race, place, &task);
}
