/* The engine of the test suite: the same inputs in every run, with any compiler. Given files, it tries those instead.
 */
#include "tests/stress/fuzz/fuzz.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_CHAIN = 8 };

static int evidence; /* a file with the input that is being tried, which outlasts only a failure */

static bool try_with_evidence(const char *bytes, size_t size) {
    REQUIRE_THAT(pwrite(evidence, bytes, size, 0) >= 0 && ftruncate(evidence, (off_t)size) == 0,
                 "cannot keep an input");
    return fuzz_try(bytes, size);
}

/* Each seed is changed again and again, until it is refused. */
static void run_chains(const fuzz_input *seeds, size_t seed_count) {
    static char input[FUZZ_CAPACITY];
    REQUIRE_THAT(seed_count > 0, "there are no seeds");
    for (size_t i = 0; i < seed_count; i++)
        REQUIRE_THAT(try_with_evidence(seeds[i].bytes, seeds[i].size), "seed %zu is refused", i);
    uint64_t random = 1;
    unsigned runs = 0, accepted = 0;
    for (size_t chain = 0; runs < fuzzed.quick_runs; chain++) {
        fuzz_input seed = seeds[chain % seed_count];
        size_t size = seed.size;
        memcpy(input, seed.bytes, size);
        for (unsigned link = 0; link < LONGEST_CHAIN; link++, accepted++) {
            size = fuzz_mutate(input, size, FUZZ_CAPACITY, &random);
            runs++;
            if (!try_with_evidence(input, size)) break;
        }
    }
    printf("%u of %u inputs were accepted\n", accepted, runs);
    REQUIRE_THAT(accepted > runs / 50 && runs - accepted > runs / 50, "one side went untested");
}

static void replay(const char *path) {
    fuzz_input saved = fuzz_load(path);
    printf("%s is %s\n", path, fuzz_try(saved.bytes, saved.size) ? "accepted" : "refused");
}

int main(int argc, char **argv) {
    size_t seed_count;
    const fuzz_input *seeds = fuzz_load_seeds(&seed_count);
    for (int i = 1; i < argc; i++) replay(argv[i]);
    if (argc > 1) return EXIT_SUCCESS;

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.input", argv[0]);
    evidence = creat(path, 0666);
    printf("After a failure, `%s %s` repeats it.\n", argv[0], path);
    fflush(stdout);
    run_chains(seeds, seed_count);
    return remove(path) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
