/* Schedules for a large NVIDIA GPU, with no driver. */
#include "spirv/drivers/compilers.h"
#include "spirv/stages/stages.h"

#include "tasks-clang.spv.h"
#include "tasks.spv.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

enum { MOST_STEPS = 5, ARGS = 5, BUFFER_SIZE = 64 << 20, K = 1024 };

typedef struct {
    const char *kernel;
    size_t groups, group_size;
    char out, in; /* each letter is a buffer, and each digit a small one */
    uint32_t n, k;
} step;

typedef struct {
    spirv_module *module;
    spirv_summaries *summaries;
    spirv_target target;
    spirv_bound_arg args[MOST_STEPS][ARGS];
    spirv_task tasks[MOST_STEPS];
    spirv_workload work;
    spirv_schedule *schedule;
} planned;

static spirv_bound_arg buffer_named(char letter) {
    static const char buffers[128];
    return (spirv_bound_arg){
        .memory = &buffers[(size_t)letter], .owner = &buffers[(size_t)letter], .size = letter <= '9' ? K : BUFFER_SIZE};
}

static void add_task(planned *self, const step *one) {
    uint32_t kernel = 0;
    while (strcmp(spirv_reflect(self->module)->kernels[kernel].name, one->kernel) != 0) kernel++;
    spirv_bound_arg *args = self->args[self->work.task_count];
    memcpy(args,
           (spirv_bound_arg[ARGS]){buffer_named(one->out),
                                   buffer_named(one->in),
                                   {.value = &one->n},
                                   {.value = &one->k},
                                   {.size = 4 * one->group_size}},
           ARGS * sizeof *args);
    spirv_launch launch = {spirv_summary_of(self->summaries, kernel), 1, args, {one->group_size, 1, 1}};
    self->tasks[self->work.task_count++] =
        (spirv_task){.ranged = {launch, 1, .size = {one->groups * one->group_size, 1, 1}}};
}

static void describe(planned *self, const void *code, size_t size, const step *steps) {
    spirv_error error = {""};
    *self = (planned){.work = {self->tasks, .target = &self->target, SPIRV_FORMAT_OPENCL_C, 132, 47 << 10, 4 << 10,
                               .may_unroll = true}};
    cr_assert(spirv_find_target("nvidia", &self->target));
    cr_assert_eq(spirv_read(code, size, &self->module, &error), SPIRV_OK, "%s", error.message);
    cr_assert_eq(spirv_summarize(self->module, NULL, 0, true, &self->summaries, &error), SPIRV_OK, "%s", error.message);
    for (const step *one = steps; one < steps + MOST_STEPS && one->kernel; one++) add_task(self, one);
}

/* Each task's stage, then - if it is spread, . if it is solo and * if it is replicated; and then any obstacle. */
static const char *schedule_as_text(planned *self) {
    static char text[256];
    spirv_error error = {""};
    spirv_schedule_free(self->schedule);
    cr_assert_eq(spirv_schedule_tasks(&self->work, &self->schedule, &error), SPIRV_OK, "%s", error.message);
    size_t length = 0;
    for (uint32_t i = 0; i < self->schedule->task_count; i++) {
        const spirv_placement *placement = &self->schedule->placements[i];
        length += (size_t)sprintf(text + length, "%u%c", placement->stage, "-.*"[placement->sharing]);
    }
    snprintf(text + length, sizeof text - length, "%s", self->schedule->obstacle ? self->schedule->obstacle : "");
    return text;
}

static void forget(planned *self) {
    spirv_schedule_free(self->schedule);
    spirv_summaries_free(self->summaries);
    spirv_module_free(self->module);
}

