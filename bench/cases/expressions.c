/* ambi_evaluate() against kernels that were fused by hand, and against ViennaCL. Every repeat passes the text again. */
#include "bench/cases/cases.h"

#include "bench/harness/verify.h"
#include "bench/runners/ambi.h"

enum { VECTOR = 4 };
enum { RESULT, IMAGE, DARK, WHITE, ARRAYS };

static const char NORMALIZE[] = "v = (I - a) / (W - a + EPS)";
static const float EPS = 1e-6f;
static const double DIVISION_ERROR = 4e-7; /* OpenCL allows 2.5 units in the last place */

static ambi_operand floats(const entry *self, const char *name, size_t buffer) {
    return ambi_operand_buffer(name, AMBI_TYPE_FLOAT, self->buffers[buffer]);
}

static size_t count_of(const entry *self) {
    return self->job->buffers[1].size / sizeof(float);
}

/* Ambi's job has no calls. */
static void run_or_evaluate(entry *self, size_t repeats, ambi_status (*evaluate)(const entry *, ambi_queue *)) {
    for (size_t i = 0; i < repeats && self->runner->ops == &ambi_runner; i++)
        ambi_runner_check(self->runner, evaluate(self, ambi_of(self->runner)->queue));
    entry_run_calls(self, repeats);
}

static void run_race(contest *race, session *place, const job *by_hand, const call *in_viennacl, bool transfers) {
    job for_ambi = *by_hand, for_viennacl = *by_hand;
    for_ambi.call_count = 0;
    for_viennacl.calls = in_viennacl;
    for_viennacl.call_count = 1;
    contest_add_ambi(race, place, &for_ambi);
    contest_add_baseline(race, place, RUNNER_NATIVE, by_hand, NULL);
    if (transfers) contest_add_baseline(race, place, RUNNER_STAGED, by_hand, NULL);
    contest_add_baseline(race, place, RUNNER_VIENNACL, &for_viennacl, NULL);
    contest_run(race, place);
}

/* ---- One line of arithmetic ---- */

/* Fills in the job and its one call, which ViennaCL takes too. Returns the expected result. */
static float *plan_normalize(session *place, size_t count, job *task, call *work) {
    size_t size = count * sizeof(float);
    float *image = random_floats(&place->arena, count), *dark = random_floats(&place->arena, count);
    float *white = random_floats(&place->arena, count), *expected = arena_allocate(&place->arena, size);
    for (size_t i = 0; i < count; i++) {
        white[i] += 4;
        expected[i] = (image[i] - dark[i]) / (white[i] - dark[i] + EPS);
    }
    *work =
        (call){"normalize_image", ambi_range_1d(count / VECTOR),
               .args = {buffer_at(RESULT), buffer_at(IMAGE), buffer_at(DARK), buffer_at(WHITE), ambi_arg_float(EPS)}};
    *task = (job){PROGRAM_EXPRESSIONS,
                  {{size, NULL}, {size, image}, {size, dark}, {size, white}},
                  .calls = work,
                  .call_count = 1};
    return expected;
}

static ambi_status normalize_buffers(const entry *self, ambi_queue *queue) {
    return AMBI_EVALUATE(queue, NORMALIZE, count_of(self), floats(self, "v", RESULT), floats(self, "I", IMAGE),
                         floats(self, "a", DARK), floats(self, "W", WHITE), AMBI_NAMED(EPS));
}

static void run_normalize(entry *self, size_t repeats) {
    run_or_evaluate(self, repeats, normalize_buffers);
}

void case_normalize(session *place, size_t variant) {
    size_t count = variant == NORMALIZE_SMALL ? 16 * KiB : session_choose(place, 64 * KiB, 16 * MiB, 64 * MiB);
    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .try_styles = true, .run = run_normalize};
    if (variant != NORMALIZE_SMALL) {
        race.unit = UNIT_GIGABYTES;
        race.work = (double)(count * sizeof(float) * ARRAYS);
    }
    job task;
    call work;
    race.expected = plan_normalize(place, count, &task, &work);
    race.tolerance = DIVISION_ERROR;
    contest_describe(&race, "%zu floats", count);
    run_race(&race, place, &task, &work, false);
}

/* ---- The same, from host arrays to a host array. The baselines keep their buffers between repeats. ---- */

typedef struct {
    const entry *first_entry;
    const float *expected;
    float *results; /* an array for each entry */
} host_arrays;

