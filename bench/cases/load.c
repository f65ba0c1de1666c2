/* From a module's bytes to a kernel, or to its first result: warm against cold. Drivers read their cache settings once
 * and keep what they have compiled, so every sample is a process of its own. Opening the device is not timed. */
#include "bench/cases/cases.h"

#include "bench/harness/verify.h"
#include "bench/runners/ambi.h"
#include "tools/support/failure.h"
#include "tools/support/temporary.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child's arguments. */
enum { ARG_BACKEND = 2, ARG_DEVICE, ARG_FOLDER, ARG_AMBI_CACHE, ARG_DRIVER_CACHE, ARG_COUNT };

/* ---- The child ---- */

static void set_caches(const char *folder, bool ambi_cache, bool driver_cache) {
    static const char *const folders[] = {"AMBI_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "POCL_CACHE_DIR"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, folders[i]);
        setenv(folders[i], path, true);
    }
    setenv("AMBI_CACHE", ambi_cache ? "" : "off", true);
    setenv("CUDA_CACHE_DISABLE", driver_cache ? "0" : "1", true);
    setenv("NEO_CACHE_PERSISTENT", driver_cache ? "1" : "0", true);
    setenv("POCL_KERNEL_CACHE", driver_cache ? "1" : "0", true);
}

typedef struct {
    double until_kernel;
    double until_result; /* some drivers leave part of the compiling to the first launch */
} load_seconds;

/* Adds an array to itself. */
static load_seconds time_load(runner *user) {
    enum { COUNT = 4 * GROUP };
    float values[COUNT], expected[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (float)i;
        expected[i] = 2 * values[i];
    }
    void *buffer = user->ops->allocate(user, sizeof values);
    load_seconds seconds = {0};
    if (!buffer) return seconds;
    user->ops->write(user, buffer, values, sizeof values);
    ambi_arg array = ambi_arg_buffer(buffer);
    call work = {"add", ambi_range_1d(COUNT / 4), {array, array, array}, .arg_count = 3};

    double start = seconds_now();
    user->ops->bind(user, runner_module(user, PROGRAM_STREAM, 0), &work);
    seconds.until_kernel = seconds_now() - start;
    user->ops->launch(user, &work);
    user->ops->read(user, buffer, values, sizeof values);
    seconds.until_result = seconds_now() - start;

    verify_floats(user, values, expected, COUNT, 0);
    user->ops->unbind(user, &work);
    user->ops->release(user, buffer);
    return seconds;
}

/* Prints the seconds and whether the module came from the cache; or an error. */
int load_child_main(int argc, char **argv) {
    if (argc != ARG_COUNT) fail_usage(LOAD_CHILD_FLAG " is for the warm-load case; try --filter warm-load");
    set_caches(argv[ARG_FOLDER], strcmp(argv[ARG_AMBI_CACHE], "on") == 0, strcmp(argv[ARG_DRIVER_CACHE], "on") == 0);
    setenv("AMBI_BACKEND", argv[ARG_BACKEND], true);
    const ambi_device_info *device;
    if (ambi_device_select(&(ambi_context_desc){sizeof(ambi_context_desc), .device = argv[ARG_DEVICE]}, &device)) {
        fputs(ambi_error_message(), stdout);
        return EXIT_FAILURE;
    }
    runner *user = runner_open(&ambi_runner, device);
    load_seconds seconds = runner_failed(user) ? (load_seconds){0} : time_load(user);
    const ambi_module_info *info;
    bool worked =
        !runner_failed(user) && ambi_runner_check(user, ambi_module_get_info(user->modules[PROGRAM_STREAM][0], &info));
    if (worked)
        printf("%.9f %.9f %s", seconds.until_kernel, seconds.until_result, info->from_cache ? "cached" : "built");
    else
        fputs(user->error, stdout);
    runner_close(user);
    return worked ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* ---- The parent ---- */

static char **first_environment;

void load_remember_environment(void) {
    size_t count = 0;
    while (environ[count]) count++;
    first_environment = allocate((count + 1) * sizeof *first_environment);
    for (size_t i = 0; i < count; i++) first_environment[i] = allocated(strdup(environ[i]));
}

typedef struct {
    char folder[PATH_MAX];
    bool until_result;
    bool warm_has_driver_cache;
    bool is_primed;
} load_plan;

/* Returns whether the child succeeded; `output` has what it printed, or else the reason. */
static bool run_child(const char *const argv[], char *output, size_t size) {
    int ends[2];
    if (pipe(ends) != 0) {
        snprintf(output, size, "%s", strerror(errno));
        return false;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    hold_signals();
    int error = posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *const *)argv, first_environment);
    if (!error) temporary_set_writer(child);
    release_signals();
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    FILE *stream = allocated(fdopen(ends[0], "r"));
    output[fread(output, 1, size - 1, stream)] = '\0';
    fclose(stream);
    int status = 0;
    if (!error && waitpid(child, &status, 0) < 0) error = errno;
    temporary_set_writer(0);
    if (error) snprintf(output, size, "%s", strerror(error));
    if (WIFSIGNALED(status)) snprintf(output, size, "%s", strsignal(WTERMSIG(status)));
    return !error && status == 0;
}

