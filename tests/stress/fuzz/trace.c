/* Traces, through `ambi report` in both its forms. */
#include "tests/stress/fuzz/failure.h"
#include "tests/stress/fuzz/fuzz.h"
#include "tests/stress/fuzz/json_words.h"
#include "tools/cli/commands.h"
#include "tools/cli/report/summary.h"

#include <stdlib.h>
#include <string.h>

#define HEAD "[{\"ph\":\"M\",\"name\":\"ambi_trace\",\"args\":{\"version\":1}}"
#define EVENT(category, name, start, time, args)                                                                       \
    ",\n{\"cat\":\"" category "\",\"name\":\"" name "\",\"ts\":" #start ",\"dur\":" #time ",\"args\":{" args "}}"
#define KERNEL(name, start, time) EVENT("kernel", name, start, time, "\"device\":\"opencl:0\",\"items\":1")
#define BUILD EVENT("build", "first", 0, 900, "\"key\":\"ab\",\"cached\":false")

/* Enough short launches of enough kernels for every piece of advice. */
static void add_busy_seed(void) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fputs(HEAD, file);
    for (int i = 0; i < 120; i++) fprintf(file, KERNEL("k%d", 7, 2), i % 12);
    fclose(file);
    fuzz_seed(text, size);
    free(text);
}

static void add_seeds(void) {
    static const char *const texts[] = {
        HEAD "\n]\n",
        HEAD KERNEL("saxpy", 10.5, 30) KERNEL("a kernel with a rather long name", 20, 5) "]",
        HEAD EVENT("transfer", "write", 0, 5000, "\"device\":\"level_zero:0\",\"bytes\":4096") KERNEL("k", 9, 1),
        HEAD EVENT("build", "y = -1.5e-3f * x[2]", 0, 9, "\"key\":\"c\",\"origin\":\"expression\"") "]",
        HEAD BUILD BUILD EVENT("allocation", "driver", 1, 2, "\"bytes\":64") "]",
    };
    fuzz_seed_texts(texts, LENGTH(texts));
    add_busy_seed();
}

static const char *const words[] = {JSON_WORDS, KERNEL("k", 1e15, 1e308), BUILD, "\"device\":\"d\",", "read", NULL};

static void report(void *line) {
    command_report(line);
}

/* NULL if the trace is refused. The caller frees it. */
static char *output_for(const char *path, bool as_json) {
    fuzz_catch caught;
    fuzz_hold(&caught, &stdout);
    const char *message = catch_failure(report, &(command_line){.operands = {&path, 1}, .json = as_json});
    char *output = fuzz_release(&caught);
    if (!message) return output;
    REQUIRE_THAT(!*output && strstr(message, path), "this does not name the file, or follows a report: %s", message);
    free(output);
    return NULL;
}

static void check_sums(const json_t *summary) {
    const char *name;
    json_t *entry;
    json_object_foreach(json_object_get(summary, "devices"), name, entry) {
        double busy = amount(entry, "busy");
        REQUIRE_THAT(json_object_size(entry) == 2 && busy >= 0 && busy <= amount(entry, "span") * (1 + 1e-9),
                     "%s was busy for an impossible time", name);
    }
    json_object_foreach(json_object_get(summary, "kernels"), name, entry) {
        double time = amount(entry, "time"), long_launches = amount(entry, "count") - amount(entry, "short");
        REQUIRE_THAT(time >= long_launches * SHORT_LAUNCH, "%s took an impossible time", name);
    }
}

/* Events are read one by one, and nothing between or after them may be passed over. */
static void require_json(const char *bytes, size_t size) {
    const char *start = memchr(bytes, '[', size);
    json_error_t error;
    json_t *whole = json_loadb(start, size - (size_t)(start - bytes), 0, &error);
    REQUIRE_THAT(whole, "a trace is called complete, though: %s", error.text);
    json_decref(whole);
}

static bool try_input(const char *bytes, size_t size) {
    const char *path = fuzz_file(bytes, size);
    char *text = output_for(path, false);
    if (!text) return false;
    fuzz_require_plain("the report", text);
    free(text);

    text = output_for(path, true);
    json_t *summary = json_loads(text ? text : "", 0, NULL);
    REQUIRE_THAT(summary, "--json does not give JSON");
    check_sums(summary);
    if (json_is_true(json_object_get(summary, "complete"))) require_json(bytes, size);
    free(text);
    json_decref(summary);
    return true;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .words = words, .quick_runs = 3000};
