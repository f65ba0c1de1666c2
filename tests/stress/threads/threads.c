/* `test-threads FOLDER`: sixteen threads take the tour on one context, with one pool, module and set of kernels. Half
 * of them share their queues too. They do so twice: plainly, and then with a trace and a cold disk cache in FOLDER. */
#include "tests/support/tour/tour.h"

#include <ftw.h>
#include <jansson.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { THREADS = 16, VALUES = 64, SIZE = VALUES * sizeof(uint32_t), ROUNDS = 10 };

/* Enough for a shared queue to be marked, and swept, several times. */
enum { LAUNCHES_PER_ROUND = 30 };

/* Two of them on the shared queue. Each holds 32 MiB several times over. */
enum { BACKGROUND_THREADS = 3 };

static scene host;
static ambi_kernel *add;
static ambi_buffer *total; /* that the host's graph adds to */
static _Atomic(ambi_event *) baton;
static pthread_barrier_t start;

/* Blocks go back to the pool with work still queued on them, for another thread to take at once. */
static void pass_blocks_around(const scene *self, uint32_t seed) {
    ambi_buffer *block;
    uint32_t values[VALUES];
    REQUIRE_OK(ambi_buffer_create(self->context, AMBI_MEMORY_DEVICE, SIZE, &block));
    REQUIRE_OK(ambi_fill(self->queue, block, 0, &seed, sizeof seed, SIZE));
    for (int i = 0; i < LAUNCHES_PER_ROUND; i++)
        REQUIRE_OK(AMBI_LAUNCH(self->queue, add, ambi_range_1d(VALUES), block, seed));
    REQUIRE_OK(ambi_read(self->queue, block, 0, values, SIZE));
    scene_check(values, VALUES, seed * (LAUNCHES_PER_ROUND + 1), 0);
    REQUIRE_OK(AMBI_LAUNCH(self->queue, add, ambi_range_1d(VALUES), block, 1u));
    REQUIRE_OK(ambi_buffer_release(block));
}

static void pass_events_around(const scene *self) {
    ambi_event *event;
    bool done;
    REQUIRE_OK(ambi_event_record(self->queue, &event));
    event = atomic_exchange(&baton, event);
    if (!event) return;
    REQUIRE_OK(ambi_queue_wait_event(self->timing_queue, event));
    REQUIRE_OK(ambi_event_query(event, &done));
    REQUIRE_OK(ambi_event_release(event));
}

static void replay_the_hosts_graph(void) {
    ambi_arg one = AMBI_ARG(1u);
    REQUIRE_OK(ambi_graph_set_arg(host.graph, 0, 1, &one));
    REQUIRE_OK(ambi_graph_launch(host.queue, host.graph));
}

static ambi_status visit_the_other_threads(scene *self) {
    static atomic_uint seeds;
    for (int round = 0; round < ROUNDS; round++) {
        pass_blocks_around(self, ++seeds);
        pass_events_around(self);
        replay_the_hosts_graph();
    }
    return AMBI_OK;
}

static void visit(tour_stop stop, size_t thread) {
    scene self;
    REQUIRE_OK(scene_join(&self, &host, thread % 2 == 0));
    if (stop.visit(&self) != AMBI_OK) give_up("thread %zu, %s: %s", thread, stop.name, ambi_error_message());
    scene_close(&self);
}

/* Four threads start at each of four places and go half-way round, so that a stop meets both itself and others. */
static void *take_the_tour(void *argument) {
    size_t thread = *(const size_t *)argument, first = thread / 4 * tour_length / 4;
    pthread_barrier_wait(&start);
    visit((tour_stop){"the other threads", visit_the_other_threads}, thread);
    if (thread < BACKGROUND_THREADS) visit((tour_stop){"background transfers", visit_background_transfers}, thread);
    for (size_t i = 0; i < (tour_length + 1) / 2; i++) visit(tour[(first + i) % tour_length], thread);
    return NULL;
}

static void open_host(void) {
    ambi_kernel *reverse;
    REQUIRE_OK(scene_open(&host));
    REQUIRE_OK(scene_kernel(&host, "add", &add));
    REQUIRE_OK(scene_kernel(&host, "reverse", &reverse));
    REQUIRE_OK(scene_ramp_buffer(&host, AMBI_MEMORY_DEVICE, VALUES, &total));
    REQUIRE_OK(ambi_graph_begin(host.queue));
    for (uint32_t amount = 1; amount <= 2; amount++)
        REQUIRE_OK(AMBI_LAUNCH(host.queue, add, ambi_range_1d(VALUES), total, amount));
    REQUIRE_OK(ambi_graph_end(host.queue, NULL, &host.graph));
}

static void run_threads(void) {
    pthread_t threads[THREADS];
    size_t numbers[THREADS];
    open_host();
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        REQUIRE_THAT(pthread_create(&threads[i], NULL, take_the_tour, &numbers[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);

    REQUIRE_OK(scene_check_buffer(&host, total, 0, VALUES, THREADS * ROUNDS * 3, 1));
    REQUIRE_OK(ambi_event_release(atomic_exchange(&baton, NULL)));
    ambi_memory_stats stats = {.size = sizeof stats};
    REQUIRE_OK(ambi_memory_trim(host.context));
    REQUIRE_OK(ambi_memory_get_stats(host.context, &stats));
    REQUIRE_THAT(stats.live_bytes == SIZE);
    scene_close(&host);
}

static size_t count_events(const char *path, const char *category) {
    json_error_t error;
    json_t *events = json_load_file(path, 0, &error);
    if (!events) give_up("%s, line %d: %s", path, error.line, error.text);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *own = json_string_value(json_object_get(json_array_get(events, i), "cat"));
        count += own && strcmp(own, category) == 0;
    }
    json_decref(events);
    return count;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv) {
    if (argc != 2) give_up("usage: test-threads FOLDER");
    pthread_barrier_init(&start, NULL, THREADS);
    run_threads();

    char trace[PATH_MAX];
    snprintf(trace, sizeof trace, "%s/trace.json", argv[1]);
    nftw(argv[1], remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    REQUIRE_THAT(mkdir(argv[1], S_IRWXU) == 0);
    setenv("AMBI_TRACE", trace, 1);
    setenv("AMBI_CACHE", "on", 1);
    setenv("AMBI_CACHE_DIR", argv[1], 1);
    run_threads();
    REQUIRE_THAT(count_events(trace, "kernel") > (size_t)THREADS * ROUNDS * LAUNCHES_PER_ROUND);
    return 0;
}
