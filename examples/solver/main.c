/* Solves a sparse system by conjugate gradients. A step is seven small kernels, recorded as a graph that repeats until
 * the device finds the error small enough. Usage: example-solver [SIDE] */
#include "../common.h"
#include "equations.h"
#include "shape.h"
#include "solver.spv.h"

#include <math.h>

enum { MAX_STEPS = 1000, RUNS = 3 };
static const float TOLERANCE = 1e-5f;

typedef struct {
    const session *on;
    uint32_t unknowns;
    ambi_buffer *row_starts, *columns, *values, *right_side;
    ambi_buffer *solution, *residual, *direction, *product, *parts, *state;
} solver;

static ambi_range groups(size_t count) {
    return ambi_range_grouped(ambi_range_1d(count * SOLVER_GROUP), SOLVER_GROUP, 1, 1);
}

static solver solver_create(const session *on, const equations *system) {
    size_t size = system->unknowns * sizeof(float), entries_size = system->entries * sizeof(float);
    return (solver){.on = on,
                    .unknowns = system->unknowns,
                    .row_starts = session_upload(on, system->row_starts, size + sizeof(uint32_t)),
                    .columns = session_upload(on, system->columns, entries_size),
                    .values = session_upload(on, system->values, entries_size),
                    .right_side = session_upload(on, system->right_side, size),
                    .solution = session_buffer(on, size),
                    .residual = session_buffer(on, size),
                    .direction = session_buffer(on, size),
                    .product = session_buffer(on, size),
                    .parts = session_buffer(on, DOT_PARTS * sizeof(float)),
                    .state = session_buffer(on, sizeof(progress))};
}

static void solver_free(const solver *self) {
    RELEASE_BUFFERS(self->row_starts, self->columns, self->values, self->right_side, self->solution, self->residual,
                    self->direction, self->product, self->parts, self->state);
}

static void start(const solver *self) {
    SESSION_LAUNCH(self->on, "guess_zero", ambi_range_1d(self->unknowns), self->solution, self->residual,
                   self->direction, self->right_side);
    SESSION_LAUNCH(self->on, "dot_parts", groups(DOT_PARTS), self->parts, self->residual, self->residual,
                   self->unknowns);
    SESSION_LAUNCH(self->on, "set_goal", groups(1), self->state, self->parts, TOLERANCE);
}

static ambi_graph *record_steps(const solver *self) {
    ambi_range each = ambi_range_1d(self->unknowns);
    check(ambi_graph_begin(self->on->queue));
    SESSION_LAUNCH(self->on, "multiply", each, self->product, self->row_starts, self->columns, self->values,
                   self->direction);
    SESSION_LAUNCH(self->on, "dot_parts", groups(DOT_PARTS), self->parts, self->direction, self->product,
                   self->unknowns);
    SESSION_LAUNCH(self->on, "choose_stride", groups(1), self->state, self->parts);
    SESSION_LAUNCH(self->on, "advance", each, self->solution, self->residual, self->direction, self->product,
                   self->state);
    SESSION_LAUNCH(self->on, "dot_parts", groups(DOT_PARTS), self->parts, self->residual, self->residual,
                   self->unknowns);
    SESSION_LAUNCH(self->on, "judge", groups(1), self->state, self->parts);
    SESSION_LAUNCH(self->on, "turn", each, self->direction, self->residual, self->state);

    /* The state's first word is `is_running`. */
    ambi_graph_desc desc = {.size = sizeof desc, .repeat_while = self->state, .max_turns = MAX_STEPS};
    ambi_graph *steps = NULL;
    check(ambi_graph_end(self->on->queue, &desc, &steps));
    return steps;
}

int main(int argc, char **argv) {
    equations system = equations_of_plate(argc > 1 ? parse_number("the side", argv[1], 1, 4096) : 256, 0.01f);
    session on = session_open(NULL, solver_spv, solver_spv_size);
    solver work = solver_create(&on, &system);
    ambi_graph *steps = record_steps(&work);

    progress state;
    double fastest = INFINITY;
    for (int run = 0; run < RUNS; run++) { /* some drivers compile during the first */
        double began = seconds();
        start(&work);
        check(ambi_graph_launch(on.queue, steps));
        check(ambi_read(on.queue, work.state, 0, &state, sizeof state));
        fastest = fmin(fastest, seconds() - began);
    }
    printf("%u unknowns in %u steps and %.2f ms on %s (%s)\n", system.unknowns, state.steps, 1e3 * fastest,
           on.device->name, on.device->backend_name);

    float *solution = allocate(system.unknowns, sizeof *solution);
    check(ambi_read(on.queue, work.solution, 0, solution, system.unknowns * sizeof *solution));
    double error = equations_error(&system, solution);
    bool is_right =
        !state.is_running && error < 10 * TOLERANCE; /* the solver's own residual drifts from the true one */
    printf("The residual is %.1e of the right side: %s\n", error, is_right ? "verified" : "WRONG RESULT");

    free(solution);
    ambi_graph_release(steps);
    solver_free(&work);
    session_close(&on);
    equations_free(&system);
    return is_right ? 0 : 1;
}
