/* ambi_evaluate() as a call: kinds of operands, graphs, threads, and the kernels that the context keeps. */
#include "tests/support/fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

DEVICE_SUITE(calls);

/* Most tests use this one text, and so share a kernel in the driver's cache. */
static const char text[] = "y = a * x + y";
enum { COUNT = 1000, TEXTS_KEPT = 128 };

static ambi_operand words(const char *name, ambi_buffer *buffer) {
    return ambi_operand_buffer(name, AMBI_TYPE_UINT32, buffer);
}

static ambi_status axpy(ambi_queue *on, ambi_buffer *y, uint32_t a, ambi_buffer *x) {
    return AMBI_EVALUATE(on, text, COUNT, words("y", y), AMBI_NAMED(a), words("x", x));
}

static ambi_buffer *all(uint32_t value) {
    return filled(new_buffer(AMBI_MEMORY_DEVICE, COUNT * sizeof value), value);
}

Test(calls, mix_host_arrays_buffers_and_scalars) {
    uint32_t y[COUNT + 1], a = 3;
    const uint32_t *x = noise(sizeof y, 1);
    for (uint32_t i = 0; i <= COUNT; i++) y[i] = i;
    OK(AMBI_EVALUATE(queue, text, COUNT, AMBI_NAMED(y), AMBI_NAMED(a), AMBI_NAMED(x)));
    OK(AMBI_EVALUATE(queue, text, COUNT, AMBI_NAMED(y), AMBI_NAMED(a), words("x", all(5)), words("unused", NULL)));
    for (uint32_t i = 0; i < COUNT; i++) cr_assert_eq(y[i], 3 * x[i] + i + 15);
    cr_assert_eq(y[COUNT], COUNT);
    OK(AMBI_EVALUATE(queue, text, 0, AMBI_OPERAND("y", (uint32_t *)NULL), AMBI_NAMED(a), AMBI_NAMED(x)));
}

Test(calls, take_an_output_that_is_an_input_and_views_that_only_touch) {
    ambi_buffer *same = all(2);
    OK(axpy(queue, same, 10, same));
    expect_all(same, 22);

    size_t size = COUNT * sizeof(uint32_t);
    ambi_buffer *whole = filled(new_buffer(AMBI_MEMORY_DEVICE, 2 * size + 4), 3);
    ambi_buffer *first = new_view(whole, 4, size), *second = new_view(whole, 4 + size, size);
    OK(axpy(queue, second, 10, first));
    expect_all(first, 3);
    expect_all(second, 33);
}

Test(calls, see_where_wrapped_memory_lies) {
    enum { WIDE = 1 << 18 };
    uint32_t *memory = scratch((2 * WIDE + 1) * sizeof *memory);
    for (uint32_t i = 0; i <= 2 * WIDE; i++) memory[i] = i;
    ambi_buffer *x, *y;
    OK(ambi_buffer_wrap(context, memory + 1, WIDE * sizeof *memory, &x));
    OK(ambi_buffer_wrap(context, memory + 1 + WIDE, WIDE * sizeof *memory, &y));
    OK(AMBI_EVALUATE(queue, text, WIDE, words("y", y), AMBI_OPERAND("a", 2u), words("x", x)));
    const uint32_t *result = download(y);
    for (uint32_t i = 0; i < WIDE; i++)
        if (result[i] != 3 * (i + 1) + WIDE) cr_assert_fail("element %u is %u", i, result[i]);
    if (device->type == AMBI_DEVICE_CPU)
        INVALID(AMBI_EVALUATE(queue, text, COUNT, AMBI_OPERAND("y", memory), AMBI_OPERAND("a", 2u), words("x", x)),
                "overlaps");
    ambi_buffer_release(x);
    ambi_buffer_release(y);
}

Test(calls, take_a_long_text_over_large_arrays) {
    enum { TERMS = 300, WIDE = 1 << 18 };
    char *sum = scratch(TERMS * sizeof " + x"), *end = stpcpy(sum, "y = x");
    for (int i = 1; i < TERMS; i++) end = stpcpy(end, " + x");
    ambi_buffer *x = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[WIDE])), 7);
    OK(AMBI_EVALUATE(queue, sum, WIDE, words("y", x), words("x", x)));
    expect_all(x, 7 * TERMS);
}

