/* Reductions against loops on the host: at counts on both sides of each boundary, and with ties, NaNs and nothing. */
#include "tests/support/fixture.h"

#include <math.h>

DEVICE_SUITE(reductions);

/* One group takes up to 8192 elements. From 256 groups on, the last kernel's work-items take several each. */
static const size_t counts[] = {0, 1, 3, 4, 5, 1023, 1025, 8192, 8193, 12288, 100003, 257 * 4096 + 2};
enum { COUNTS = sizeof counts / sizeof *counts, ROOM = 258 * 4096 };

typedef struct {
    float sum, least, most;
    int64_t least_at, most_at;
} findings;

static findings reduce(ambi_buffer *x, size_t count) {
    findings got;
    OK(AMBI_EVALUATE(queue, "sum = sum(x); min = min(x); max = max(x); i = argmin(x); j = argmax(x)", count,
                     ambi_operand_buffer("x", AMBI_TYPE_FLOAT, x), AMBI_OPERAND("sum", &got.sum),
                     AMBI_OPERAND("min", &got.least), AMBI_OPERAND("max", &got.most), AMBI_OPERAND("i", &got.least_at),
                     AMBI_OPERAND("j", &got.most_at)));
    return got;
}

static float *random_floats(size_t count, uint64_t distinct) {
    float *x = scratch(count * sizeof *x);
    uint64_t state = 5;
    for (size_t i = 0; i < count; i++) x[i] = (float)(next_random(&state) % distinct) / 997 - 0.3f;
    return x;
}

static void expect_findings(findings got, const float *x, size_t count) {
    findings wanted = {0, INFINITY, -INFINITY, -1, -1};
    double sum = 0, magnitude = 0;
    for (size_t i = 0; i < count; i++) {
        sum += x[i];
        magnitude += fabsf(x[i]);
        if (x[i] < wanted.least) wanted.least = x[wanted.least_at = (int64_t)i];
        if (x[i] > wanted.most) wanted.most = x[wanted.most_at = (int64_t)i];
    }
    cr_assert_leq(fabs(got.sum - sum), 2e-7 * magnitude, "the sum of %zu is %.9g, not %.9g", count, got.sum, sum);
    cr_assert(got.least == wanted.least && got.most == wanted.most, "the extremes of %zu are wrong", count);
    cr_assert_eq(got.least_at, wanted.least_at, "argmin of %zu", count);
    cr_assert_eq(got.most_at, wanted.most_at, "argmax of %zu", count);
}

static void check_floats_with_many_ties(void) {
    float *x = random_floats(ROOM, 3000);
    ambi_buffer *buffer = upload(x, ROOM * sizeof *x);
    for (size_t i = 0; i < COUNTS; i++) expect_findings(reduce(buffer, counts[i]), x, counts[i]);
}

static void check_the_last_element_counts(void) {
    float *x = random_floats(ROOM, 3000);
    ambi_buffer *buffer = upload(x, ROOM * sizeof *x);
    for (size_t i = 1; i < COUNTS; i++) {
        x[counts[i] - 1] = 10.0f * (float)i;
        OK(ambi_write(queue, buffer, 0, x, counts[i] * sizeof *x));
        expect_findings(reduce(buffer, counts[i]), x, counts[i]);
    }
}

static void check_the_first_nan_wins(void) {
    enum { COUNT = 100003 };
    static const int64_t places[] = {COUNT - 1, 70001, 4096, 1030, 6, 5, 0};
    float *x = random_floats(COUNT, 3000);
    x[1] = INFINITY;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        x[places[i]] = NAN;
        findings got = reduce(upload(x, COUNT * sizeof *x), COUNT);
        cr_assert(isnan(got.sum) && isnan(got.least) && isnan(got.most));
        cr_assert(got.least_at == places[i] && got.most_at == places[i]);
    }
}

static void check_values_equal_to_the_identity_are_found(void) {
    findings got = reduce(filled(new_buffer(AMBI_MEMORY_DEVICE, 40000), 0xff800000), 10000);
    cr_assert(got.sum == -INFINITY && got.most == -INFINITY && got.most_at == 0 && got.least_at == 0);
}

/* The order that docs/expressions.md gives, for up to 4096 elements in one group. */
static float sum_in_order(const float *x, size_t count) {
    float own[256] = {0};
    for (size_t i = 0; i < count; i += 4) own[i / 4 % 256] += (x[i] + x[i + 1]) + (x[i + 2] + x[i + 3]);
    for (size_t half = 128; half > 0; half /= 2) {
        for (size_t i = 0; i < half; i++) own[i] += own[i + half];
    }
    return own[0];
}

