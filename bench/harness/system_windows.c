/* Text is UTF-8 in every call here, by the manifest of tools/startup/. */
#include "bench/harness/system.h"

#include "tools/compile/calls_windows.h"
#include "tools/support/failure.h"
#include "tools/support/temporary.h"

#include <direct.h>
#include <errno.h>
#include <malloc.h>
#include <psapi.h>
#include <shlwapi.h>
#include <stdlib.h>

enum { PATH_SIZE = 4096 };

/* ---- Libraries ---- */

void *library_open(library_id id, const char **reason) {
    static const char *const files[LIBRARY_COUNT] = {
        [LIBRARY_OPENCL] = "OpenCL.dll", [LIBRARY_LEVEL_ZERO] = "ze_loader.dll", [LIBRARY_CLBLAST] = "clblast.dll"};
    if (!files[id]) {
        *reason = "it is built only for Linux";
        return NULL;
    }
    /* A baseline must use the loader that Ambi uses. */
    DWORD folders = id == LIBRARY_CLBLAST ? LOAD_LIBRARY_SEARCH_DEFAULT_DIRS : LOAD_LIBRARY_SEARCH_SYSTEM32;
    HMODULE library = LoadLibraryExA(files[id], NULL, folders);
    if (library) return library;
    static char message[256];
    snprintf(message, sizeof message, "%s: %s", files[id], windows_error_text(GetLastError()));
    *reason = message;
    return NULL;
}

void *library_find(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

/* ---- The process ---- */

long processor_count(void) {
    DWORD_PTR allowed, all;
    /* The mask is 0 for a process that spans groups of processors. */
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed) return __builtin_popcountll(allowed);
    return (long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

double resident_bytes(void) {
    _heapmin();
    PROCESS_MEMORY_COUNTERS counters;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters) ? (double)counters.WorkingSetSize
                                                                                    : -1;
}

static wchar_t *first_environment;

void remember_environment(void) {
    first_environment = allocated(GetEnvironmentStringsW());
}

bool run_self(const char *const argv[], char *output, size_t size) {
    strings command = {0};
    for (size_t i = 0; argv[i]; i++) strings_add(&command, "%s", argv[i]);
    scratch_file printed = scratch_create(NULL);
    HANDLE streams[] = {NULL, printed.handle, GetStdHandle(STD_ERROR_HANDLE)};
    hold_signals();
    windows_child child = windows_start(windows_own_program(), &command, streams, first_environment);
    temporary_set_writer((pid_t)child.id);
    release_signals();
    DWORD status;
    windows_await(child, INFINITE, &status);
    temporary_set_writer(0);

    blob text = scratch_take(&printed);
    snprintf(output, size, "%s", text.data);
    if (status != EXIT_SUCCESS && text.size == 0) snprintf(output, size, "exit status %#lx", status);
    blob_free(&text);
    strings_free(&command);
    return status == EXIT_SUCCESS;
}

/* ---- Files and names ---- */

bool make_folder(const char *path) {
    return _mkdir(path) == 0 || errno == EEXIST;
}

bool make_temporary_folder(char *path, size_t size) {
    do {
        windows_name_temporary(path, size);
        if (_mkdir(path) == 0) return true;
    } while (errno == EEXIST);
    return false;
}

/* Windows has no stream in memory. With T and D, a file stays in the system's cache, and goes when it is closed. */
FILE *capture_open(char **data, size_t *size) {
    *data = NULL;
    *size = 0;
    char path[PATH_SIZE];
    windows_name_temporary(path, sizeof path);
    FILE *stream = fopen(path, "w+bTD");
    if (!stream) fail("cannot write %s: %s", path, strerror(errno));
    return stream;
}

void capture_close(FILE *stream, char **data, size_t *size) {
    if (fflush(stream) != 0 || ferror(stream)) fail("cannot write a temporary file: %s", strerror(errno));
    *size = (size_t)_ftelli64(stream);
    *data = allocate(*size + 1);
    rewind(stream);
    if (fread(*data, 1, *size, stream) != *size) fail("cannot read a temporary file: %s", strerror(errno));
    fclose(stream);
}

bool wildcards_match(const char *pattern, const char *text) {
    return PathMatchSpecA(text, pattern);
}
