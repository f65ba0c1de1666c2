/* What Ambi's pool holds on to. These have no baseline, and each opens a context of its own to start from nothing. */
#include "bench/cases/cases.h"

#include "bench/harness/verify.h"
#include "bench/runners/ambi.h"

#include <math.h>
#include <stdlib.h>

#define CHECK(status) ambi_runner_check(user, status)

/* Whole words, equally likely in each power of two. */
static size_t random_size(arena *memory, size_t least, size_t most) {
    double fraction = (double)(random_bits(memory) >> 11) * 0x1p-53;
    return (size_t)((double)least * pow((double)most / (double)least, fraction)) / 4 * 4;
}

static void report_and_close(session *place, runner *user, const char *size, double value, const char *unit) {
    result_row row = result_without_baseline(size, runner_failed(user) ? NAN : value, unit);
    row.verified = !runner_failed(user);
    row.error = row.verified ? NULL : user->error;
    session_report(place, 0, row);
    runner_close(user);
}

/* ---- Growth of the process over a long run, after the first tenth of it ---- */

static double measure_resident(runner *user) {
    double bytes = resident_bytes();
    if (bytes < 0) runner_fail(user, "the system does not tell how much memory the process has");
    return bytes;
}

/* Each step replaces one of the live buffers with one of another size, and launches a kernel on it. */
static double resident_growth(runner *user, arena *memory, size_t steps) {
    enum { LIVE = 64, STEPS_BETWEEN_WAITS = 1000 };
    void *live[LIVE] = {0}, *total = user->ops->allocate(user, sizeof(uint32_t));
    uint32_t count = 0;
    user->ops->write(user, total, &count, sizeof count);
    call touch = {"touch_pages", ambi_range_1d(1), {[1] = ambi_arg_buffer(total)}, .arg_count = 2};
    user->ops->bind(user, runner_module(user, PROGRAM_OVERHEADS, 0), &touch);

    double settled = 0;
    for (size_t step = 1; step <= steps && !runner_failed(user); step++) {
        void **slot = &live[random_bits(memory) % LIVE];
        user->ops->release(user, *slot);
        *slot = user->ops->allocate(user, random_size(memory, 16, 1 * MiB));
        touch.args[0] = ambi_arg_buffer(*slot);
        if (*slot) user->ops->launch(user, &touch);
        if (step % STEPS_BETWEEN_WAITS == 0) user->ops->finish(user);
        if (step == steps / 10) settled = measure_resident(user);
    }
    double growth = measure_resident(user) - settled;

    user->ops->read(user, total, &count, sizeof count);
    verify_words(user, &count, &(uint32_t){(uint32_t)steps}, 1);
    for (size_t i = 0; i < LIVE; i++) user->ops->release(user, live[i]);
    user->ops->release(user, total);
    user->ops->unbind(user, &touch);
    return growth;
}

void case_resident_memory(session *place, size_t variant) {
    (void)variant;
    size_t steps = session_choose(place, 2000, 1000000, 1000000);
    runner *user = runner_open(&ambi_runner, place->device);
    double growth = runner_failed(user) ? 0 : resident_growth(user, &place->arena, steps);
    char size[64];
    snprintf(size, sizeof size, "%zu launches", steps);
    report_and_close(place, user, size, growth / (double)MiB, "MiB");
}

/* ---- The most that the pool took from the driver, over the most that was live ---- */

/* Both ends of a buffer get its serial number, and are copied to a log before its release. The host never waits. */
typedef struct {
    ambi_buffer *buffer;
    size_t size;
    uint32_t serial;
} tagged_buffer;

static void create_tagged(runner *user, tagged_buffer *tagged) {
    ambi_queue *queue = ambi_of(user)->queue;
    tagged->buffer = user->ops->allocate(user, tagged->size);
    CHECK(ambi_fill(queue, tagged->buffer, 0, &tagged->serial, 4, 4));
    CHECK(ambi_fill(queue, tagged->buffer, tagged->size - 4, &tagged->serial, 4, 4));
}

static void release_tagged(runner *user, const tagged_buffer *tagged, ambi_buffer *log) {
    if (!tagged->buffer) return;
    ambi_queue *queue = ambi_of(user)->queue;
    CHECK(ambi_copy(queue, log, (size_t)tagged->serial * 8, tagged->buffer, 0, 4));
    CHECK(ambi_copy(queue, log, (size_t)tagged->serial * 8 + 4, tagged->buffer, tagged->size - 4, 4));
    user->ops->release(user, tagged->buffer);
}

enum { POOL_LIVE = 256 };

static double pool_peak_ratio(runner *user, arena *memory, size_t steps, size_t largest) {
    tagged_buffer live[POOL_LIVE] = {0};
    size_t log_size = steps * 2 * sizeof(uint32_t);
    ambi_buffer *log = user->ops->allocate(user, log_size);
    for (uint32_t serial = 0; serial < steps && !runner_failed(user); serial++) {
        tagged_buffer *slot = &live[random_bits(memory) % POOL_LIVE];
        release_tagged(user, slot, log);
        *slot = (tagged_buffer){.size = random_size(memory, 256, largest), .serial = serial};
        create_tagged(user, slot);
    }
    for (size_t i = 0; i < POOL_LIVE; i++) release_tagged(user, &live[i], log);

    uint32_t *found = arena_allocate(memory, log_size), *expected = arena_allocate(memory, log_size);
    for (uint32_t i = 0; i < 2 * steps; i++) expected[i] = i / 2;
    user->ops->read(user, log, found, log_size);
    if (!runner_failed(user)) verify_words(user, found, expected, 2 * steps);
    user->ops->release(user, log);

    ambi_memory_stats stats = {.size = sizeof stats};
    CHECK(ambi_memory_get_stats(ambi_of(user)->context, &stats));
    return (double)stats.peak_reserved_bytes / (double)stats.peak_live_bytes;
}

void case_pool_peak(session *place, size_t variant) {
    (void)variant;
    size_t steps = session_choose(place, 500, 20000, 20000);
    size_t largest = session_choose(place, 1 * MiB, 16 * MiB, 64 * MiB);
    if (!session_has_room(place, largest, POOL_LIVE / 4 * largest)) return;
    runner *user = runner_open(&ambi_runner, place->device);
    double ratio = runner_failed(user) ? 0 : pool_peak_ratio(user, &place->arena, steps, largest);
    char size[64];
    snprintf(size, sizeof size, "up to %zu MiB", largest / MiB);
    report_and_close(place, user, size, ratio, "ratio");
}
