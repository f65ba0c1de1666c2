/* An application's build options, on their way through the layer. They count as accepted if any reaches the driver. */
#include "tools/layer/options.h"
#include "tests/stress/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#define OWN "-own"

static void add_seeds(void) {
    static const char *const texts[] = {"-g",
                                        "-w",
                                        "-cl-mad-enable",
                                        "-DA=1 -D B=2 -I \"/a b\" -w",
                                        "-g\t-DT=\"a \\\" b\" -I a\\ b",
                                        "-x spir -cl-std=CL2.0 -create-library -nv-maxrregcount=32"};
    fuzz_seed_texts(texts, LENGTH(texts));
}

static const char *const words[] = {" ", "\n", "\"", "\\", "-D", " -D ", " -I ", " -x ", "-g", " -Werror ", NULL};

static bool try_input(const char *given, size_t size) {
    (void)size;
    char *kept = driver_options(OWN, given), *again = driver_options("", kept);
    REQUIRE_THAT(has_option(kept, OWN) && strcmp(again, kept) == 0, "'%s' became '%s', then '%s'", given, kept, again);
    REQUIRE_THAT(!has_option(kept, "-D") && !has_option(kept, "-Werror"), "'%s' is about source text", kept);
    REQUIRE_THAT(!has_option(kept, "-g") || has_option(given, "-g"), "'%s' became '%s'", given, kept);
    bool keeps_any = strcmp(kept, OWN) != 0;
    free(kept);
    free(again);
    return keeps_any;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .words = words, .quick_runs = 20000};
