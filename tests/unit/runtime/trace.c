/* AMBI_TRACE, and what `ambi report` makes of it. */
#include "tests/unit/runtime/support.h"

#include "kernels.spv.h"

#include <jansson.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static char path[256];

static void start_trace(void) {
    snprintf(path, sizeof path, "%s", temporary_path("trace.json"));
    setenv("AMBI_TRACE", path, 1);
}

TestSuite(trace, .init = start_trace);

static double number(const json_t *event, const char *key) {
    return json_number_value(json_object_get(event, key));
}

static size_t count_events(const json_t *events, const char *category, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *own_category, *own_name;
        if (json_unpack(json_array_get(events, i), "{ss ss}", "cat", &own_category, "name", &own_name) == 0)
            count += strcmp(own_category, category) == 0 && strcmp(own_name, name) == 0;
    }
    return count;
}

/* One queue's commands take time, follow each other, and lie between the program's start and end. */
static void check_device_times(const json_t *events, double finished) {
    double reached = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (!json_object_get(json_object_get(event, "args"), "items")) continue;
        cr_assert(number(event, "dur") > 0 && number(event, "ts") >= reached - 0.2, "event %zu", i);
        reached = number(event, "ts") + number(event, "dur");
    }
    cr_assert(reached > 0 && reached <= finished, "the last kernel ends at %g of %g", reached, finished);
}

static void check_trace(void) {
    const size_t size = 512 * KIB; /* a larger transfer is staged in chunks, each with its own event */
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    fixture_open();
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = upload(scratch(size), size);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(size / 4), filled(data, 1), 1));
    OK(ambi_graph_end(queue, NULL, &graph));
    for (int i = 0; i < 3; i++) OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(data, 32);
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(size / 4), data, 1));
    fixture_close();
    clock_gettime(CLOCK_MONOTONIC, &end);

    json_error_t error;
    json_t *events = json_load_file(path, 0, &error);
    cr_assert(events, "%s", error.text);
    cr_assert_eq(count_events(events, "kernel", "mix_in"), 4);
    cr_assert_eq(count_events(events, "transfer", "fill"), 3);
    cr_assert_eq(count_events(events, "transfer", "write"), 1);
    cr_assert_eq(count_events(events, "transfer", "read"), 1);
    cr_assert_eq(count_events(events, "build", "saxpy"), 1);
    cr_assert_eq(count_events(events, "allocation", "buffer"), 1);
    cr_assert_eq(count_events(events, "allocation", "driver"), 1);
    check_device_times(events, (double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3);
    json_decref(events);
    cr_assert(strstr(output_of(0, "'" COMMAND "' report '%s'", path), "mix_in"));
}

Test(trace, holds_every_kind_of_event_on_opencl) {
    check_trace();
}

Test(trace, holds_every_kind_of_event_on_level_zero) {
    use_simulator();
    check_trace();
}

Test(trace, a_word_for_off_makes_no_file) {
    static const char *const words[] = {"off", "OFF", "0", "false", "No", "none", ""};
    cr_assert_eq(chdir(temporary_path("")), 0);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        setenv("AMBI_TRACE", words[i], 1);
        ambi_context *own;
        OK(ambi_context_create(NULL, &own));
        OK(ambi_context_release(own));
    }
    cr_assert_str_empty(output_of(0, "ls -A"));
}

Test(trace, a_file_that_another_process_is_writing_is_left_to_it) {
    FILE *other = fopen(path, "w");
    cr_assert(other && flock(fileno(other), LOCK_EX) == 0 && fputs("[", other) >= 0 && fflush(other) == 0);
    fixture_open();
    fixture_close();
    fclose(other);
    cr_assert_str_eq(output_of(0, "cat '%s'", path), "[");
    output_of(0, "'" COMMAND "' report '%s.%d'", path, getpid());
}

