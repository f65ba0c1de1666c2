/* Chains of different element-wise kernels, replayed as a graph. The figure is for the whole chain. */
#include "bench/kernels/fused.cl" /* NOLINT(bugprone-suspicious-include) */
#include "bench/cases/cases.h"
#include "bench/runners/ambi.h"

#include <tgmath.h>

#define STAGE_NAME(number, formula) "stage_" #number,
static const char *const stage_names[] = {STAGES(STAGE_NAME)};

static const float parameter = 0.625f;

static float apply_stages(float x, size_t count) {
    const float a = parameter;
    STAGES(APPLY_STAGE)
    return x;
}

/* Ambi's own baseline is the same graph, recorded with fusion off. */
static void run_chain(entry *self, size_t repeats) {
    runner *user = self->runner;
    if (user->ops == &ambi_runner && !self->graph) {
        ambi_queue *queue = ambi_of(user)->queue;
        ambi_graph_desc desc = {sizeof desc, AMBI_GRAPH_NO_FUSION};
        ambi_graph *graph;
        if (!ambi_runner_check(user, ambi_graph_begin(queue))) return;
        for (size_t i = 0; i < self->job->call_count; i++) user->ops->launch(user, &self->calls[i]);
        if (!ambi_runner_check(user, ambi_graph_end(queue, &desc, &graph))) return;
        self->graph = graph;
    }
    entry_run_calls(self, repeats);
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
    job unfused = task;
    unfused.as_graph = false;
    char name[32];
    snprintf(name, sizeof name, "chain_%zu", stages);
    call whole = {name, grouped_1d(count, GROUP),
                  .args = {buffer_at(0), buffer_at(1), ambi_arg_float(parameter), uint_arg(count)}};
    job fused_by_hand = {PROGRAM_FUSED, {{size, NULL}, {size, input}}, &whole, .call_count = 1};

    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .run = run_chain, .expected = expected, .tolerance = 1e-4};
    contest_describe(&race, "%zu over %zu %s", stages, count / (count < MiB ? KiB : MiB), count < MiB ? "Ki" : "Mi");
    contest_add_ambi(&race, place, &task);
    contest_add_baseline(&race, place, RUNNER_NATIVE, &task, NULL);
    if (variant != FUSED_NOTHING) contest_add_variant(&race, place, RUNNER_NATIVE, &fused_by_hand, "fused");
    contest_add_baseline(&race, place, RUNNER_CUDA, &task, "CUDA graph");
    contest_add_baseline(&race, place, RUNNER_AMBI, &unfused, "fusion off");
    contest_run(&race, place);
}
