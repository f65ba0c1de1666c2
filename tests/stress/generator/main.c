/* test-generator: random kernels have to give the same bits from source and from SPIR-V.
 *
 * Each batch has a process of its own, so a driver that crashes or hangs costs one batch and is named. If
 * it was running a kernel, the batch is tried again without that one.
 */
#include "tests/stress/generator/batch.h"
#include "tests/stress/generator/source.h"

#include <argp.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH_SECONDS = 600, MAX_JOBS = 256, MAX_NUMBER = 1000000000, EXIT_USAGE = 2 };

typedef struct {
    unsigned kernels, seed, jobs;
    bool prints;
    batch_options batch;
} run_options;

typedef struct {
    pid_t process; /* 0 while idle */
    uint32_t seed;
    unsigned count;
    batch_report report;
} worker;

static const struct argp_option option_table[] = {
    {"kernels", 'k', "N", 0, "How many kernels (default 64)", 0},
    {"seed", 's', "N", 0, "The first kernel's seed; the others count on from it (default 0)", 0},
    {"jobs", 'j', "N", 0, "Batches at a time (default: one for each processor)", 0},
    {"folder", 'f', "PATH", 0, "Where sources and modules are kept and found again", 0},
    {"produce-only", 'o', NULL, 0, "Fill the folder and run nothing", 0},
    {"record", 'R', NULL, 0, "Run only the source, and store its results in the folder", 0},
    {"expect-record", 'e', NULL, 0, "Compare the modules with those results, not with the source on this device", 0},
    {"rewrite", 'r', NULL, 0, "Run what Ambi's SPIR-V writer makes of each module", 0},
    {"strays", 'S', NULL, 0, "Plant a stray access in each kernel, which Ambi's checks of bounds have to report", 0},
    {"print", 'p', NULL, 0, "Print the kernels and run nothing", 0},
    {0},
};

static unsigned parse_number(const struct argp_state *state, const char *text, unsigned least, unsigned most) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        argp_error(state, "'%s' is not a number from %u to %u", text, least, most);
    return (unsigned)number;
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    run_options *options = state->input;
    switch (key) {
    case 'k': options->kernels = parse_number(state, text, 1, MAX_NUMBER); break;
    case 's': options->seed = parse_number(state, text, 0, MAX_NUMBER); break;
    case 'j': options->jobs = parse_number(state, text, 1, MAX_JOBS); break;
    case 'f': options->batch.folder = text; break;
    case 'o': options->batch.only_produces = true; break;
    case 'R': options->batch.records = true; break;
    case 'e': options->batch.uses_record = true; break;
    case 'r': options->batch.rewrites = true; break;
    case 'S': options->batch.plants = true; break;
    case 'p': options->prints = true; break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void print_kernels(const run_options *options) {
    uint32_t *seeds = calloc(options->kernels, sizeof *seeds);
    if (!seeds) err(EXIT_FAILURE, "listing seeds");
    for (unsigned i = 0; i < options->kernels; i++) seeds[i] = options->seed + i;
    char *text = generate_program(seeds, options->kernels, options->batch.plants);
    fputs(text, stdout);
    free(text);
    free(seeds);
}

static void attempt(worker *self, const batch_options *options) {
    self->report.comparisons = self->report.unoptimised = self->report.miscompiled = 0;
    self->report.is_past_source = false;
    self->report.running = NO_KERNEL;
    fflush(stdout);
    pid_t process = fork();
    if (process < 0) err(EXIT_FAILURE, "starting a batch");
    if (process == 0) {
        alarm(BATCH_SECONDS);
        check_batch(self->seed, self->count, options, &self->report);
        exit(EXIT_SUCCESS);
    }
    self->process = process;
}

/* Waits until some batch has had its last attempt. */
static worker *await_batch(worker *workers, const batch_options *options) {
    for (;;) {
        int status;
        pid_t process = wait(&status);
        if (process < 0) err(EXIT_FAILURE, "waiting for a batch");
        worker *done = workers;
        while (done->process != process) done++;
        done->process = 0;
        if (!status) return done;

        batch_report *report = &done->report;
        if (options->uses_record && report->running != NO_KERNEL && !report->is_past_source) {
            report->source_faults[report->running] = true;
            attempt(done, options);
            continue;
        }
        const char *end = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "stopped";
        report->failures++;
        if (report->running == NO_KERNEL) {
            printf("FAIL %s: the batch from k%" PRIu32 ": %s\n", report->stage, done->seed, end);
            return done;
        }
        printf("FAIL %s: k%" PRIu32 ": %s\n", report->stage, done->seed + (uint32_t)report->running, end);
        report->has_failed[report->running] = true;
        attempt(done, options);
    }
}

/* Waits for a batch, adds its report to `total`, and returns its worker. */
static worker *finish_one(worker *workers, const batch_options *options, batch_report *total) {
    worker *done = await_batch(workers, options);
    const batch_report *report = &done->report;
    total->agreed += report->agreed;
    total->comparisons += report->comparisons;
    total->unoptimised += report->unoptimised;
    total->unproduced += report->unproduced;
    total->miscompiled += report->miscompiled;
    total->failures += report->failures;
    if (report->device[0]) memcpy(total->device, report->device, sizeof total->device);
    return done;
}

static batch_report run_batches(const run_options *options) {
    worker *workers =
        mmap(NULL, options->jobs * sizeof *workers, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (workers == MAP_FAILED) err(EXIT_FAILURE, "sharing memory with the batches");
    batch_report total = {0};
    unsigned running = 0;
    for (unsigned done = 0; done < options->kernels; done += BATCH_SIZE) {
        worker *idle = running < options->jobs ? &workers[running++] : finish_one(workers, &options->batch, &total);
        unsigned left = options->kernels - done;
        *idle = (worker){.seed = options->seed + done, .count = left < BATCH_SIZE ? left : BATCH_SIZE};
        attempt(idle, &options->batch);
    }
    while (running--) finish_one(workers, &options->batch, &total);
    munmap(workers, options->jobs * sizeof *workers);
    return total;
}

int main(int argc, char **argv) {
    static const struct argp parser = {
        .options = option_table,
        .parser = parse_option,
        .doc = "Runs random kernels from source and as SPIR-V from both producers, and compares every bit.\v"
               "It takes the first GPU, or else the first device. A driver without SPIR-V gets it from Ambi's layer.",
    };
    run_options options = {
        .kernels = 64, .jobs = (unsigned)sysconf(_SC_NPROCESSORS_ONLN), .batch = {.folder = DEFAULT_FOLDER}};
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    if (options.prints) {
        print_kernels(&options);
        return EXIT_SUCCESS;
    }
    if (mkdir(options.batch.folder, 0777) != 0 && errno != EEXIST) err(EXIT_FAILURE, "%s", options.batch.folder);
    if (!options.batch.plants) setenv("OPENCL_LAYERS", LAYER_PATH, 0);
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 0); /* a producer that crashes would take seconds to say where */

    batch_report total = run_batches(&options);
    if (options.batch.records) return total.failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    if (options.batch.uses_record)
        printf("From source, %u kernels fault or differ from the record.\n", total.miscompiled);
    if (!options.batch.only_produces)
        printf("%u of %u kernels agree on %s: %u runs from SPIR-V, %u failures.\n", total.agreed, options.kernels,
               total.device, total.comparisons, total.failures);
    printf("A producer gave up at -O2 and was run through ambi compile %u times; %u kernels lack a module from one "
           "producer.\n",
           total.unoptimised, total.unproduced);
    return total.failures == 0 && (total.agreed || options.batch.only_produces) ? EXIT_SUCCESS : EXIT_FAILURE;
}