static const struct {
    const char *name, *wanted;
    step steps[MOST_STEPS];
} cases[] = {
    {"independent launches",
     "0-0-1-",
     {{"rotate_words", 64, 256, 'b', 'a', 16 * K, 1},
      {"rotate_words", 9, 512, 'c', 'a', 4 * K, 1},
      {"rotate_words", 64, 256, 'b', 'c', 16 * K, 1}}},
    {"a later launch that depends on none",
     "0-1-0-",
     {{"rotate_words", 64, 256, 'b', 'a', 16 * K, 1},
      {"rotate_words", 64, 256, 'c', 'b', 16 * K, 1},
      {"rotate_words", 64, 256, 'd', 'a', 16 * K, 1}}},
    {"a write after a read",
     "0-1-",
     {{"rotate_words", 64, 256, 'b', 'a', 16 * K, 1}, {"map", 64, 256, 'a', 'c', 16 * K, 1}}},
    {"the same elements over other ranges",
     "0-0-",
     {{"map", 64, 256, 'b', 'a', 16 * K, 1}, {"map", 300, 256, 'c', 'b', 70000, 1}}},
    {"elements of the next group",
     "0-1-",
     {{"map", 64, 256, 'b', 'a', 16 * K, 1}, {"shift", 64, 256, 'c', 'b', 16 * K, 1}}},
    {"into a reduction in other groups",
     "0-0-",
     {{"map", 256, 64, 'b', 'a', 16 * K, 1}, {"sum_parts", 32, 512, 'c', 'b', 16 * K, 1}}},
    {"into a loop whose stride is that of all workers",
     "0-0-",
     {{"map", 1024, 256, 'b', 'a', 256 * K, 1}, {"sum_parts", 128, 256, 'c', 'b', 256 * K, 1}}},
    {"into a loop with another stride",
     "0-1-",
     {{"map", 1024, 256, 'b', 'a', 256 * K, 1}, {"sum_parts", 100, 256, 'c', 'b', 256 * K, 1}}},
    {"tiny launches",
     "0.0.0.",
     {{"rotate_words", 4, 256, 'b', 'a', K, 1},
      {"exchange", 1, 64, 'a', 'b', K, 1},
      {"rotate_words", 4, 256, 'b', 'a', K, 1}}},
    {"a small sum that all need",
     "0-1*1-",
     {{"sum_parts", 64, 256, 'b', 'a', 16 * K, 1},
      {"sum_parts", 1, 64, '1', 'b', 64, 1},
      {"add_first", 64, 256, 'd', '1', 16 * K, 1}}},
    {"one in a large buffer",
     "0.1-",
     {{"sum_parts", 1, 64, 'c', 'b', 64, 1}, {"add_first", 64, 256, 'd', 'c', 16 * K, 1}}},
    {"one whose input is then overwritten",
     "0*0-1.",
     {{"sum_parts", 1, 64, '1', 'b', 64, 1},
      {"add_first", 64, 256, 'd', '1', 16 * K, 1},
      {"map", 1, 64, 'b', 'a', 64, 1}}},
    {"small updates that all need",
     "0*0*0-0*",
     {{"map", 1, 64, '1', 'b', 64, 1},
      {"map", 1, 64, '2', '1', 64, 1},
      {"add_first", 64, 256, 'd', '2', 16 * K, 1},
      {"map", 1, 64, '2', 'b', 64, 1}}},
    {"a small buffer that many groups write too",
     "0.1-2-",
     {{"map", 1, 64, '1', 'b', 64, 1},
      {"add_first", 64, 256, 'd', '1', 16 * K, 1},
      {"sum_parts", 64, 256, '1', 'a', 16 * K, 1}}},
    {"a small buffer with atomics",
     "0.1-",
     {{"tally", 1, 64, '1', 'b', 64, 1}, {"add_first", 64, 256, 'd', '1', 16 * K, 1}}},
    {"a large launch",
     "0.\"map\" is large enough to be faster alone",
     {{"map", 1, 64, 'c', 'b', 64, 1}, {"map", 64 << 10, 256, 'c', 'b', 16 << 20, 1}}},
    {"a long launch", "\"grind\" may run too long", {{"grind", 1, 64, 'c', 'b', 0, 1 << 26}}},
    {"a slow launch",
     "\"grind\" is large enough to be faster alone",
     {{"grind", 1, 64, 'c', 'b', 0, 1 << 20}, {"grind", 1, 64, 'b', 'c', 0, 1 << 20}}},
    {"waiting for another group",
     "0-\"wait_for_neighbour\" may wait for other groups",
     {{"swap_in_sum", 64, 256, 'c', 'b', 0, 0}, {"wait_for_neighbour", 8, 64, 'b', 'c', 0, 1}}},
    {"waiting with a compare-and-swap",
     "\"take_turns\" may wait for other groups",
     {{"take_turns", 8, 64, 'b', 'c', 0, 0}}},
};

Test(schedules, are_as_the_table_says) {
    for (size_t i = 0; i < 2 * (sizeof cases / sizeof *cases); i++) {
        planned one;
        describe(&one, i % 2 ? tasks_clang_spv : tasks_spv, i % 2 ? tasks_clang_spv_size : tasks_spv_size,
                 cases[i / 2].steps);
        cr_expect_str_eq(schedule_as_text(&one), cases[i / 2].wanted, "%s, from producer %zu: %s", cases[i / 2].name,
                         i % 2, schedule_as_text(&one));
        forget(&one);
    }
}

Test(schedules, hold_for_any_value_and_range_that_may_change) {
    static const step steps[MOST_STEPS] = {{"map", 64, 256, 'b', 'a', 16 * K, 1},
                                           {"shift", 64, 256, 'c', 'b', 16 * K, 0}};
    planned one;
    describe(&one, tasks_spv, tasks_spv_size, steps);
    cr_expect_str_eq(schedule_as_text(&one), "0-0-");
    one.args[1][3].varies = &one;
    cr_expect_str_eq(schedule_as_text(&one), "0-1-");
    one.args[1][3].varies = NULL;
    one.tasks[0].range_varies = true;
    cr_expect_str_eq(schedule_as_text(&one), "0-1-");
    forget(&one);
}

Test(schedules, have_no_size_of_local_memory_built_in_that_may_change) {
    planned one;
    describe(&one, tasks_spv, tasks_spv_size, (step[MOST_STEPS]){{"sum_parts", 64, 256, 'b', 'a', 16 * K, 1}});
    for (int varies = 0; varies < 2; varies++) {
        one.args[0][4].varies = varies ? &one : NULL;
        cr_assert_str_eq(schedule_as_text(&one), "0-");
        cr_expect_eq(one.schedule->recipe.is_unrolled, !varies);
    }
    forget(&one);
}

