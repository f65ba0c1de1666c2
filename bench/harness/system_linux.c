#include "bench/harness/system.h"

#include "tools/support/failure.h"
#include "tools/support/temporary.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <malloc.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Libraries ---- */

void *library_open(library_id id, const char **reason) {
    static const char *const files[LIBRARY_COUNT] = {
        [LIBRARY_OPENCL] = "libOpenCL.so.1",
        [LIBRARY_LEVEL_ZERO] = "libze_loader.so.1",
        [LIBRARY_CLBLAST] = "libclblast.so.1",
        [LIBRARY_CUDA_PLUG_IN] = "libambi-bench-cuda.so",
        [LIBRARY_VIENNACL_PLUG_IN] = "libambi-bench-viennacl.so",
    };
    void *library = dlopen(files[id], RTLD_NOW | RTLD_LOCAL);
    if (!library) *reason = dlerror();
    return library;
}

void *library_find(void *library, const char *name) {
    return dlsym(library, name);
}

/* ---- The process ---- */

long processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

double resident_bytes(void) {
    malloc_trim(0);
    char text[128], *resident;
    FILE *file = fopen("/proc/self/statm", "r");
    bool was_read = file && fgets(text, sizeof text, file);
    if (file) fclose(file);
    if (!was_read) return -1;
    strtod(text, &resident);
    return strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE);
}

static char **first_environment;

void remember_environment(void) {
    size_t count = 0;
    while (environ[count]) count++;
    first_environment = allocate((count + 1) * sizeof *first_environment);
    for (size_t i = 0; i < count; i++) first_environment[i] = allocated(strdup(environ[i]));
}

bool run_self(const char *const argv[], char *output, size_t size) {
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

/* ---- Files and names ---- */

bool make_folder(const char *path) {
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

bool make_temporary_folder(char *path, size_t size) {
    const char *parent = getenv("TMPDIR");
    snprintf(path, size, "%s/ambi-bench-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(path);
}

FILE *capture_open(char **data, size_t *size) {
    return allocated(open_memstream(data, size));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): closing the stream fills both */
void capture_close(FILE *stream, char **data, size_t *size) {
    (void)data;
    (void)size;
    if (ferror(stream) | fclose(stream)) fail("out of memory");
}

bool wildcards_match(const char *pattern, const char *text) {
    return fnmatch(pattern, text, 0) == 0;
}
