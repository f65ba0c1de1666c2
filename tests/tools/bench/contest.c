/* The harness: statistics, comparison of results, and the order and verdicts of a contest. */
#include "bench/harness/contest.h"
#include "bench/harness/statistics.h"
#include "bench/harness/verify.h"
#include "tests/tools/bench/fake_runner.h"

#include <criterion/criterion.h>
#include <math.h>
#include <time.h>

Test(statistics, an_outlier_moves_neither_median_nor_spread) {
    double samples[] = {11, 1000, 9, 10, 8};
    summary found = summarise(samples, 5);
    cr_expect_float_eq(found.median, 10, 1e-12);
    cr_expect_float_eq(found.spread, 0.2, 1e-12);
}

Test(statistics, even_counts_and_single_samples) {
    cr_expect_float_eq(summarise((double[]){4, 1, 3, 2}, 4).median, 2.5, 1e-12);
    cr_expect_float_eq(summarise((double[]){7}, 1).median, 7, 0);
    cr_expect_float_eq(summarise((double[]){7}, 1).spread, 0, 0);
}

static bool floats_match(float found, float expected) {
    runner checked = {0};
    verify_floats(&checked, &found, &expected, 1, 1e-3);
    return !runner_failed(&checked);
}

Test(verify, the_tolerance_is_absolute_up_to_one_and_relative_beyond) {
    cr_expect(floats_match(0.0009f, 0));
    cr_expect_not(floats_match(0.0011f, 0));
    cr_expect(floats_match(1000.9f, 1000));
    cr_expect_not(floats_match(1001.1f, 1000));
    cr_expect_not(floats_match(NAN, 0));
}

/* ---- Contests ---- */

static fake_session fake;
static const uint32_t answer = 42;

static void give_answer(runner *base, const call *work) {
    (void)base;
    *(uint32_t *)work->args[0].as.pointer = answer;
}

static void open_fake(void) {
    fake_session_open(&fake, "case");
    fake.ambi.on_launch = fake.native.on_launch = give_answer;
}

static void close_fake(void) {
    fake_session_close(&fake);
}

TestSuite(contest, .init = open_fake, .fini = close_fake);

static result_row run_one_call(contest *race, size_t size) {
    call work = {"answer", .args = {buffer_at(0)}};
    job task = {.buffers = {{size, NULL}}, .calls = &work, .call_count = 1};
    race->work = 1;
    race->expected = &answer;
    contest_run_against_native(race, &fake.place, &task);
    return results_get(fake.output.rows, 0);
}

static char turns[16];

static double sample_by_script(entry *self) {
    turns[strlen(turns)] = self->baseline_name ? 'b' : 'a';
    return self->baseline_name ? 6e-3 : 2e-3;
}

Test(contest, entries_take_turns_to_go_first_and_the_ratio_is_of_times) {
    fake.place.scale = SCALE_CPU;
    contest race = {.unit = UNIT_GIGABYTES, .work = 12e6, .sample = sample_by_script};
    contest_run_against_native(&race, &fake.place, NULL);
    result_row row = results_get(fake.output.rows, 0);
    cr_expect_str_eq(turns, "abbaab");
    cr_expect_float_eq(row.value, 6, 1e-9);
    cr_expect_float_eq(row.baseline, 2, 1e-9);
    cr_expect_float_eq(row.speedup, 3, 1e-9);
    cr_expect(row.verified && row.higher_is_better);
}

Test(contest, a_wrong_baseline_fails_the_row_and_leaves_no_figure) {
    fake.native.on_launch = NULL;
    result_row row = run_one_call(&(contest){0}, sizeof answer);
    cr_expect_not(row.verified);
    cr_expect(isnan(row.value) && isnan(row.speedup));
    cr_expect_str_eq(row.error, "fake: word 0 of the result is 0xffffffff, not 0x0000002a");
}

static void answer_only_once(runner *base, const call *work) {
    static bool has_answered;
    if (!has_answered) give_answer(base, work);
    has_answered = true;
}

Test(contest, what_is_checked_is_the_result_of_the_timed_runs) {
    fake.ambi.on_launch = answer_only_once;
    cr_expect_not(run_one_call(&(contest){0}, sizeof answer).verified);
}

static void refuse(runner *base, const call *work) {
    runner_fail(base, "no %s today", work->name);
}

Test(contest, an_error_fails_its_own_case_only) {
    fake.ambi.on_launch = refuse;
    cr_expect_str_eq(run_one_call(&(contest){0}, sizeof answer).error, "fake: no answer today");
    fake.ambi.on_launch = give_answer;
    run_one_call(&(contest){0}, sizeof answer);
    cr_expect(results_get(fake.output.rows, 1).verified);
}

static void answer_slowly_unless_tuned(runner *base, const call *work) {
    give_answer(base, work);
    if (base->style != STYLE_TUNED) nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

Test(contest, a_baseline_gets_its_quicker_style) {
    fake.place.scale = SCALE_CPU;
    fake.native.on_launch = answer_slowly_unless_tuned;
    contest race = {.try_styles = true};
    cr_expect(run_one_call(&race, sizeof answer).verified);
    cr_expect_eq(race.entries[1].style, STYLE_TUNED);
}

Test(contest, a_case_too_large_for_the_device_is_skipped) {
    run_one_call(&(contest){0}, fake.place.device->max_buffer_size + 4);
    cr_expect_eq(json_array_size(fake.output.rows), 0);
}

static size_t chosen_repeats;

/* The first run of an entry warms it up, and the second is timed. The failure in the third ends the contest. */
static void note_repeats(entry *self, size_t repeats) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    if (self->runs < 2) return;
    chosen_repeats = repeats;
    runner_fail(self->runner, "enough");
}

Test(contest, a_long_time_is_filled_by_longer_samples) {
    fake.place.scale = SCALE_CPU;
    fake.place.settings.seconds_per_case = 30000;
    contest race = {.run = note_repeats};
    run_one_call(&race, sizeof answer);
    cr_expect_gt(chosen_repeats, 20);
}

static result_row summary_of(double first, double second, size_t which) {
    json_array_clear(fake.output.rows);
    fake.place.workloads[0] = (speedup_tally){0};
    fake.place.is_workload = true;
    for (size_t i = 0; i < 2; i++) {
        result_row row = result_without_baseline("", 1, "us");
        row.speedup = i ? second : first;
        row.verified = !isnan(row.speedup);
        session_report(&fake.place, 0, row);
    }
    session_sum_up(&fake.place);
    return results_get(fake.output.rows, 2 + which);
}

Test(contest, workloads_are_summed_up_only_if_all_are_right) {
    cr_expect_float_eq(summary_of(8, 0.5, SUMMARY_MEAN).speedup, 2, 1e-12);
    cr_expect_float_eq(summary_of(8, 0.5, SUMMARY_WORST).speedup, 0.5, 1e-12);
    for (size_t which = 0; which < SUMMARY_COUNT; which++) {
        result_row row = summary_of(8, NAN, which);
        cr_expect(row.error && !row.verified && isnan(row.speedup) && isnan(row.value));
    }
}