Test(schedules, end_before_a_watchdog_would) {
    static const step steps[MOST_STEPS] = {{"grind", 1, 64, 'c', 'b', 0, 1 << 20},
                                           {"grind", 1, 64, 'b', 'c', 0, 1 << 20}};
    planned one;
    describe(&one, tasks_spv, tasks_spv_size, steps);
    one.work.takes_large_tasks = true;
    cr_expect_str_eq(schedule_as_text(&one), "0.one launch might run too long for a display's watchdog");
    forget(&one);
}

Test(schedules, of_a_loop_are_outgrown_by_a_value_that_makes_its_turns_long) {
    step steps[MOST_STEPS] = {{"grind", 1, 64, 'c', 'b', 0, 1}};
    spirv_bound_arg gate = buffer_named('g');
    uint64_t cells[K], values[K];
    spirv_table table = {cells, .values = values};
    planned one;
    describe(&one, tasks_spv, tasks_spv_size, steps);
    one.work.gate = &gate;
    one.args[0][3].varies = &one;
    cr_assert_str_eq(schedule_as_text(&one), "0.");
    uint32_t turns = one.schedule->most_turns;
    steps->k = 2;
    cr_expect(spirv_write_table(&one.work, one.schedule, &one.schedule->recipe, &table));
    steps->k = 2000;
    cr_expect(!spirv_write_table(&one.work, one.schedule, &one.schedule->recipe, &table));
    cr_assert_str_eq(schedule_as_text(&one), "0.");
    cr_expect_lt(one.schedule->most_turns, turns / 4);
    forget(&one);
}

Test(schedules, use_one_group_where_groups_cannot_meet) {
    planned one;
    describe(&one, tasks_spv, tasks_spv_size, cases[0].steps);
    one.target.groups_can_meet = false;
    one.work.takes_large_tasks = true;
    cr_expect_str_eq(schedule_as_text(&one), "0.0.0.");
    forget(&one);
}

static spirv_output *emit_merged(planned *self) {
    spirv_module *merged;
    spirv_output *code;
    spirv_error error = {""};
    spirv_recipe recipe = self->schedule->recipe;
    uint64_t cells[K], values[K];
    cr_assert_eq(spirv_measure_bodies(&recipe, &error), SPIRV_OK, "%s", error.message);
    cr_assert(spirv_write_table(&self->work, self->schedule, &recipe, &(spirv_table){cells, .values = values}));
    if (recipe.is_unrolled) recipe.table = cells;
    spirv_options options = {SPIRV_FORMAT_OPENCL_C, .target = &self->target,
                             .watcher = &(spirv_watcher){.checks = true}};
    cr_assert_eq(spirv_merge(&recipe, &merged, &error), SPIRV_OK, "%s", error.message);
    cr_assert_eq(spirv_emit(merged, &options, &code, &error), SPIRV_OK, "%s", error.message);
    spirv_module_free(merged);
    return code;
}

/* NVIDIA reads a `restrict` buffer through a cache that other groups' stores do not reach. */
Test(schedules, the_merged_kernel_promises_nothing_of_its_buffers) {
    static const step steps[MOST_STEPS] = {{"rotate_words", 64, 256, 'b', 'a', 16 * K, 1},
                                           {"sum_parts", 1, 64, '1', 'b', 64, 1},
                                           {"add_first", 64, 256, 'a', '1', 16 * K, 1},
                                           {"exchange", 8, 100, 'b', 'a', K, 1}};
    for (int unrolls = 0; unrolls < 2; unrolls++) {
        planned one;
        describe(&one, tasks_spv, tasks_spv_size, steps);
        one.work.may_unroll = unrolls;
        cr_assert_str_eq(schedule_as_text(&one), unrolls ? "0-1*1-2." : "0-1.2-3.");
        spirv_output *code = emit_merged(&one);
        cr_expect(strstr(code->code, "ld.acquire.gpu") && strstr(code->code, "barrier.red") &&
                  strstr(code->code, "barrier.sync"));
        cr_expect(!strstr(code->code, "restrict") && !strstr(code->code, "const "));
        spirv_output_free(code);
        forget(&one);
    }
}

Test(schedules, only_the_kernel_that_forbids_contraction_names_its_rounding) {
    static const step steps[MOST_STEPS] = {{"scale", 64, 256, 'b', 'a', 0, 0},
                                           {"round_twice", 64, 256, 'c', 'a', 0, 0}};
    static const char call[] = "= ambi_multiply_float(";
    planned one;
    describe(&one, tasks_spv, tasks_spv_size, steps);
    cr_assert_str_eq(schedule_as_text(&one), "0-0-");
    spirv_output *code = emit_merged(&one);
    const char *first = strstr(code->code, call);
    cr_expect(first && !strstr(first + 1, call) && !strstr(code->code, "FP_CONTRACT"));
    spirv_output_free(code);
    forget(&one);
}
