/* What threads may and may not share. */
#include "rig.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREAD_COUNT = 16, ROUNDS = 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t each_round;

typedef struct {
    void (*step)(void *handle);
    void *handle;
    bool takes_lock;
} contest;

static void *repeat_step(void *argument) {
    const contest *rules = argument;
    for (int i = 0; i < ROUNDS; i++) {
        pthread_barrier_wait(&each_round);
        if (rules->takes_lock) pthread_mutex_lock(&lock);
        rules->step(rules->handle);
        if (rules->takes_lock) pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void compete(contest rules) {
    pthread_t rival;
    pthread_barrier_init(&each_round, NULL, 2);
    CHECK(pthread_create(&rival, NULL, repeat_step, &rules) == 0);
    repeat_step(&rules);
    pthread_join(rival, NULL);
}

static void append_barrier(void *list) {
    barrier(list);
}

TWINS(threads, two_on_one_list, DEFAULTS, "threads: another thread * the same command list") {
    compete((contest){append_barrier, rig.list, !wrong});
    finish(rig.list);
}

static void create_an_event(void *pool) {
    static atomic_uint next_index;
    ze_event_handle_t event;
    OK(zeEventCreate(pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = next_index++}, &event));
    OK(zeEventDestroy(event));
}

TWINS(threads, two_on_one_event_pool, DEFAULTS, "threads: another thread * the same event pool") {
    compete((contest){create_an_event, make_event_pool(0, 2 * ROUNDS), !wrong});
}

static void set_value(void *kernel) {
    set_int(kernel, 1, 8);
}

TWINS(threads, two_on_one_kernel, DEFAULTS, "threads: another thread * the same kernel") {
    compete((contest){set_value, make_kernel("store"), !wrong});
}

static void *set_value_in_thread(void *kernel) {
    set_value(kernel);
    return NULL;
}

/* No two calls overlap here, but the lock would not have covered both the setting and the append. */
TWINS(threads, argument_replaced_before_the_launch, DEFAULTS, "threads: another thread replaced argument 1") {
    int *out = device_memory(4);
    ze_kernel_handle_t kernel = make_kernel("store");
    set_pointer(kernel, 0, out);
    set_int(kernel, 1, 7);
    if (!wrong) launch(rig.list, kernel, 1);
    pthread_t rival;
    CHECK(pthread_create(&rival, NULL, set_value_in_thread, kernel) == 0);
    pthread_join(rival, NULL);
    if (wrong) launch(rig.list, kernel, 1);
    CHECK(read_int(out) == 7);
}

static void *signal_soon(void *event) {
    usleep(20000);
    OK(zeEventHostSignal(event));
    return NULL;
}

static void wait_for_another_thread(bool wrong) {
    (void)wrong;
    int *memory = device_memory(4);
    ze_event_handle_t gate = make_event();
    pthread_t signaller;
    CHECK(pthread_create(&signaller, NULL, signal_soon, gate) == 0);
    OK(zeCommandListAppendWaitOnEvents(rig.list, 1, &gate));
    fill(rig.list, memory, 7, 4, NULL);
    CHECK(read_int(memory) == 7);
    OK(zeEventQueryStatus(gate));
    pthread_join(signaller, NULL);
}

Test(threads, the_host_signals_while_a_list_waits) {
    expect_pass(wait_for_another_thread, DEFAULTS);
    expect_pass(wait_for_another_thread, INTEGRATED);
}

typedef struct {
    pthread_t thread;
    ze_kernel_handle_t kernel; /* shared, under the lock */
    ze_command_list_handle_t list;
    ze_event_handle_t done;
    int *counter;
} worker;

static void *count_up(void *argument) {
    const worker *self = argument;
    *self->counter = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        set_pointer(self->kernel, 0, self->counter);
        launch(self->list, self->kernel, 1);
        pthread_mutex_unlock(&lock);
        OK(zeCommandListAppendBarrier(self->list, self->done, 0, NULL));
        OK(zeEventHostSynchronize(self->done, FOREVER));
        OK(zeEventHostReset(self->done));
        CHECK(*self->counter == round);
    }
    return NULL;
}

SCENARIO(threads, sixteen_share_a_kernel, DEFAULTS) {
    ze_kernel_handle_t kernel = make_kernel("increment");
    worker workers[THREAD_COUNT];
    for (worker *next = workers; next < workers + THREAD_COUNT; next++) {
        *next = (worker){
            .kernel = kernel, .list = make_immediate_list(0), .done = make_event(), .counter = shared_memory(4)};
        CHECK(pthread_create(&next->thread, NULL, count_up, next) == 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) pthread_join(workers[i].thread, NULL);
    CHECK(rig.simulator->counts().launches == (uint64_t)THREAD_COUNT * ROUNDS);
}
