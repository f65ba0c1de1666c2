/* The kernels of example-solver. A repeat solves the equations from the start: in a fixed number of steps, of which the
 * figure is for one, or in as many as the device finds that it needs. */
#include "bench/cases/cases.h"

#include "examples/solver/equations.h"
#include "examples/solver/shape.h"

static const float TOLERANCE = 1e-5f;
static const double ALLOWED_ERROR = 1e-4; /* the solver's own residual drifts from the true one */

typedef struct {
    equations system;
    ambi_arg state;
    size_t enough_steps;
} problem;

static void plan_solver(job *task, problem *given, arena *memory) {
    const equations *system = &given->system;
    size_t count = system->unknowns, size = count * sizeof(float), entries_size = system->entries * sizeof(float);
    ambi_arg solution = job_add_buffer(task, size, NULL), residual = job_add_buffer(task, size, NULL);
    ambi_arg direction = job_add_buffer(task, size, NULL), product = job_add_buffer(task, size, NULL);
    ambi_arg right_side = job_add_buffer(task, size, system->right_side);
    ambi_arg row_starts = job_add_buffer(task, (count + 1) * sizeof(uint32_t), system->row_starts);
    ambi_arg columns = job_add_buffer(task, entries_size, system->columns);
    ambi_arg values = job_add_buffer(task, entries_size, system->values);
    ambi_arg parts = job_add_buffer(task, DOT_PARTS * sizeof(float), NULL);
    ambi_arg state = given->state = job_add_buffer(task, sizeof(progress), NULL);

    ambi_range each = ambi_range_1d(count), one_group = grouped_1d(SOLVER_GROUP, SOLVER_GROUP);
    ambi_range in_parts = grouped_1d((size_t)DOT_PARTS * SOLVER_GROUP, SOLVER_GROUP);
    const call calls[] = {
        {"guess_zero", each, .args = {solution, residual, direction, right_side}},
        {"dot_parts", in_parts, .args = {parts, residual, residual, uint_arg(count)}},
        {"set_goal", one_group, .args = {state, parts, ambi_arg_float(TOLERANCE)}},

        {"multiply", each, .args = {product, row_starts, columns, values, direction}},
        {"dot_parts", in_parts, .args = {parts, direction, product, uint_arg(count)}},
        {"choose_stride", one_group, .args = {state, parts}},
        {"advance", each, .args = {solution, residual, direction, product, state}},
        {"dot_parts", in_parts, .args = {parts, residual, residual, uint_arg(count)}},
        {"judge", one_group, .args = {state, parts}},
        {"turn", each, .args = {direction, residual, state}},
    };
    job_add_calls(task, memory, calls, COUNT_OF(calls));
    task->opening_count = 3;
}

static void check_solution(entry *self, void *result) {
    const problem *given = self->shared;
    double error = equations_error(&given->system, result);
    if (!(error <= ALLOWED_ERROR)) runner_fail(self->runner, "the solution leaves %.3g of the right side", error);
    progress state;
    entry_read_buffer(self, given->state, &state);
    if (self->job->condition ? state.steps >= given->enough_steps : state.steps != given->enough_steps)
        runner_fail(self->runner, "the solver took %u steps", state.steps);
}

void case_solver(session *place, size_t variant) {
    bool is_small = place->scale == SCALE_SMALL, is_whole = variant == SOLVER_WHOLE;
    problem given = {equations_of_plate(is_small ? 32 : 256, is_small ? 4 : 0.01f),
                     .enough_steps = is_small ? 12 : 200};
    job task = {PROGRAM_SOLVER, .as_graph = true, .steps = given.enough_steps};
    plan_solver(&task, &given, &place->arena);
    if (is_whole) task.condition = index_of(given.state);

    contest race = {
        .unit = is_whole ? UNIT_MILLISECONDS : UNIT_MICROSECONDS, .shared = &given, .check = check_solution};
    race.work = is_whole ? 1 : (double)task.steps;
    contest_describe(&race, "%zu Ki unknowns", given.system.unknowns / KiB);
    contest_run_against_graphs(&race, place, &task);
    equations_free(&given.system);
}
