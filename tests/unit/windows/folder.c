#include "tests/unit/windows/folder.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <windows.h>

static char *folder;

static void remove_all(const wchar_t *path) {
    wchar_t inner[LONGEST_WIDE];
    WIN32_FIND_DATAW found;
    swprintf(inner, LONGEST_WIDE, L"%ls\\*", path);
    HANDLE search = FindFirstFileW(inner, &found);
    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &found)) {
        swprintf(inner, LONGEST_WIDE, L"%ls\\%ls", path, found.cFileName);
        if (found.cFileName[0] != L'.' && !DeleteFileW(inner)) remove_all(inner);
    }
    FindClose(search);
    RemoveDirectoryW(path);
}

/* A trace that the process still has open stays behind. */
static void remove_folder(void) {
    SetCurrentDirectoryW(L"\\");
    remove_all(WIDE(folder));
}

const char *in_folder(const char *name) {
    if (!folder) {
        char temporary[MAX_PATH];
        cr_assert(GetTempPathA(MAX_PATH, temporary));
        cr_assert_gt(asprintf(&folder, "%sambi tést 試 %llu-%lu", temporary, GetTickCount64(), GetCurrentProcessId()),
                     0);
        cr_assert(CreateDirectoryW(WIDE(folder), NULL));
        atexit(remove_folder);
    }
    char *path;
    cr_assert_gt(asprintf(&path, "%s\\%s", folder, name), 0);
    return path;
}

const char *copy_to_folder(const char *path, const char *name) {
    cr_assert(CopyFileW(WIDE(path), WIDE(in_folder(name)), FALSE), "%s: error %lu", path, GetLastError());
    return in_folder(name);
}

size_t count_files(const char *pattern) {
    WIN32_FIND_DATAW found;
    size_t count = 0;
    HANDLE search = FindFirstFileW(WIDE(pattern), &found);
    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &found))
        count += !(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
    FindClose(search);
    return count;
}

size_t count_in_trace(const char *path, const char *event_name) {
    FILE *file = _wfopen(WIDE(path), L"rb");
    cr_assert(file, "%s cannot be opened", path);
    json_error_t error;
    json_t *events = json_loadf(file, 0, &error);
    cr_assert(json_is_array(events), "line %d: %s", error.line, error.text);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(events, i), "name"));
        count += name && strcmp(name, event_name) == 0;
    }
    json_decref(events);
    fclose(file);
    return count;
}
