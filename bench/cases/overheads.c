/* What a launch, an allocation and a graph cost when the kernel does next to nothing. */
#include "bench/cases/cases.h"

#include "bench/harness/verify.h"

enum { PAGE_SIZE = 4096, LINK_ITEMS = 1024 };

static const uint32_t zero = 0;

static void run_against_native_and_cuda(contest *race, session *place, const job *task) {
    contest_add_ambi(race, place, task);
    contest_add_baseline(race, place, RUNNER_NATIVE, task, NULL);
    contest_add_baseline(race, place, RUNNER_CUDA, task, NULL);
    contest_run(race, place);
}

/* ---- Launches ---- */

static void launch_and_wait(entry *self, size_t repeats) {
    for (size_t i = 0; i < repeats; i++) entry_run_calls(self, 1);
}

/* The nth launch adds n. */
static void launch_with_new_argument(entry *self, size_t repeats) {
    for (size_t i = 1; i <= repeats; i++) {
        entry_set_arg(self, 0, 1, uint_arg((uint32_t)(self->runs + i)));
        self->runner->ops->launch(self->runner, self->calls);
    }
    self->runner->ops->finish(self->runner);
}

static void expect_total(entry *self, const void *result, size_t total) {
    verify_words(self->runner, result, &(uint32_t){(uint32_t)total}, 1);
}

static void check_one_for_each_run(entry *self, void *result) {
    expect_total(self, result, self->runs);
}

static void check_sum_of_arguments(entry *self, void *result) {
    expect_total(self, result, self->runs * (self->runs + 1) / 2);
}

/* Empty launches leave no trace, so the same loop runs once more with something to count. */
static void check_empty(entry *self, void *result) {
    enum { LAUNCHES = 100 };
    entry_set_arg(self, 0, 1, uint_arg(1));
    entry_run_calls(self, LAUNCHES);
    entry_read_result(self, result);
    expect_total(self, result, LAUNCHES);
}

void case_launch(session *place, size_t variant) {
    static const struct {
        uint32_t amount;
        void (*run)(entry *self, size_t repeats);
        void (*check)(entry *self, void *result);
    } variants[] = {
        [LAUNCH_EMPTY] = {0, entry_run_calls, check_empty},
        [LAUNCH_WAIT] = {1, launch_and_wait, check_one_for_each_run},
        [LAUNCH_NEW_ARGUMENT] = {0, launch_with_new_argument, check_sum_of_arguments},
    };
    call tally = {"tally", grouped_1d(1, 1), .args = {buffer_at(0), uint_arg(variants[variant].amount)}};
    job task = {PROGRAM_OVERHEADS, {{sizeof zero, &zero}}, .calls = &tally, .call_count = 1};
    contest race = {"1 work-item", UNIT_MICROSECONDS, 1, .run = variants[variant].run,
                    .check = variants[variant].check};
    run_against_native_and_cuda(&race, place, &task);
}

/* ---- One kernel object, launched in two ways in turn. A baseline sets only the arguments that change. ---- */

static void launch_on_alternating_buffers(entry *self, size_t repeats) {
    for (size_t run = self->runs; run < self->runs + repeats; run++) {
        entry_set_arg(self, 0, 0, ambi_arg_buffer(self->buffers[1 - run % 2]));
        entry_set_arg(self, 0, 1, ambi_arg_buffer(self->buffers[run % 2]));
        self->runner->ops->launch(self->runner, self->calls);
    }
    self->runner->ops->finish(self->runner);
}

/* Each launch swaps neighbours and turns x into 3x + 1. The last may have written either buffer. */
static void check_alternating_buffers(entry *self, void *result) {
    uint32_t factor = 1, addend = 0, expected[GROUP];
    for (size_t run = 0; run < self->runs; run++) {
        factor *= 3;
        addend = addend * 3 + 1;
    }
    const uint32_t *input = self->job->buffers[0].contents;
    for (size_t i = 0; i < GROUP; i++) expected[i] = input[i ^ self->runs % 2] * factor + addend;
    self->runner->ops->read(self->runner, self->buffers[self->runs % 2], result, sizeof expected);
    verify_words(self->runner, result, expected, GROUP);
}

void case_alternating_buffers(session *place, size_t variant) {
    (void)variant;
    size_t size = GROUP * sizeof(uint32_t);
    call step = {"advance", grouped_1d(GROUP, GROUP), .args = {buffer_at(1), buffer_at(0), uint_arg(1)}};
    job task = {PROGRAM_OVERHEADS, {{size, random_bytes(&place->arena, size)}, {size, NULL}}, &step, .call_count = 1};
    contest race = {"256 work-items", UNIT_MICROSECONDS, 1, .run = launch_on_alternating_buffers,
                    .check = check_alternating_buffers};
    run_against_native_and_cuda(&race, place, &task);
}