static void check_a_sum_has_the_same_bits_wherever_it_lies(void) {
    float *x = random_floats(ROOM, 1 << 30);
    ambi_buffer *aligned = upload(x, ROOM * sizeof *x);
    ambi_buffer *shifted =
        new_view(new_buffer(AMBI_MEMORY_DEVICE, (ROOM + 1) * sizeof *x), sizeof *x, ROOM * sizeof *x);
    OK(ambi_write(queue, shifted, 0, x, ROOM * sizeof *x));
    for (size_t i = 0; i < COUNTS; i++) {
        findings got = reduce(shifted, counts[i]);
        expect_findings(got, x, counts[i]);
        cr_assert_eq(got.sum, reduce(aligned, counts[i]).sum);
    }
    for (size_t count = 400; count <= 4000 && device->max_group_size >= 256; count += 400)
        cr_assert_eq(reduce(aligned, count).sum, sum_in_order(x, count));
}

/* One test, so that they share their kernels. */
Test(reductions, of_floats) {
    check_floats_with_many_ties();
    check_the_last_element_counts();
    check_the_first_nan_wins();
    check_values_equal_to_the_identity_are_found();
    check_a_sum_has_the_same_bits_wherever_it_lies();
}

Test(reductions, of_integers_and_doubles) {
    int32_t *i = noise(ROOM * sizeof *i, 1);
    uint8_t *byte = noise(ROOM, 2);
    static const char text[] =
        "r[0] = sum(i); r[1] = sum((uint)i); r[2] = sum(byte > 99); r[3] = min(i);"
        "r[4] = max((uint)i); r[5] = max((char)byte); r[6] = argmax(byte); r[8] = sum(0.5 * i) * 2";
    for (size_t round = 0; round < COUNTS; round++) {
        int64_t r[10] = {[7] = 77, [9] = 99}, wanted[10] = {0, 0, 0, INT32_MAX, 0, INT8_MIN, -1, 77, 0, 99};
        OK(AMBI_EVALUATE(queue, text, counts[round], AMBI_NAMED(r), AMBI_NAMED(i), AMBI_NAMED(byte)));
        for (size_t n = 0; n < counts[round]; n++) {
            wanted[8] = wanted[0] += i[n];
            wanted[1] += (uint32_t)i[n];
            wanted[2] += byte[n] > 99;
            if (i[n] < wanted[3]) wanted[3] = i[n];
            if ((uint32_t)i[n] > wanted[4]) wanted[4] = (uint32_t)i[n];
            if ((int8_t)byte[n] > wanted[5]) wanted[5] = (int64_t)(int8_t)byte[n];
            if (n == 0 || byte[n] > byte[wanted[6]]) wanted[6] = (int64_t)n;
        }
        for (size_t n = 0; n < 10; n++) cr_assert_eq(r[n], wanted[n], "r[%zu] of %zu elements", n, counts[round]);
    }
}

/* The elements read `s[0]` as it was, however many groups there are; the statements after the sum see the new value. */
Test(reductions, share_a_pass_with_stores_and_replay_in_a_graph) {
    for (size_t count = 5000; count <= 50000; count *= 10) {
        uint32_t *x = noise(count * sizeof *x, 3), s[2] = {7, 0};
        ambi_buffer *elements = upload(x, count * sizeof *x), *totals = upload(s, sizeof s);
        ambi_graph *graph;
        OK(ambi_graph_begin(queue));
        OK(AMBI_EVALUATE(queue, "x += s[0]; s += sum(x ^ index); uint twice = 2 * s; s[1] += twice + max(x)", count,
                         ambi_operand_buffer("x", AMBI_TYPE_UINT32, elements),
                         ambi_operand_buffer("s", AMBI_TYPE_UINT32, totals)));
        OK(ambi_graph_end(queue, NULL, &graph));
        for (int replay = 0; replay < 3; replay++) {
            OK(ambi_graph_launch(queue, graph));
            uint32_t sum = 0, most = 0;
            for (uint32_t n = 0; n < count; n++) {
                x[n] += s[0];
                sum += x[n] ^ n;
                if (x[n] > most) most = x[n];
            }
            s[0] += sum;
            s[1] += 2 * s[0] + most;
        }
        OK(ambi_graph_release(graph));
        expect_bytes(download(elements), x, count * sizeof *x);
        expect_bytes(download(totals), s, sizeof s);
    }
}
