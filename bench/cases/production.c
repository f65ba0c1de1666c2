/* Kernels in the styles of production code. The variant is the program: with fast math on both sides, or on neither. */
#include "bench/cases/cases.h"

#include <math.h>

enum {
    HARMONICS = 32,
    STRIKES = 16,
    DEPTH = 96,
    SPHERES = 24,
    BOUNCES = 3,
    ITERATIONS = 4,
    ROW_GROUP = 64
}; /* as in the kernels */

/* Inputs repeat after this many, which spares the host from working out millions of results. */
enum { PERIOD = 4096 };

static void *repeated(arena *memory, const void *period, size_t period_size, size_t size) {
    char *whole = arena_allocate(memory, size);
    for (size_t at = 0; at < size; at += period_size) memcpy(whole + at, period, period_size);
    return whole;
}

/* ---- One word from another ---- */

static void run_map(session *place, size_t variant, const char *kernel, const void *inputs, const void *results,
                    double tolerance) {
    size_t count = session_choose(place, PERIOD, 1 << 16, 1 << 23), size = count * sizeof(float);
    call work = {kernel, grouped_1d(count, GROUP), .args = {buffer_at(0), buffer_at(1)}};
    job task = {(program_id)variant,
                {{size, NULL}, {size, repeated(&place->arena, inputs, PERIOD * sizeof(float), size)}},
                .calls = &work,
                .call_count = 1};
    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .tolerance = tolerance};
    race.expected = repeated(&place->arena, results, PERIOD * sizeof(float), size);
    contest_describe(&race, "%zu items", count);
    contest_run_against_native(&race, place, &task);
}

static void run_function(session *place, size_t variant, const char *kernel, double (*function)(double)) {
    float *inputs = random_floats(&place->arena, PERIOD), results[PERIOD];
    for (size_t i = 0; i < PERIOD; i++) results[i] = (float)function(inputs[i]);
    /* With fast math, OpenCL allows sin() and cos() an error of 2^-11. */
    run_map(place, variant, kernel, inputs, results, variant == PROGRAM_PRODUCTION_FAST ? 1e-3 : 1e-5);
}

static double oscillators(double phase) {
    double sum = 0;
    for (int k = 1; k <= HARMONICS; k++) sum += sin(phase + k / 16.0) * cos((phase + k / 16.0) * 0.75);
    return sum / HARMONICS;
}

void case_oscillators(session *place, size_t variant) {
    run_function(place, variant, "oscillators", oscillators);
}

static double normal_below(double x) {
    return erfc(-x / sqrt(2)) / 2;
}

static double option_price(double move) {
    const double rate = 0.02, volatility = 0.3, spot = 2 + move;
    double sum = 0;
    for (int k = 0; k < STRIKES; k++) {
        double strike = 1 + k / 8.0, years = (spot + k) / 4, spread = volatility * sqrt(years);
        double d = (log(spot / strike) + rate * years) / spread + spread / 2;
        sum += spot * normal_below(d) - strike * exp(-rate * years) * normal_below(d - spread);
    }
    return sum / STRIKES;
}

void case_option_prices(session *place, size_t variant) {
    run_function(place, variant, "option_prices", option_price);
}

static double fraction(double start) {
    double value = 3 + start;
    for (int k = DEPTH; k > 0; k--) value = 3 + start + k / 32.0 / value;
    return 1 / value;
}

void case_fractions(session *place, size_t variant) {
    run_function(place, variant, "fractions", fraction);
}

static uint32_t rotate(uint32_t word, int count) {
    return word << count | word >> (32 - count);
}

static void sha1_block(uint32_t digest[5], uint32_t w[80]) {
    static const uint32_t constants[] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    uint32_t state[5];
    memcpy(state, digest, sizeof state);
    for (int i = 0; i < 80; i++) {
        if (i >= 16) w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
        uint32_t b = state[1], c = state[2], d = state[3];
        uint32_t mixed = i < 20 ? (b & c) | (~b & d) : i / 20 == 2 ? (b & c) | (b & d) | (c & d) : b ^ c ^ d;
        uint32_t next = rotate(state[0], 5) + mixed + state[4] + constants[i / 20] + w[i];
        memcpy(state, (uint32_t[]){next, state[0], rotate(b, 30), c, d}, sizeof state);
    }
    for (int i = 0; i < 5; i++) digest[i] += state[i];
}

