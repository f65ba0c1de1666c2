/* Files that Ambi 1.0.0 wrote. They are never changed or written again: every later version must read all of them. */
#include <criterion/criterion.h>
#include <jansson.h>
#include <stdio.h>

static json_t *printed_by(const char *command) {
    FILE *output = popen(command, "r");
    cr_assert(output);
    json_t *printed = json_loadf(output, 0, NULL);
    cr_assert(pclose(output) == 0 && printed, "%s failed", command);
    return printed;
}

static void expect_total(json_t *summary, const char *table, const char *name, int count, double time) {
    double got_count = 0, got_time = 0;
    json_unpack(summary, "{s{s{sF sF}}}", table, name, "count", &got_count, "time", &got_time);
    cr_expect_eq(got_count, count, "%s: %s", table, name);
    cr_expect_float_eq(got_time, time, 0.001, "%s: %s", table, name);
}

Test(formats, a_trace_of_version_1_is_read_whole) {
    json_t *summary = printed_by("\"$COMMAND\" report trace-1.json --json");
    cr_expect(json_is_true(json_object_get(summary, "complete")));
    expect_total(summary, "kernels", "saxpy", 1, 52.968);
    expect_total(summary, "kernels", "fused_saxpy_to_saxpy", 1, 53.489);
    expect_total(summary, "transfers", "write", 1, 1.713);
    expect_total(summary, "transfers", "fill", 1, 9.004);
    expect_total(summary, "transfers", "copy", 1, 7.181);
    expect_total(summary, "transfers", "read", 1, 9.404);
    expect_total(summary, "builds", "749fdeff3169d4c2", 1, 2957496.656);
    expect_total(summary, "builds", "6970320d200f5a72", 1, 831517.286);
    expect_total(summary, "allocations", "driver", 2, 12254.316 + 54.03);
    expect_total(summary, "allocations", "buffer", 2, 12295.577 + 66.128);
    json_decref(summary);
}

Test(formats, a_bench_run_of_version_1_keeps_every_field_and_can_be_compared) {
    json_t *stored = json_load_file("bench-1.json", 0, NULL);
    json_t *again = printed_by("\"$BENCH\" --input bench-1.json --compare bench-1.json --json");
    cr_assert(json_array_size(stored) > 1 && json_array_size(again) == json_array_size(stored));
    for (size_t row = 0; row < json_array_size(stored); row++) {
        const char *name;
        json_t *value;
        json_object_foreach(json_array_get(stored, row), name, value) {
            cr_expect(json_equal(value, json_object_get(json_array_get(again, row), name)), "row %zu: %s", row, name);
        }
    }
    json_decref(stored);
    json_decref(again);
}
