/* A session on runners with no device: buffers are host memory, and a launch does what the test says. */
#ifndef AMBI_TESTS_TOOLS_BENCH_FAKE_RUNNER_H
#define AMBI_TESTS_TOOLS_BENCH_FAKE_RUNNER_H

#include "bench/harness/session.h"

typedef struct {
    runner base;
    void (*on_launch)(runner *base, const call *work); /* NULL: nothing happens */
    size_t bytes_lost;                                 /* from the end of each transfer */
    int live_buffers;
} fake_runner;

typedef struct {
    session place;
    table output;
    fake_runner ambi;
    fake_runner native;
} fake_session;

/* A quick session whose table is thrown away; its rows are kept. */
void fake_session_open(fake_session *self, const char *case_name);
void fake_session_close(fake_session *self);

#endif
