/* From a module's bytes, or a baseline's source, to the result of its kernels: some drivers leave part of the compiling
 * to the first launch. Every cache is on, as by default; a cold one is an empty folder. Drivers keep what they have
 * compiled, so every sample is a process of its own. Opening the device is not timed. */
#include "bench/kernels/load.cl" /* NOLINT(bugprone-suspicious-include) */
#include "bench/cases/cases.h"

#include "bench/harness/verify.h"
#include "bench/runners/ambi.h"
#include "tools/support/failure.h"
#include "tools/support/system.h"
#include "tools/support/temporary.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *size;
    program_id program;
    unsigned kernels_used;
} load_task;

enum { ONE_OF_ONE = LOAD_ALL_OF_MANY + 1, MOST_KERNELS = 100, PATH_SIZE = 4096 };

static const load_task tasks[] = {
    [LOAD_WARM] = {"1 of 5 kernels", PROGRAM_LOAD_5, 1},
    [LOAD_ONE_OF_MANY] = {"1 of 100 kernels", PROGRAM_LOAD_100, 1},
    [LOAD_ALL_OF_FEW] = {"5 kernels", PROGRAM_LOAD_5, 5},
    [LOAD_ALL_OF_MANY] = {"100 kernels", PROGRAM_LOAD_100, MOST_KERNELS},
    [ONE_OF_ONE] = {"1 kernel", PROGRAM_LOAD_1, 1},
};

/* The child's arguments. */
enum { ARG_BACKEND = 2, ARG_DEVICE, ARG_FOLDER, ARG_RUNNER, ARG_TASK, ARG_COUNT };

/* ---- The child ---- */

static void set_caches(const char *folder) {
    static const char *const folders[] = {"AMBI_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "POCL_CACHE_DIR"};
    make_folder(folder);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%s/%s", folder, folders[i]);
        if (!make_folder(path)) fail("cannot make %s: %s", path, strerror(errno));
        set_variable(folders[i], path);
    }
    set_variable("AMBI_CACHE", "on");
    set_variable("CUDA_CACHE_DISABLE", "0");
    set_variable("NEO_CACHE_PERSISTENT", "1");
    set_variable("POCL_KERNEL_CACHE", "1");
}

/* Takes an array through each kernel in turn. Returns the seconds. */
static double time_load(runner *user, const load_task *task) {
    enum { COUNT = 4 * GROUP, ROUNDS = 3 };
    uint32_t words[COUNT], expected[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        words[i] = expected[i] = i;
        for (unsigned number = 1; number <= task->kernels_used; number++)
            expected[i] = mix_word(expected[i], number, ROUNDS);
    }
    void *buffer = user->ops->allocate(user, sizeof words);
    if (!buffer) return 0;
    user->ops->write(user, buffer, words, sizeof words);
    call calls[MOST_KERNELS];
    char names[MOST_KERNELS][16];
    unsigned bound = 0;

    double start = seconds_now();
    void *module = runner_module(user, task->program, 0);
    for (; bound < task->kernels_used && !runner_failed(user); bound++) {
        snprintf(names[bound], sizeof *names, "mix_%u", bound + 1);
        calls[bound] =
            (call){names[bound], grouped_1d(COUNT, GROUP), {ambi_arg_buffer(buffer), uint_arg(ROUNDS)}, .arg_count = 2};
        user->ops->bind(user, module, &calls[bound]);
        if (!runner_failed(user)) user->ops->launch(user, &calls[bound]);
    }
    user->ops->read(user, buffer, words, sizeof words);
    double seconds = seconds_now() - start;

    verify_words(user, words, expected, COUNT);
    for (unsigned i = 0; i < bound && calls[i].handle; i++) user->ops->unbind(user, &calls[i]);
    user->ops->release(user, buffer);
    return seconds;
}

static bool is_from_ambis_cache(runner *user, const load_task *task) {
    const ambi_module_info *info;
    return user->ops == &ambi_runner && !runner_failed(user) &&
           ambi_runner_check(user, ambi_module_get_info(user->modules[task->program][0], &info)) && info->from_cache;
}

