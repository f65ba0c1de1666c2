/* The engine of long runs. The first argument is the corpus folder, and the others are libFuzzer's. */
#include "tests/stress/fuzz/fuzz.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* libFuzzer's own limit is on the wall clock, and `ulimit -t` comes early on a busy machine. */
static void limit_processor_time(const char *seconds) {
    timer_t timer;
    struct sigevent graceful_exit = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    struct itimerspec limit = {.it_value.tv_sec = strtol(seconds, NULL, 10)};
    REQUIRE_THAT(timer_create(CLOCK_PROCESS_CPUTIME_ID, &graceful_exit, &timer) == 0 &&
                     timer_settime(timer, 0, &limit, NULL) == 0,
                 "cannot end the run after %s seconds", seconds);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    const char *seconds = getenv("FUZZ_SECONDS");
    if (seconds) limit_processor_time(seconds);
    struct stat first;
    bool has_corpus = *count > 1 && stat((*words)[1], &first) == 0 && S_ISDIR(first.st_mode);
    size_t seed_count;
    const fuzz_input *seeds = fuzz_load_seeds(&seed_count);
    for (size_t i = 0; has_corpus && i < seed_count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/seed-%zu", (*words)[1], i);
        fuzz_save(path, seeds[i].bytes, seeds[i].size);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_try(bytes, size);
    return 0;
}

/* Changes that know nothing of the format seldom get far. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    uint64_t random = seed;
    if (fuzz_random(&random) % 3 == 0) return LLVMFuzzerMutate(bytes, size, capacity);
    return fuzz_mutate((char *)bytes, size, capacity, &random);
}
