/* Libraries, variables, the clock and the processors. */
#include "base/os.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void *os_library_open(const char *name, const char **reason) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) *reason = dlerror();
    return library;
}

bool os_library_is_loaded(const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library) dlclose(library);
    return library != NULL;
}

bool os_library_find(void *library, const char *symbol, void *slot) {
    void *address = dlsym(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

typedef struct {
    const char *start_of_name;
    struct stat file;
} library_search;

static int is_wanted_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    library_search *search = context;
    const char *slash = strrchr(library->dlpi_name, '/');
    return slash && strncmp(slash + 1, search->start_of_name, strlen(search->start_of_name)) == 0 &&
           stat(library->dlpi_name, &search->file) == 0;
}

void os_library_version(const char *start_of_name, char *text, size_t size) {
    library_search search = {.start_of_name = start_of_name};
    *text = '\0';
    if (dl_iterate_phdr(is_wanted_library, &search))
        snprintf(text, size, "%lld bytes, written at %lld", (long long)search.file.st_size,
                 (long long)search.file.st_mtime);
}

const char *os_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

uint64_t os_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * OS_SECOND + (uint64_t)now.tv_nsec;
}

unsigned os_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

int os_process_id(void) {
    return getpid();
}