/* Prints the seconds and whether the module came from Ambi's cache; or an error. */
int load_child_main(int argc, char **argv) {
    size_t task = argc == ARG_COUNT ? strtoul(argv[ARG_TASK], NULL, 10) : SIZE_MAX;
    if (task >= COUNT_OF(tasks)) fail_usage(LOAD_CHILD_FLAG " is for the cases that load; try --filter warm-load");
    set_caches(argv[ARG_FOLDER]);
    set_variable("AMBI_BACKEND", argv[ARG_BACKEND]);
    const ambi_device_info *device;
    if (ambi_device_select(&(ambi_context_desc){sizeof(ambi_context_desc), .device = argv[ARG_DEVICE]}, &device)) {
        fputs(ambi_error_message(), stdout);
        return EXIT_FAILURE;
    }
    bool is_ambi = strcmp(argv[ARG_RUNNER], ambi_runner.name) == 0;
    runner *user = runner_open(is_ambi ? &ambi_runner : native_runner(device), device);
    double seconds = runner_failed(user) ? 0 : time_load(user, &tasks[task]);
    bool was_cached = is_from_ambis_cache(user, &tasks[task]), worked = !runner_failed(user);
    if (worked)
        printf("%.9f%s", seconds, was_cached ? " cached" : "");
    else
        fputs(user->error, stdout);
    runner_close(user);
    return worked ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* ---- The parent ---- */

/* What an entry loads. Its caches are in FOLDER/RUNNER-TASK-N, where N is 0 for warm ones, and new for each cold one.
 */
typedef struct {
    const char *folder;
    size_t task;
    bool is_warm;
    unsigned loads;
} load_plan;

static double load_in_child(runner *user, load_plan *plan, bool *was_cached) {
    plan->loads++;
    char *task = format_text("%zu", plan->task);
    char *folder = format_text("%s/%s-%s-%u", plan->folder, user->ops->name, task, plan->is_warm ? 0 : plan->loads);
    const char *argv[ARG_COUNT + 1] = {"ambi-bench", LOAD_CHILD_FLAG};
    argv[ARG_BACKEND] = user->device->backend_name;
    argv[ARG_DEVICE] = user->device->id;
    argv[ARG_FOLDER] = folder;
    argv[ARG_RUNNER] = user->ops->name;
    argv[ARG_TASK] = task;
    char output[RUNNER_ERROR_SIZE / 2], *rest;
    if (!run_self(argv, output, sizeof output)) runner_fail(user, "the loading process failed: %s", output);
    free(folder);
    free(task);
    double seconds = strtod(output, &rest);
    *was_cached = strcmp(rest, " cached") == 0;
    return seconds;
}

static double sample_load(entry *self) {
    load_plan *plan = self->shared;
    bool is_ambi = self->runner->ops == &ambi_runner, was_cached;
    /* The first load fills the caches. A second lets the driver cache what it makes of Ambi's stored binary. */
    while (plan->is_warm && plan->loads < (is_ambi ? 2U : 1U)) load_in_child(self->runner, plan, &was_cached);
    double seconds = load_in_child(self->runner, plan, &was_cached);
    if (is_ambi && was_cached != plan->is_warm)
        runner_fail(self->runner, "the module %s from the cache", plan->is_warm ? "did not come" : "came");
    return seconds;
}

void case_load(session *place, size_t variant) {
    char folder[PATH_SIZE];
    load_plan ours = {folder, variant, .is_warm = variant == LOAD_WARM}, native = ours;
    load_plan cold = {folder, .task = variant}, alone = {folder, .task = ONE_OF_ONE};

    contest race = {.unit = UNIT_MILLISECONDS, .work = 1, .shared = &ours, .sample = sample_load};
    contest_describe(&race, "%s", tasks[variant].size);
    contest_add_ambi(&race, place, NULL);
    race.shared = &native;
    contest_add_baseline(&race, place, RUNNER_NATIVE, NULL, NULL);
    if (variant == LOAD_WARM) contest_add_variant(&race, place, RUNNER_AMBI, NULL, "cold")->shared = &cold;
    if (variant == LOAD_ONE_OF_MANY) contest_add_variant(&race, place, RUNNER_AMBI, NULL, "1 of 1")->shared = &alone;

    hold_signals();
    bool has_folder = make_temporary_folder(folder, sizeof folder);
    int error = errno;
    if (has_folder) temporary_add(folder);
    release_signals();
    for (size_t i = 0; i < race.entry_count && !has_folder; i++) {
        runner_fail(race.entries[i].runner, "cannot make the temporary folder %s: %s", folder, strerror(error));
        entry_is_sound(&race.entries[i]);
    }
    contest_run(&race, place);
    if (has_folder) temporary_remove(folder);
}