static double load_in_child(runner *user, const load_plan *plan, bool is_warm, bool *was_cached) {
    const char *argv[ARG_COUNT + 1] = {"ambi-bench", LOAD_CHILD_FLAG};
    argv[ARG_BACKEND] = user->device->backend_name;
    argv[ARG_DEVICE] = user->device->id;
    argv[ARG_FOLDER] = plan->folder;
    argv[ARG_AMBI_CACHE] = is_warm ? "on" : "off";
    argv[ARG_DRIVER_CACHE] = is_warm && plan->warm_has_driver_cache ? "on" : "off";
    char output[RUNNER_ERROR_SIZE / 2], *rest;
    if (!run_child(argv, output, sizeof output)) runner_fail(user, "the loading process failed: %s", output);
    double until_kernel = strtod(output, &rest), until_result = strtod(rest, &rest);
    *was_cached = strcmp(rest, " cached") == 0;
    return plan->until_result ? until_result : until_kernel;
}

static double sample_load(entry *self) {
    load_plan *plan = self->shared;
    bool is_warm = !self->baseline_name, was_cached;
    if (is_warm && !plan->is_primed) {
        /* The first load fills Ambi's cache, and the second lets the driver cache what it makes of that. */
        load_in_child(self->runner, plan, true, &was_cached);
        if (plan->warm_has_driver_cache) load_in_child(self->runner, plan, true, &was_cached);
        plan->is_primed = true;
    }
    double seconds = load_in_child(self->runner, plan, is_warm, &was_cached);
    if (was_cached != is_warm)
        runner_fail(self->runner, "the module %s from the cache", is_warm ? "did not come" : "came");
    return seconds;
}

void case_warm_load(session *place, size_t variant) {
    load_plan plan = {.until_result = variant & LOAD_UNTIL_RESULT, .warm_has_driver_cache = variant & LOAD_WARM_DRIVER};
    const char *temporary = getenv("TMPDIR");
    snprintf(plan.folder, sizeof plan.folder, "%s/ambi-bench-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    contest race = {"5 kernels", UNIT_MILLISECONDS, 1, .shared = &plan, .sample = sample_load};
    contest_add_ambi(&race, place, NULL);
    contest_add_baseline(&race, place, RUNNER_AMBI, NULL, "cold");

    hold_signals();
    bool has_folder = mkdtemp(plan.folder);
    int error = errno;
    if (has_folder) temporary_add(plan.folder);
    release_signals();
    for (size_t i = 0; i < race.entry_count && !has_folder; i++) {
        runner_fail(race.entries[i].runner, "cannot make a cache folder in TMPDIR: %s", strerror(error));
        entry_is_sound(&race.entries[i]);
    }
    contest_run(&race, place);
    if (has_folder) temporary_remove(plan.folder);
}