Test(trace, a_wasteful_program_is_told_why) {
    setenv("POCL_DEVICES", "basic", 1);
    fixture_open();
    new_module(kernels_spv, kernels_spv_size, NULL);
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, 4);
    for (int i = 0; i < 20; i++) OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(1), data, i));
    fixture_close();
    const char *report = output_of(0, "'" COMMAND "' report '%s'", path);
    cr_assert(strstr(report, "\"mix_in\" was launched 20 times with one work-item"), "%s", report);
    cr_assert(strstr(report, "\"saxpy\" was loaded 2 times"), "%s", report);
}

static void evaluate(const char *text, ambi_buffer *data) {
    ambi_operand x_or_y = ambi_operand_buffer(*text == 'x' ? "x" : "y", AMBI_TYPE_FLOAT, data);
    OK(ambi_evaluate(queue, text, 64, &x_or_y, 1));
}

Test(trace, expressions_are_told_apart_by_their_text) {
    fixture_open();
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, 256), 0);
    evaluate("x = x + 1", data);
    evaluate("x = x + 1", data);
    evaluate("y = y\n    + 1", data);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    evaluate("x = x + 1", data);
    evaluate("x = x * 2", data);
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    fixture_close();

    json_t *summary = json_loads(output_of(0, "'" COMMAND "' report --json '%s'", path), 0, NULL);
    const json_t *kernels = json_object_get(summary, "kernels");
    cr_expect_eq(number(json_object_get(kernels, "x = x + 1"), "count"), 2);
    cr_expect_eq(number(json_object_get(kernels, "y = y\n    + 1"), "count"), 1);
    cr_expect_eq(number(json_object_get(kernels, "fused: x = x + 1; x = x * 2"), "count"), 1);
    cr_expect_eq(json_array_size(json_object_get(summary, "advice")), 0);
    json_decref(summary);
    cr_expect(strstr(output_of(0, "'" COMMAND "' report '%s'", path), "  y = y + 1\n"));
}

/* Version 1 of the format, as it is stored. Later versions must go on reading it. */
#define HEAD "[\n{\"ph\":\"M\",\"name\":\"ambi_trace\",\"pid\":1,\"tid\":0,\"args\":{\"version\":1,\"ambi\":\"0.1.0\"}}"
#define EVENT                                                                                                          \
    ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"args\":{\"device\":\"opencl:0\",\"items\":64,\"bytes\":"        \
    "1000000},\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d}"

static FILE *begin_stored(void) {
    FILE *file = fopen(path, "w");
    cr_assert(file);
    fputs(HEAD, file);
    return file;
}

static const char *report_on(FILE *file, const char *end, int status) {
    fputs(end, file);
    fclose(file);
    return output_of(status, "'" COMMAND "' report '%s'", path);
}

Test(trace, busy_time_is_the_union_of_overlapping_commands) {
    FILE *file = begin_stored();
    fprintf(file, EVENT EVENT EVENT, "kernel", "late", 9000, 1000, "kernel", "long \\u001b[2J", 0, 3000, "transfer",
            "write", 2000, 2000);
    const char *report = report_on(file, "\n]\n", 0);
    cr_assert(strstr(report, "busy for 5.000 of 10.000 ms (50%)"), "%s", report);
    cr_assert(strstr(report, "long \\x1b[2J") && strstr(report, "long") < strstr(report, "late"), "%s", report);
    cr_assert(!strstr(report, "-bound") && !strstr(report, "no end"), "%s", report);
}

Test(trace, advice_follows_where_the_time_went) {
    FILE *file = begin_stored();
    for (int i = 0; i < 200; i++) fprintf(file, EVENT, "kernel", "tiny", i * 10, 2);
    const char *report = report_on(file, "]", 0);
    cr_assert(strstr(report, "launch-bound: 200 of 200") && !strstr(report, "transfer-bound"), "%s", report);

    file = begin_stored();
    fprintf(file, EVENT EVENT, "kernel", "small", 0, 100, "transfer", "read", 100, 5000);
    report = report_on(file, "]", 0);
    cr_assert(strstr(report, "transfer-bound: Writes and reads took 5.0 ms") && !strstr(report, "launch-bound"), "%s",
              report);
}

