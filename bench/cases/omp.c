/* The pursuit of example-omp, against the same algorithm in ViennaCL, or the same kernels in a CUDA graph. A repeat is
 * a whole pursuit: it starts with the dictionary and the signal on the device, and ends with the choice on the host. */
#include "bench/cases/cases.h"

#include "bench/harness/verify.h"
#include "bench/runners/ambi.h"
#include "examples/omp/pursuit.h"

enum { CHOICE, DICTIONARY, SIGNAL };

typedef struct {
    pursuit_size size;
    pursuit fused, unfused;
    const float *planted;
    float *found;
} problem;

static void run_example(entry *self, size_t repeats) {
    runner *user = self->runner;
    problem *given = self->shared;
    ambi_state *ambi = ambi_of(user);
    pursuit *search = self->job->is_unfused ? &given->unfused : &given->fused;
    ambi_graph_desc desc = {sizeof desc, .flags = self->job->is_unfused ? AMBI_GRAPH_NO_FUSION : 0};
    if (!search->queue)
        ambi_runner_check(
            user, pursuit_open(search, ambi->context, ambi->queue, self->buffers[DICTIONARY], given->size, &desc));
    choice chosen;
    for (size_t i = 0; i < repeats && !runner_failed(user); i++)
        ambi_runner_check(user, pursuit_run(search, self->buffers[SIGNAL], &chosen));
    ambi_runner_check(user, ambi_copy(ambi->queue, self->buffers[CHOICE], 0, search->chosen, 0, sizeof chosen));
    user->ops->finish(user);
}

/* ViennaCL's routine reads the choice itself. */
static void run_pursuit(entry *self, size_t repeats) {
    if (self->runner->ops == &ambi_runner) {
        run_example(self, repeats);
        return;
    }
    choice chosen;
    for (size_t i = 0; i < repeats; i++) {
        entry_queue_calls(self);
        if (self->graph) self->runner->ops->read(self->runner, self->buffers[CHOICE], &chosen, sizeof chosen);
    }
    self->runner->ops->finish(self->runner);
}

static void check_weights(entry *self, void *result) {
    problem *given = self->shared;
    const choice *chosen = result;
    for (uint32_t i = 0; i < given->size.steps; i++) {
        if (chosen->atoms[i] >= given->size.atoms) runner_fail(self->runner, "step %u chose no atom", i);
    }
    if (runner_failed(self->runner)) return;
    pursuit_solve(chosen, given->size, given->found);
    verify_floats(self->runner, given->found, given->planted, given->size.atoms, 1e-4);
}

/* What pursuit.c queues. `task` comes with the problem's buffers. */
static void plan_for_cuda(job *task, arena *memory, pursuit_size size) {
    size_t signal_size = size.length * sizeof(float);
    ambi_arg chosen = buffer_at(CHOICE), dictionary = buffer_at(DICTIONARY), quads = uint_arg(size.length / 4);
    ambi_arg residual = job_add_buffer(task, signal_size, NULL), best = job_add_buffer(task, sizeof(uint32_t), NULL);
    ambi_arg correlations = job_add_buffer(task, size.atoms * sizeof(float), NULL);
    ambi_arg basis = job_add_buffer(task, size.steps * signal_size, NULL);
    const call calls[] = {
        {"clear", .args = {chosen, uint_arg(sizeof(choice))}},
        {"copy", .args = {residual, buffer_at(SIGNAL), uint_arg(signal_size)}},

        {"correlate", grouped_1d((size_t)size.atoms * TEAM_ITEMS, GROUP_ITEMS),
         .args = {correlations, dictionary, uint_arg(size.atoms), residual, quads}},
        {"largest_magnitude", grouped_1d(1024, 1024), .args = {best, correlations, uint_arg(size.atoms)}},
        {"project", grouped_1d((size_t)size.steps * TEAM_ITEMS, GROUP_ITEMS),
         .args = {chosen, basis, dictionary, best, quads}},
        {"extend", grouped_1d(GROUP_ITEMS, GROUP_ITEMS), .args = {chosen, basis, residual, dictionary, best, quads}},
    };
    job_add_calls(task, memory, calls, COUNT_OF(calls));
    task->as_graph = true;
    task->opening_count = 2;
    task->steps = size.steps;
}

static void run_against_graphs(contest *race, session *place, const job *task, pursuit_size size) {
    job for_cuda = *task, unfused = *task;
    plan_for_cuda(&for_cuda, &place->arena, size);
    unfused.is_unfused = true;
    race->unit = UNIT_MICROSECONDS;
    race->work = size.steps;
    contest_add_baseline(race, place, RUNNER_CUDA, &for_cuda, "CUDA graph");
    contest_add_baseline(race, place, RUNNER_AMBI, &unfused, "fusion off");
    contest_run(race, place);
}

static void run_against_viennacl(contest *race, session *place, const job *task, pursuit_size size) {
    call stock = {"pursuit", ambi_range_3d(size.length, size.atoms, size.steps),
                  .args = {buffer_at(CHOICE), buffer_at(DICTIONARY), buffer_at(SIGNAL)}};
    call widened = stock;
    widened.name = "widened_pursuit";
    job for_stock = *task, for_widened = *task;
    job_add_calls(&for_stock, &place->arena, &stock, 1);
    job_add_calls(&for_widened, &place->arena, &widened, 1);
    contest_add_baseline(race, place, RUNNER_VIENNACL, &for_stock, NULL);
    contest_add_baseline(race, place, RUNNER_VIENNACL, &for_widened, "ViennaCL, widened");
    contest_run(race, place);
}

void case_omp(session *place, size_t variant) {
    if (variant == OMP_WHOLE && !session_runner(place, RUNNER_VIENNACL)) return;
    pursuit_size size = {1024, 8192, MAX_CHOSEN};
    size_t signal_size = size.length * sizeof(float), weights_size = size.atoms * sizeof(float);
    float *dictionary = arena_allocate(&place->arena, size.atoms * signal_size);
    float *planted = arena_allocate(&place->arena, weights_size), *signal = arena_allocate(&place->arena, signal_size);
    pursuit_plant(size, dictionary, planted, signal);
    problem given = {.size = size, .planted = planted, .found = arena_allocate(&place->arena, weights_size)};

    job task = {PROGRAM_OMP,
                .buffers = {{sizeof(choice), NULL}, {size.atoms * signal_size, dictionary}, {signal_size, signal}}};
    contest race = {.unit = UNIT_MILLISECONDS, .work = 1, .shared = &given, .run = run_pursuit, .check = check_weights};
    contest_describe(&race, "%u x %u, %u", size.length, size.atoms, size.steps);
    contest_add_ambi(&race, place, &task);
    (variant == OMP_WHOLE ? run_against_viennacl : run_against_graphs)(&race, place, &task, size);
    pursuit_close(&given.fused);
    pursuit_close(&given.unfused);
}
