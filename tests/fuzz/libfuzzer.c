/* The engine of long runs. The first argument is the corpus folder, and the others are libFuzzer's. */
#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* libFuzzer's own limit is on the wall clock. This lets `ulimit -S -t` end a run after so much processor time. */
static void end_run(int number) {
    (void)number;
    raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    signal(SIGXCPU, end_run);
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