/* Twelve builds. A # in `name` or `key` stands for each one's number. */
static const char *report_on_builds(const char *name, const char *key, const char *more) {
    FILE *file = begin_stored();
    for (int i = 0; i < 12; i++) {
        fputs(",{\"cat\":\"build\",\"ts\":0,\"dur\":1000,\"name\":\"", file);
        for (const char *at = name; *at; at++) fputc(*at == '#' ? '0' + i % 10 : *at, file);
        fprintf(file, "\",\"args\":{\"key\":\"%d\"%s}}", *key == '#' ? i : 0, more);
    }
    return report_on(file, "]", 0);
}

Test(trace, advice_on_builds_is_what_the_user_can_act_on) {
    static const char marked[] = ",\"origin\":\"expression\"";
    cr_expect(strstr(report_on_builds("y = #.5e-#f * x2", "#", marked), "numbers-in-expressions: 10 expressions"));
    cr_expect(strstr(report_on_builds("y = x", "0", marked), "built again 11 times, which took 11.0 ms"));
    const char *without_advice[] = {
        report_on_builds("y = x#", "0", marked),
        report_on_builds("y = s[#]", "#", marked),
        report_on_builds("fused: y = x; z = y", "0", ",\"origin\":\"fusion\""),
        report_on_builds("expression", "0", ""), /* these two as release 1.0.0 wrote them */
        report_on_builds("fused_a_to_b", "0", ""),
    };
    for (size_t i = 0; i < sizeof without_advice / sizeof *without_advice; i++)
        cr_expect_str_eq(without_advice[i],
                         "No command ran on a device.\nModule builds: 12 (0 from the disk cache), in 12.0 ms.\n");
}

Test(trace, a_cut_file_is_read_and_a_wrong_one_is_named) {
    FILE *file = begin_stored();
    fprintf(file, EVENT, "kernel", "survivor", 0, 100);
    const char *report = report_on(file, ",\n{\"ph\":\"X\",\"ca", 0);
    cr_assert(strstr(report, "has no end") && strstr(report, "survivor"), "%s", report);
    cr_assert(strstr(report_on(begin_stored(), ",\n{oops},\n{}]", 1), "event 2 is damaged"));
    cr_assert(strstr(report_on(begin_stored(), ",{\"name\":\"ambi_trace\",\"args\":{\"version\":2}}]", 1),
                     "use a newer one"));
    cr_assert(strstr(output_of(1, "'" COMMAND "' report '" KERNELS "'"), "is not an Ambi trace"));
}

Test(trace, a_figure_that_would_be_misread_is_refused) {
    static const char *const cases[][2] = {
        {"\"name\":\"k\",\"ts\":\"1\",\"dur\":1", "\"ts\" is missing or wrong in event 2"},
        {"\"name\":\"k\",\"ts\":1,\"dur\":-1", "\"dur\" is missing or wrong in event 2"},
        {"\"name\":\"k\",\"ts\":1,\"dur\":1e308", "\"dur\" is missing or wrong in event 2"},
        {"\"name\":\"k\",\"ts\":1,\"dur\":1,\"args\":{\"items\":null}", "\"items\" is missing or wrong in event 2"},
        {"\"ts\":1,\"dur\":1", "\"name\" is missing or wrong in event 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        FILE *file = begin_stored();
        fprintf(file, ",{\"cat\":\"kernel\",%s}", cases[i][0]);
        const char *refusal = report_on(file, "]", 1);
        cr_expect(strstr(refusal, cases[i][1]), "%s", refusal);
    }
}

Test(trace, only_a_byte_order_mark_may_stand_outside_the_array) {
    cr_expect(strstr(report_on(fopen(path, "w"), "\xef\xbb\xbf" HEAD "]\r\n", 0), "No command ran"));
    cr_expect(strstr(report_on(begin_stored(), "]\n" HEAD "]", 1), "more follows its end"));
    cr_expect(strstr(report_on(fopen(path, "w"), "", 1), "is empty"));
}
