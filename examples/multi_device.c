/* Finds the primes below a limit on every device at once, of either backend, each taking a share in proportion to its
 * measured speed. Usage: example-multi-device [LIMIT] */
#include "common.h"
#include "multi_device.spv.h"

/* The same for the sample as for the job, since some drivers compile again for each size of group. */
enum { GROUP = 128 };

typedef struct {
    session on;
    ambi_kernel *kernel;
    thread_handle thread;
    uint8_t *is_prime;     /* of the whole job: item i is the number 2i + 3 */
    uint32_t first, count; /* this device's items */
    double speed, time;
} worker;

static thread_result work(void *argument) {
    worker *w = argument;
    if (w->count == 0) return 0;
    double start = seconds();
    ambi_buffer *out = session_buffer(&w->on, w->count);
    size_t padded = ((size_t)w->count + GROUP - 1) / GROUP * GROUP;
    ambi_range range = ambi_range_grouped(ambi_range_1d(padded), GROUP, 1, 1);
    check(AMBI_LAUNCH(w->on.queue, w->kernel, range, out, w->first, w->count));
    check(ambi_read(w->on.queue, out, 0, w->is_prime + w->first, w->count));
    ambi_buffer_release(out);
    w->time = seconds() - start;
    return 0;
}

static worker hire(const ambi_device_info *device, uint8_t *is_prime, uint32_t items) {
    worker w = {.on = session_open(device->id, multi_device_spv, multi_device_spv_size), .is_prime = is_prime};
    w.kernel = session_kernel(&w.on, "find_primes");

    /* A sample from the middle, twice, since some drivers compile at the first launch. */
    w.first = items / 2;
    w.count = items / 32 + 1;
    work(&w);
    work(&w);
    w.speed = w.count / w.time;
    return w;
}

static void share_out(worker *workers, uint32_t count, uint32_t items) {
    double total_speed = 0;
    for (uint32_t i = 0; i < count; i++) total_speed += workers[i].speed;
    for (uint32_t i = 0, first = 0; i < count; first += workers[i++].count) {
        workers[i].first = first;
        workers[i].count = i + 1 < count ? (uint32_t)(items * (workers[i].speed / total_speed)) : items - first;
        workers[i].time = 0;
    }
}

/* With the sieve of Eratosthenes. */
static bool verify(const uint8_t *is_prime, uint32_t items) {
    bool *is_composite = allocate(items, sizeof *is_composite), is_right = true;
    uint32_t primes = 1; /* the even one */
    for (uint64_t i = 0; i < items; i++) {
        is_right &= is_prime[i] == !is_composite[i];
        primes += is_prime[i];
        uint64_t n = 2 * i + 3;
        for (uint64_t j = (n * n - 3) / 2; !is_composite[i] && j < items; j += n) is_composite[j] = true;
    }
    printf("%u primes: %s\n", primes, is_right ? "verified" : "WRONG RESULT");
    free(is_composite);
    return is_right;
}

int main(int argc, char **argv) {
    uint32_t limit = argc > 1 ? parse_number("the limit", argv[1], 100, 2000000000) : 20000000;
    uint32_t items = limit / 2 - 1, device_count = 0, count = 0;
    uint8_t *is_prime = allocate(items, 1);

    check(ambi_device_count(AMBI_BACKEND_DEFAULT, &device_count));
    worker *workers = allocate(device_count, sizeof *workers);
    for (uint32_t i = 0; i < device_count; i++) {
        const ambi_device_info *device = NULL;
        check(ambi_device_get_info(AMBI_BACKEND_DEFAULT, i, &device));
        if (!device->same_as) workers[count++] = hire(device, is_prime, items); /* each GPU once */
    }
    share_out(workers, count, items);
    memset(is_prime, 0, items); /* so that the samples cannot hide a fault */

    /* A thread each, because some drivers do not return from a launch until it is done. */
    for (uint32_t i = 0; i < count; i++)
        if (!thread_start(&workers[i].thread, work, &workers[i])) {
            fputs("cannot start a thread\n", stderr);
            exit(1);
        }
    for (worker *w = workers; w < workers + count; w++) {
        thread_join(w->thread);
        printf("%-13s %5.1f%% in %7.1f ms  %s\n", w->on.device->id, 100.0 * w->count / items, 1e3 * w->time,
               w->on.device->name);
        ambi_kernel_release(w->kernel);
        session_close(&w->on);
    }

    bool is_right = verify(is_prime, items);
    free(workers);
    free(is_prime);
    return is_right ? 0 : 1;
}