static float *result_of(const entry *self) {
    const host_arrays *arrays = self->shared;
    return arrays->results + (size_t)(self - arrays->first_entry) * count_of(self);
}

static ambi_status normalize_host_arrays(const entry *self, ambi_queue *queue) {
    const job_buffer *given = self->job->buffers;
    const float *I = given[IMAGE].contents, *a = given[DARK].contents, *W = given[WHITE].contents;
    return AMBI_EVALUATE(queue, NORMALIZE, count_of(self), AMBI_OPERAND("v", result_of(self)), AMBI_NAMED(I),
                         AMBI_NAMED(a), AMBI_NAMED(W), AMBI_NAMED(EPS));
}

static void run_from_host(entry *self, size_t repeats) {
    runner *user = self->runner;
    const job_buffer *given = self->job->buffers;
    if (user->ops == &ambi_runner) {
        run_or_evaluate(self, repeats, normalize_host_arrays);
        return;
    }
    for (size_t repeat = 0; repeat < repeats; repeat++) {
        for (size_t i = IMAGE; i < ARRAYS; i++)
            user->ops->write(user, self->buffers[i], given[i].contents, given[i].size);
        if (self->calls) user->ops->launch(user, self->calls);
        user->ops->read(user, self->buffers[RESULT], result_of(self), given[RESULT].size);
    }
}

static void check_host_result(entry *self, void *on_device) {
    (void)on_device;
    const host_arrays *arrays = self->shared;
    verify_floats(self->runner, result_of(self), arrays->expected, count_of(self), DIVISION_ERROR);
}

void case_normalize_from_host(session *place, size_t variant) {
    (void)variant;
    enum { ENTRIES = 4 };
    size_t count = session_choose(place, 64 * KiB, 4 * MiB, 16 * MiB), size = ENTRIES * count * sizeof(float);
    job task;
    call work;
    contest race = {
        .unit = UNIT_MILLISECONDS, .work = 1, .try_styles = true, .run = run_from_host, .check = check_host_result};
    host_arrays arrays = {race.entries, plan_normalize(place, count, &task, &work), NULL};
    arrays.results = memset(arena_allocate(&place->arena, size), POISON, size);
    race.shared = &arrays;
    contest_describe(&race, "%zu floats", count);
    run_race(&race, place, &task, &work, true);
}

/* ---- A reduction ---- */

static ambi_status sum_squares(const entry *self, ambi_queue *queue) {
    return AMBI_EVALUATE(queue, "d = sum((a - b) * (a - b))", count_of(self), floats(self, "d", 0),
                         floats(self, "a", 1), floats(self, "b", 2));
}

static void run_sum(entry *self, size_t repeats) {
    run_or_evaluate(self, repeats, sum_squares);
}

void case_expression_sum(session *place, size_t variant) {
    (void)variant;
    enum { SPAN = 16 * GROUP };
    size_t count = session_choose(place, 64 * KiB, 16 * MiB, 64 * MiB), size = count * sizeof(float);
    size_t groups = count / VECTOR / SPAN;
    /* Up to 2^24, zeros and ones add up exactly in any order. ViennaCL's on a CPU puts other numbers off by 1%. */
    float *a = random_floats(&place->arena, count), *b = random_floats(&place->arena, count);
    size_t differences = 0;
    for (size_t i = 0; i < count; i++) {
        a[i] = a[i] > 0 ? 1 : 0;
        b[i] = b[i] > 0 ? 1 : 0;
        differences += a[i] != b[i];
    }
    float expected = (float)differences;

    call by_hand[] = {
        {"squared_distances", grouped_1d(groups * GROUP, GROUP),
         .args = {buffer_at(3), buffer_at(1), buffer_at(2), uint_arg(SPAN)}},
        {"add_up", grouped_1d(GROUP, GROUP), .args = {buffer_at(0), buffer_at(3), uint_arg(groups)}},
    };
    call in_viennacl = {"squared_distance", ambi_range_1d(count), .args = {buffer_at(0), buffer_at(1), buffer_at(2)}};
    job task = {PROGRAM_EXPRESSIONS,
                {{sizeof(float), NULL}, {size, a}, {size, b}, {groups * sizeof(float), NULL}},
                .calls = by_hand,
                .call_count = COUNT_OF(by_hand)};
    contest race = {
        .unit = UNIT_GIGABYTES, .work = 2 * (double)size, .run = run_sum, .expected = &expected, .tolerance = 1e-6};
    contest_describe(&race, "%zu floats", count);
    run_race(&race, place, &task, &in_viennacl, false);
}