Test(calls, are_recorded_unless_they_have_host_arrays) {
    ambi_buffer *x = all(1), *y = all(0);
    uint32_t on_host[COUNT] = {0};
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(axpy(queue, y, 2, x));
    INVALID(AMBI_EVALUATE(queue, text, COUNT, words("y", y), AMBI_OPERAND("a", 1u), AMBI_OPERAND("x", on_host)),
            "an expression with a host array cannot be recorded");
    OK(axpy(queue, x, 10, y));
    OK(ambi_graph_end(queue, NULL, &graph));
    expect_all(y, 0);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(y, 44);
    expect_all(x, 461);
}

Test(calls, outlive_the_handle_of_their_context) {
    ambi_buffer *x = all(1), *y = all(0);
    OK(ambi_context_release(context));
    context = NULL;
    OK(axpy(queue, y, 2, x));
    expect_all(y, 2);
}

/* With no elements, each takes a place in the cache and builds nothing. */
static ambi_status parse_other_texts(ambi_queue *on, int first, int count) {
    ambi_status status = AMBI_OK;
    for (int i = first; i < first + count && status == AMBI_OK; i++) {
        char other[32];
        snprintf(other, sizeof other, "y = %d", i);
        status = AMBI_EVALUATE(on, other, 0, AMBI_OPERAND("y", (int *)NULL));
    }
    return status;
}

typedef struct {
    pthread_t thread;
    ambi_queue *queue;
    ambi_buffer *x, *y;
    ambi_status status;
} worker;

enum { ROUNDS = 50 };

static void *work(void *argument) {
    worker *self = argument;
    for (int round = 0; round < ROUNDS && self->status == AMBI_OK; round++) {
        self->status = axpy(self->queue, self->y, 2, self->x);
        if (self->status == AMBI_OK) self->status = parse_other_texts(self->queue, 10 * round, 10);
    }
    if (self->status == AMBI_OK) self->status = ambi_queue_finish(self->queue);
    return NULL;
}

Test(calls, come_from_many_threads_at_once) {
    worker workers[4];
    for (uint32_t i = 0; i < 4; i++) workers[i] = (worker){.queue = new_queue(0), .x = all(i), .y = all(0)};
    OK(ambi_queue_finish(queue));
    for (size_t i = 0; i < 4; i++) cr_assert_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (uint32_t i = 0; i < 4; i++) {
        pthread_join(workers[i].thread, NULL);
        cr_assert_eq(workers[i].status, AMBI_OK);
        expect_all(workers[i].y, 2 * ROUNDS * i);
    }
}

static FILE *log_file;

static void open_with_log(void) {
    log_file = tmpfile();
    cr_assert(log_file && dup2(fileno(log_file), STDERR_FILENO) >= 0);
    setenv("AMBI_LOG", "info", 1);
    fixture_open();
}

static size_t builds(void) {
    char *log = scratch(64 * KIB);
    rewind(log_file);
    cr_assert_gt(fread(log, 1, 64 * KIB, log_file), 0);
    size_t count = 0;
    for (const char *at = log; (at = strstr(at, "\"expression\" as")); at++) count++;
    return count;
}

Test(kept_kernels, are_those_used_last_and_depend_on_types, .init = open_with_log, .fini = fixture_close) {
    ambi_buffer *x = all(1), *y = all(0);
    for (int round = 0; round < 3; round++) {
        OK(axpy(queue, y, 1u << round, x));
        OK(parse_other_texts(queue, 1000 * round, TEXTS_KEPT - 1));
    }
    cr_assert_eq(builds(), 1);

    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(axpy(queue, y, 100, x));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(parse_other_texts(queue, 0, TEXTS_KEPT));
    OK(axpy(queue, y, 10, x));
    cr_assert_eq(builds(), 2);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(y, 117);

    OK(AMBI_EVALUATE(queue, text, COUNT, words("y", y), AMBI_OPERAND("a", 3.5f), words("x", x)));
    expect_all(y, 120);
}

/* In sugar.cpp. */
ambi_status axpy_in_cxx(ambi_queue *on, uint32_t *y, uint32_t a, const uint32_t *x, size_t count);

Test(calls, come_from_cxx) {
    uint32_t x[] = {1, 2, 3}, y[] = {10, 20, 30};
    OK(axpy_in_cxx(queue, y, 2, x, 3));
    expect_bytes(y, (uint32_t[]){12, 24, 36}, sizeof y);
}
