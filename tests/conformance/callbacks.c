/* Functions that are called when an event is done. */
#include "tests/support/fixture.h"

#include <semaphore.h>
#include <stdatomic.h>

DEVICE_SUITE(callbacks);

static sem_t called, may_return;

static void call_when_done(ambi_queue *awaited, ambi_event_callback *callback, void *data) {
    ambi_event *event;
    OK(ambi_event_record(awaited, &event));
    OK(ambi_event_on_done(event, callback, data));
    OK(ambi_event_release(event));
}

static void await_call(void) {
    while (sem_wait(&called) != 0) continue;
}

typedef struct {
    uint32_t arrived, seen;
    int turn;
} report;

static void note_turn(ambi_status status, void *data) {
    static int turns;
    report *self = data;
    self->seen = status == AMBI_OK ? self->arrived : 0;
    self->turn = turns++;
    sem_post(&called);
}

static void hold_thread(ambi_status status, void *data) {
    (void)status, (void)data;
    while (sem_wait(&may_return) != 0) continue;
}

Test(callbacks, they_see_the_results_and_come_in_the_order_of_the_events) {
    enum { EVENTS = 8 };
    sem_init(&called, 0, 0);
    sem_init(&may_return, 0, 0);
    ambi_buffer *word = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t));
    report *reports = scratch(EVENTS * sizeof *reports);
    ambi_event *events[EVENTS];
    call_when_done(queue, hold_thread, NULL);
    keep_busy(queue);
    for (uint32_t i = 0; i < EVENTS; i++) {
        OK(ambi_read_async(queue, filled(word, i + 1), 0, &reports[i].arrived, sizeof(uint32_t)));
        OK(ambi_event_record(queue, &events[i]));
    }
    for (uint32_t i = 0; i < EVENTS; i++)
        OK(ambi_event_on_done(events[i * 3 % EVENTS], note_turn, &reports[i * 3 % EVENTS]));
    INVALID(ambi_event_on_done(events[0], NULL, NULL), "`callback` is NULL");
    sem_post(&may_return);
    for (int i = 0; i < EVENTS; i++) await_call();
    for (int i = 0; i < EVENTS; i++) {
        cr_assert_eq(reports[i].seen, (uint32_t)i + 1);
        cr_assert_eq(reports[i].turn, i);
        OK(ambi_event_release(events[i]));
    }
}

Test(callbacks, one_that_blocks_holds_up_no_work_and_no_other_queue) {
    sem_init(&called, 0, 0);
    sem_init(&may_return, 0, 0);
    call_when_done(queue, hold_thread, NULL);
    expect_all(filled(new_buffer(AMBI_MEMORY_DEVICE, KIB), 3), 3);
    call_when_done(new_queue(0), note_turn, scratch(sizeof(report)));
    await_call();
    sem_post(&may_return);
}

typedef struct {
    ambi_kernel *kernel;
    ambi_buffer *word;
    uint32_t rounds, result;
} relay;

static void queue_next_round(ambi_status status, void *data) {
    relay *self = data;
    ambi_event *event = NULL;
    if (status == AMBI_OK) status = ambi_read(queue, self->word, 0, &self->result, sizeof self->result);
    if (status == AMBI_OK && self->rounds-- > 0)
        status = AMBI_LAUNCH(queue, self->kernel, ambi_range_1d(1), self->word, 1);
    if (status == AMBI_OK && self->rounds != UINT32_MAX) status = ambi_event_record(queue, &event);
    if (status != AMBI_OK || !event || ambi_event_on_done(event, queue_next_round, self) != AMBI_OK) sem_post(&called);
    ambi_event_release(event);
}

Test(callbacks, one_may_wait_queue_work_and_ask_for_another) {
    sem_init(&called, 0, 0);
    relay self = {test_kernel("mix_in"), filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t)), 0), .rounds = 3};
    call_when_done(queue, queue_next_round, &self);
    await_call();
    cr_assert_eq(self.result, (31 + 1) * 31 + 1);
}

static atomic_int calls;

static void count_call(ambi_status status, void *data) {
    (void)data;
    calls += status == AMBI_OK;
}

static void release_queue(ambi_status status, void *data) {
    hold_thread(status, NULL);
    ambi_queue_release(data);
    sem_post(&called);
}

/* The queue is the context's last handle. */
static ambi_queue *queue_of_new_context(void) {
    ambi_context *own;
    ambi_queue *created;
    OK(ambi_context_create(NULL, &own));
    OK(ambi_queue_create(own, NULL, &created));
    OK(ambi_context_release(own));
    return created;
}

Test(callbacks, all_have_run_when_a_context_has_ended_even_if_one_of_them_ended_it) {
    sem_init(&called, 0, 0);
    sem_init(&may_return, 0, 0);
    ambi_queue *last = queue_of_new_context();
    for (int i = 0; i < 50; i++) call_when_done(last, count_call, NULL);
    OK(ambi_queue_release(last));
    cr_assert_eq(calls, 50);

    last = queue_of_new_context();
    call_when_done(last, release_queue, last);
    for (int i = 0; i < 50; i++) call_when_done(last, count_call, NULL);
    sem_post(&may_return);
    await_call();
    cr_assert_eq(calls, 100);
}
