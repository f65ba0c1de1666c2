/* Libraries, variables, the clock and the processors. */
#include "base/os_shared_windows.h"
#include "base/text.h"

#include <psapi.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MOST_LIBRARIES = 1024 };

wchar_t *os_widen(const char *text) {
    UINT encoding = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0) ? CP_UTF8 : CP_ACP;
    size_t capacity = strlen(text) + 1;
    wchar_t *wide = calloc(capacity, sizeof *wide);
    if (wide) MultiByteToWideChar(encoding, 0, text, -1, wide, (int)capacity);
    return wide;
}

bool os_narrow(const wchar_t *wide, char *text, size_t size) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL) > 0;
}

/* ---- Libraries ---- */

/* FreeLibrary() no longer unloads the DLL that holds this code. */
static void stay_loaded(void) {
    static const wchar_t inside = 0;
    HMODULE own;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &inside, &own);
}

/* Only System32 is searched, where drivers install their loaders, so a file of that name in the current folder is never
 * run. One that the program has loaded itself is used, wherever it came from. */
void *os_library_open(const char *name, const char **reason) {
    static _Thread_local char text[128];
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a damaged file would open a dialog */
    HMODULE library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    DWORD error = GetLastError();
    SetThreadErrorMode(mode, NULL);
    if (library) {
        stay_loaded();
        return library;
    }
    if (error == ERROR_MOD_NOT_FOUND)
        snprintf(text, sizeof text, "%s, or a DLL that it needs, is not in System32", name);
    else
        snprintf(text, sizeof text, "%s does not load: Windows error %lu", name, error);
    *reason = text;
    return NULL;
}

bool os_library_is_loaded(const char *name) {
    return GetModuleHandleA(name) != NULL;
}

bool os_library_find(void *library, const char *symbol, void *slot) {
    FARPROC address = GetProcAddress(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

static bool describe_if_wanted(HMODULE library, const char *start_of_name, WIN32_FILE_ATTRIBUTE_DATA *file) {
    char name[MAX_PATH];
    wchar_t path[OS_PATH_SIZE];
    return GetModuleBaseNameA(GetCurrentProcess(), library, name, sizeof name) &&
           text_starts_with(name, start_of_name) && GetModuleFileNameW(library, path, OS_PATH_SIZE) &&
           GetFileAttributesExW(path, GetFileExInfoStandard, file);
}

void os_library_version(const char *start_of_name, char *text, size_t size) {
    HMODULE libraries[MOST_LIBRARIES] = {0};
    DWORD needed;
    EnumProcessModules(GetCurrentProcess(), libraries, sizeof libraries, &needed);
    *text = '\0';
    for (size_t i = 0; i < MOST_LIBRARIES && libraries[i] && !*text; i++) {
        WIN32_FILE_ATTRIBUTE_DATA file;
        if (describe_if_wanted(libraries[i], start_of_name, &file))
            snprintf(text, size, "%lu bytes, written at %lx%08lx", file.nFileSizeLow,
                     file.ftLastWriteTime.dwHighDateTime, file.ftLastWriteTime.dwLowDateTime);
    }
}

/* ---- Variables ---- */

/* Callers do not free a value, so one copy of each that was ever asked for is kept. */
typedef struct kept_value {
    struct kept_value *next;
    char text[];
} kept_value;

static const char *keep_value(const wchar_t *wide) {
    static os_mutex lock = OS_MUTEX_INITIALIZER;
    static kept_value *values;
    size_t size = 3 * wcslen(wide) + 1;
    kept_value *added = malloc(sizeof *added + size);
    if (!added) return NULL;
    os_narrow(wide, added->text, size);
    os_lock(&lock);
    kept_value *found = values;
    while (found && strcmp(found->text, added->text) != 0) found = found->next;
    if (!found) {
        added->next = values;
        found = values = added;
    }
    os_unlock(&lock);
    if (found != added) free(added);
    return found->text;
}

/* Not getenv(), which loses letters, and misses what a program with another C runtime has set. */
const char *os_variable(const char *name) {
    wchar_t *wide_name = os_widen(name);
    DWORD capacity = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *value = capacity > 1 ? calloc(capacity, sizeof *value) : NULL;
    DWORD length = value ? GetEnvironmentVariableW(wide_name, value, capacity) : 0;
    const char *text = length > 0 && length < capacity ? keep_value(value) : NULL;
    free(value);
    free(wide_name);
    return text;
}

/* ---- The clock and the processors ---- */

uint64_t os_nanoseconds(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(ticks.QuadPart / rate.QuadPart * OS_SECOND +
                      ticks.QuadPart % rate.QuadPart * OS_SECOND / rate.QuadPart);
}

/* The mask is empty if the process spans several groups of 64 processors. */
unsigned os_processor_count(void) {
    DWORD_PTR allowed, all;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed)
        return (unsigned)__builtin_popcountll(allowed);
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

int os_process_id(void) {
    return (int)GetCurrentProcessId();
}