enum { WIDER_RANGE = 2 * GROUP };

static void launch_in_alternating_ranges(entry *self, size_t repeats) {
    for (size_t run = self->runs; run < self->runs + repeats; run++) {
        self->calls->range.global[0] = run % 2 ? WIDER_RANGE : GROUP;
        self->runner->ops->launch(self->runner, self->calls);
    }
    self->runner->ops->finish(self->runner);
}

static void check_alternating_ranges(entry *self, void *result) {
    uint32_t expected[WIDER_RANGE];
    for (size_t i = 0; i < WIDER_RANGE; i++) expected[i] = (uint32_t)(i < GROUP ? self->runs : self->runs / 2);
    verify_words(self->runner, result, expected, WIDER_RANGE);
}

void case_alternating_ranges(session *place, size_t variant) {
    (void)variant;
    static const uint32_t zeros[WIDER_RANGE];
    call count = {"count_visits", grouped_1d(GROUP, GROUP), .args = {buffer_at(0)}};
    job task = {PROGRAM_OVERHEADS, {{sizeof zeros, zeros}}, &count, .call_count = 1};
    contest race = {"256 and 512", UNIT_MICROSECONDS, 1, .run = launch_in_alternating_ranges,
                    .check = check_alternating_ranges};
    run_against_native_and_cuda(&race, place, &task);
}

/* ---- A temporary buffer for each launch ---- */

static void allocate_launch_release(entry *self, size_t repeats) {
    runner *user = self->runner;
    size_t size = self->calls->range.global[0] * PAGE_SIZE;
    for (size_t i = 0; i < repeats; i++) {
        void *scratch = user->ops->allocate(user, size);
        if (!scratch) break;
        entry_set_arg(self, 0, 0, ambi_arg_buffer(scratch));
        user->ops->launch(user, self->calls);
        user->ops->release(user, scratch);
    }
    user->ops->finish(user);
}

/* A job with a second buffer keeps that as its scratch memory. */
static void run_with_scratch(entry *self, size_t repeats) {
    (self->buffers[1] ? entry_run_calls : allocate_launch_release)(self, repeats);
}

void case_alloc(session *place, size_t size) {
    enum { PAGES_PER_GROUP = 128 };
    call touch = {"touch_pages", grouped_1d(size / PAGE_SIZE, PAGES_PER_GROUP), .args = {buffer_at(1), buffer_at(0)}};
    job task = {PROGRAM_OVERHEADS, {{sizeof zero, &zero}}, .calls = &touch, .call_count = 1}, reusing = task;
    reusing.buffers[1].size = size;
    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .run = run_with_scratch, .check = check_one_for_each_run};
    contest_describe(&race, "%zu KiB", size / KiB);
    contest_add_ambi(&race, place, &task);
    contest_add_baseline(&race, place, RUNNER_NATIVE, &task, NULL);
    contest_add_variant(&race, place, RUNNER_NATIVE, &reusing, "reused");
    contest_add_baseline(&race, place, RUNNER_CUDA, &task, "cudaMallocAsync");
    contest_run(&race, place);
}

/* ---- A recorded chain of dependent kernels; the figure is for one kernel ---- */

void case_graph(session *place, size_t links) {
    size_t size = LINK_ITEMS * sizeof(uint32_t);
    const uint32_t *input = random_bytes(&place->arena, size);
    uint32_t *expected = arena_allocate(&place->arena, size);
    for (size_t i = 0; i < LINK_ITEMS; i++) {
        expected[i] = input[i ^ links % 2];
        for (uint32_t link = 0; link < links; link++) expected[i] = expected[i] * 3 + link;
    }

    /* Buffers 0 and 1 take turns, in such a way that the last link writes buffer 0. */
    call *chain = arena_allocate(&place->arena, links * sizeof *chain);
    for (size_t link = 0; link < links; link++) {
        size_t next = (links - 1 - link) % 2, last = link == 0 ? 2 : 1 - next;
        chain[link] = (call){"advance", grouped_1d(LINK_ITEMS, GROUP),
                             .args = {buffer_at(next), buffer_at(last), uint_arg(link)}};
    }
    job task = {PROGRAM_OVERHEADS, {{size, NULL}, {size, NULL}, {size, input}}, chain, links, .as_graph = true};
    contest race = {.unit = UNIT_MICROSECONDS, .work = (double)links, .expected = expected};
    contest_describe(&race, "%zu kernels", links);
    contest_add_baseline(&race, place, RUNNER_NATIVE, &task, NULL);
    contest_run_against_graphs(&race, place, &task);
}
