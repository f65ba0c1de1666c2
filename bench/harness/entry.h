/* A job says what buffers and calls a case needs. An entry is that job, set up on one runner. */
#ifndef AMBI_BENCH_ENTRY_H
#define AMBI_BENCH_ENTRY_H

#include "bench/harness/host.h"
#include "bench/runners/runner.h"

enum { MAX_BUFFERS = 64, MAX_ROUNDS = 301, POISON = 0xff /* as floats, NaN */ };

typedef struct {
    size_t size;
    const void *contents; /* NULL: poison */
} job_buffer;

typedef struct {
    program_id program;
    job_buffer buffers[MAX_BUFFERS]; /* the result ends up in the first */
    const call *calls;
    size_t call_count;
    bool as_graph; /* replayed where the runner has graphs */

    /* For such a graph; see `recording`. */
    size_t opening_count; /* of the first calls, which stay out of it and are launched before it */
    size_t steps;         /* 0 is taken for 1 */
    size_t condition;     /* a buffer's index, if not 0 */
    bool is_unfused;
} job;

/* In a job's calls, its `index`th buffer. One that the job does not have is a null pointer. */
static inline ambi_arg buffer_at(size_t index) {
    ambi_arg arg = ambi_arg_buffer(NULL);
    arg.size = index;
    return arg;
}

static inline size_t index_of(ambi_arg buffer) {
    return buffer.size;
}

static inline ambi_arg no_buffer(void) {
    return buffer_at(MAX_BUFFERS - 1);
}

/* For a job that is made piece by piece. Returns the buffer as an argument for its calls. */
ambi_arg job_add_buffer(job *self, size_t size, const void *contents);
void job_add_calls(job *self, arena *memory, const call *calls, size_t count);

static inline ambi_arg uint_arg(size_t value) {
    return ambi_arg_int(value, sizeof(uint32_t));
}

static inline ambi_range grouped_1d(size_t items, size_t group) {
    return ambi_range_grouped(ambi_range_1d(items), group, 1, 1);
}

typedef struct {
    runner *runner;
    const job *job;
    const char *baseline_name; /* NULL for what is being judged */
    size_t producer;
    size_t league; /* an entry is compared only with the baselines of its own */
    runner_style style;
    void *shared; /* the case's own */

    void *buffers[MAX_BUFFERS];
    call *calls;
    void *graph;

    size_t runs; /* since the result buffer was reset */
    double samples[MAX_ROUNDS];
    char error[RUNNER_ERROR_SIZE];
} entry;

/* `scratch` is host memory the size of the job's largest buffer without contents, and of its result. */
void entry_prepare(entry *self, void *scratch);
void entry_reset_result(entry *self, void *scratch);
void entry_read_result(entry *self, void *scratch);
void entry_read_buffer(entry *self, ambi_arg buffer, void *destination); /* `buffer` is as in the job's calls */
void entry_dispose(entry *self);

void entry_queue_calls(entry *self);
/* Queues the job's calls `repeats` times, and waits for the last. */
void entry_run_calls(entry *self, size_t repeats);

void entry_set_arg(entry *self, size_t call_index, size_t index, ambi_arg arg);

/* Takes over the runner's error, since other entries share the runner. Returns whether the entry is still sound. */
bool entry_is_sound(entry *self);

#endif