void case_hash(session *place, size_t variant) {
    uint32_t results[PERIOD], *seeds = random_bytes(&place->arena, sizeof results);
    for (size_t i = 0; i < PERIOD; i++) {
        uint32_t digest[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
        for (int turn = 0; turn < ITERATIONS; turn++)
            sha1_block(digest, (uint32_t[80]){seeds[i], digest[0], digest[1], digest[2], digest[3], digest[4]});
        results[i] = digest[0];
    }
    run_map(place, variant, "hash", seeds, results, 0);
}

/* ---- Rays ---- */

typedef struct {
    double x, y, z;
} point;

static point moved(point from, double distance, point direction) {
    return (point){from.x + distance * direction.x, from.y + distance * direction.y, from.z + distance * direction.z};
}

static double dot(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static point unit(point vector) {
    return moved((point){0}, 1 / sqrt(dot(vector, vector)), vector);
}

static point centre_of(const float *sphere) {
    return (point){sphere[0], sphere[1], sphere[2]};
}

/* A sphere is its centre and its radius. Gives the one that is hit, or NULL. */
static const float *nearest_hit(const float *spheres, point origin, point direction, double *distance) {
    const float *nearest = NULL;
    for (const float *sphere = spheres; sphere < spheres + (size_t)4 * SPHERES; sphere += 4) {
        point toward = moved(centre_of(sphere), -1, origin);
        double along = dot(toward, direction), square = sphere[3] * sphere[3] - dot(toward, toward) + along * along;
        double ahead = square > 0 ? along - sqrt(square) : 0;
        if (ahead <= 0.01 || (nearest && ahead >= *distance)) continue;
        nearest = sphere;
        *distance = ahead;
    }
    return nearest;
}

static float trace(const float *spheres, point direction) {
    const point sun = {0.48, 0.6, -0.64};
    point origin = {0};
    double light = 0, distance = 0;
    const float *sphere;
    for (int bounce = 0; bounce < BOUNCES && (sphere = nearest_hit(spheres, origin, direction, &distance)); bounce++) {
        origin = moved(origin, distance, direction);
        point normal = unit(moved(origin, -1, centre_of(sphere)));
        bool is_lit = dot(normal, sun) > 0 && !nearest_hit(spheres, origin, sun, &distance);
        light += ldexp(0.1 + (is_lit ? dot(normal, sun) : 0), -bounce);
        direction = moved(direction, -2 * dot(direction, normal), normal);
    }
    return (float)light;
}

typedef struct {
    const float *pixels;
    size_t count, total; /* of one frame, and of all */
} picture;

/* A ray that grazes a sphere may go either way, so a few pixels may differ. */
static void check_picture(entry *self, void *result) {
    const picture *wanted = self->shared;
    const float *found = result;
    size_t wrong = 0;
    for (size_t i = 0; i < wanted->total; i++) wrong += !(fabsf(found[i] - wanted->pixels[i % wanted->count]) < 2e-3f);
    if (wrong > wanted->total / 500) runner_fail(self->runner, "%zu of %zu pixels are wrong", wrong, wanted->total);
}

void case_rays(session *place, size_t variant) {
    size_t side = session_choose(place, 64, 256, 256), frames = session_choose(place, 1, 2, 128);
    float *spheres = random_floats(&place->arena, (size_t)4 * SPHERES);
    for (float *sphere = spheres; sphere < spheres + (size_t)4 * SPHERES; sphere += 4) {
        memcpy(sphere, (float[]){2 * sphere[0], 2 * sphere[1], 5 + sphere[2], 0.5f + 0.2f * sphere[3]},
               4 * sizeof(float));
    }
    float *pixels = arena_allocate(&place->arena, side * side * sizeof *pixels);
    for (size_t y = 0; y < side; y++) {
        for (size_t x = 0; x < side; x++)
            pixels[y * side + x] =
                trace(spheres, unit((point){(double)x / (double)side - 0.5, (double)y / (double)side - 0.5, 1}));
    }
    picture wanted = {pixels, side * side, side * side * frames};
    call work = {"trace_rays", grouped_1d(wanted.total, GROUP), .args = {buffer_at(0), buffer_at(1), uint_arg(side)}};
    job task = {(program_id)variant,
                {{wanted.total * sizeof(float), NULL}, {sizeof(float[SPHERES][4]), spheres}},
                .calls = &work,
                .call_count = 1};
    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .shared = &wanted, .check = check_picture};
    contest_describe(&race, "%zu pixels", wanted.total);
    contest_run_against_native(&race, place, &task);
}

/* ---- Halves ---- */

/* The weights lie between 1/32 and 1/16 in size, with either sign. */
void case_half_rows(session *place, size_t variant) {
    enum { COLUMNS = 4096, DISTINCT_ROWS = 16, SIGN = 0x8000, FRACTION = 0x3ff, ONE_32ND = 0x2800 };
    arena *memory = &place->arena;
    size_t rows = session_choose(place, 32, 512, 32768), row_size = COLUMNS * sizeof(uint16_t);
    uint16_t *weights = random_bytes(memory, DISTINCT_ROWS * row_size);
    float *vector = random_floats(memory, COLUMNS), sums[DISTINCT_ROWS];
    for (size_t row = 0; row < DISTINCT_ROWS; row++) {
        double sum = 0;
        for (size_t i = 0; i < COLUMNS; i++) {
            uint16_t *weight = &weights[row * COLUMNS + i];
            *weight = (*weight & (SIGN | FRACTION)) | ONE_32ND;
            sum += (*weight & SIGN ? -1 : 1) * (1 + (*weight & FRACTION) / 1024.0) / 32 * vector[i];
        }
        sums[row] = (float)sum;
    }
    call work = {"half_rows", grouped_1d(rows * ROW_GROUP, ROW_GROUP),
                 .args = {buffer_at(0), buffer_at(1), buffer_at(2), uint_arg(COLUMNS)}};
    job task = {(program_id)variant,
                {{rows * sizeof(float), NULL},
                 {rows * row_size, repeated(memory, weights, DISTINCT_ROWS * row_size, rows * row_size)},
                 {COLUMNS * sizeof(float), vector}},
                .calls = &work,
                .call_count = 1};
    contest race = {.unit = UNIT_GIGABYTES, .work = (double)(rows * row_size), .tolerance = 2e-5};
    race.expected = repeated(memory, sums, sizeof sums, rows * sizeof(float));
    contest_describe(&race, "%zu x %d", rows, COLUMNS);
    contest_run_against_native(&race, place, &task);
}
