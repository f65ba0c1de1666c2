/* c = a * b, for square row-major matrices: in fp32 the textbook kernel and a tuned one, and the example for halves. */
#include "bench/cases/cases.h"
#include "examples/hgemm/shape.h"

#include <math.h>

enum { BLOCK_SIDE = 128, BLOCK_ITEMS = 128 }; /* as in sgemm.cl */
enum { BAND = 8 };                            /* rows of blocks */
enum { TENSOR_ERROR = 4 };                    /* tensor cores cut sums off, which is worse than rounding them */

/* The host would need minutes for a large product, so it checks c * x = a * (b * x) for random signs x (Freivalds).
 * Every element of c takes part, and the tolerance is well below the size of one lost term. */
typedef struct {
    size_t side;
    double *signs;
    double *expected;
    double error; /* of one addition */
} product_probe;

static double row_times(const float *matrix, size_t row, const double *vector, size_t side) {
    double sum = 0;
    for (size_t i = 0; i < side; i++) sum += matrix[row * side + i] * vector[i];
    return sum;
}

static product_probe make_probe(arena *memory, const float *a, const float *b, size_t side) {
    size_t size = side * sizeof(double);
    product_probe probe = {side, arena_allocate(memory, size), arena_allocate(memory, size), 6e-8};
    double *b_times_signs = arena_allocate(memory, size);
    for (size_t i = 0; i < side; i++) probe.signs[i] = random_bits(memory) & 1 ? 1 : -1;
    for (size_t row = 0; row < side; row++) b_times_signs[row] = row_times(b, row, probe.signs, side);
    for (size_t row = 0; row < side; row++) probe.expected[row] = row_times(a, row, b_times_signs, side);
    return probe;
}

/* Rounding errors add up as a random walk: over an element's terms, whose sum grows too, and over a row's elements. */
static void check_product(entry *self, void *result) {
    const product_probe *probe = self->shared;
    double tolerance = probe->error * pow((double)probe->side, 1.5);
    for (size_t row = 0; row < probe->side; row++) {
        double found = row_times(result, row, probe->signs, probe->side);
        if (!(fabs(found - probe->expected[row]) <= tolerance))
            runner_fail(self->runner, "row %zu of the product has the signed sum %.9g, not %.9g", row, found,
                        probe->expected[row]);
    }
}

static void run_product(session *place, program_id id, call work, size_t side, bool against_libraries) {
    size_t size = side * side * sizeof(float);
    const float *a = random_floats(&place->arena, side * side), *b = random_floats(&place->arena, side * side);
    product_probe probe = make_probe(&place->arena, a, b, side);
    for (size_t i = 0; i < 3; i++) work.args[i] = buffer_at(i);
    work.args[3] = uint_arg(side);
    job task = {id, {{size, NULL}, {size, a}, {size, b}}, .calls = &work, .call_count = 1};

    contest race = {.unit = UNIT_GIGAFLOPS, .work = 2 * pow((double)side, 3), .shared = &probe, .check = check_product};
    contest_describe(&race, "%zu x %zu", side, side);
    contest_add_ambi(&race, place, &task);
    contest_add_baseline(&race, place, RUNNER_NATIVE, &task, NULL);
    if (against_libraries) {
        contest_add_baseline(&race, place, RUNNER_CLBLAST, &task, NULL);
        contest_add_baseline(&race, place, RUNNER_CUDA, &task, "cuBLAS");
    }
    contest_run(&race, place);
}

void case_sgemm(session *place, size_t variant) {
    (void)variant;
    size_t side = session_choose(place, 64, 512, 2048);
    call work = {"sgemm_tiled", .range = ambi_range_grouped(ambi_range_2d(side, side), TILE, TILE, 1)};
    run_product(place, PROGRAM_WORKLOADS, work, side, false);
}

void case_sgemm_tuned(session *place, size_t variant) {
    (void)variant;
    size_t side = session_choose(place, 256, 1024, 8192);
    size_t blocks = side / BLOCK_SIDE, band = blocks < BAND ? blocks : BAND;
    ambi_range range = ambi_range_3d(band * BLOCK_ITEMS, blocks, blocks / band);
    call work = {"sgemm", .range = ambi_range_grouped(range, BLOCK_ITEMS, 1, 1)};
    run_product(place, PROGRAM_SGEMM, work, side, true);
}

/* Rounds each number towards zero to a half, which it gives too, with the matrix transposed if that is asked for. */
static uint16_t *cut_to_halves(arena *memory, float *matrix, size_t side, bool transposes) {
    uint16_t *halves = arena_allocate(memory, side * side * sizeof *halves);
    for (size_t i = 0; i < side * side; i++) {
        uint32_t bits;
        memcpy(&bits, &matrix[i], sizeof bits);
        bits = fabsf(matrix[i]) < 0x1p-14F ? 0 : bits & 0xffffe000;
        memcpy(&matrix[i], &bits, sizeof bits);
        uint32_t half = bits ? (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10)) : 0;
        halves[transposes ? i % side * side + i / side : i] = (uint16_t)half;
    }
    return halves;
}

void case_hgemm(session *place, size_t variant) {
    (void)variant;
    size_t side = session_choose(place, HGEMM_SIDE_UNIT, HGEMM_SIDE_UNIT, 8192), count = side * side;
    float *a = random_floats(&place->arena, count), *b = random_floats(&place->arena, count);
    hgemm_plan plan = hgemm_plan_for(place->device, side);
    call work = {plan.kernel, plan.range,
                 .args = {buffer_at(0), buffer_at(1), buffer_at(2), uint_arg(side), ambi_arg_local(plan.local_size)}};
    job task = {PROGRAM_HGEMM,
                {{count * sizeof(float), NULL},
                 {count * sizeof(uint16_t), cut_to_halves(&place->arena, a, side, false)},
                 {count * sizeof(uint16_t), cut_to_halves(&place->arena, b, side, true)}},
                .calls = &work,
                .call_count = 1};
    product_probe probe = make_probe(&place->arena, a, b, side);
    probe.error *= TENSOR_ERROR;

    contest race = {.unit = UNIT_GIGAFLOPS, .work = 2 * pow((double)side, 3), .shared = &probe, .check = check_product};
    contest_describe(&race, "%zu x %zu", side, side);
    contest_add_ambi(&race, place, &task);
    contest_add_baseline(&race, place, RUNNER_CUDA, &task, "cuBLAS");
    contest_run(&race, place);
}
