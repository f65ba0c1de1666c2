#include "tools/support/temporary.h"

#include "tools/support/temporary_system.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <windows.h>

static void remove_contents(const char *folder) {
    char *pattern = format_text("%s\\*", folder);
    WIN32_FIND_DATAA entry;
    HANDLE search = FindFirstFileA(pattern, &entry);
    free(pattern);
    if (search == INVALID_HANDLE_VALUE) return;
    do {
        if (strcmp(entry.cFileName, ".") == 0 || strcmp(entry.cFileName, "..") == 0) continue;
        char *path = format_text("%s\\%s", folder, entry.cFileName);
        remove_tree(path);
        free(path);
    } while (FindNextFileA(search, &entry));
    FindClose(search);
}

void remove_tree(const char *path) {
    DWORD attributes = GetFileAttributesA(path);
    if (attributes == INVALID_FILE_ATTRIBUTES) return;
    if (attributes & FILE_ATTRIBUTE_READONLY) SetFileAttributesA(path, FILE_ATTRIBUTE_NORMAL);
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY)) {
        DeleteFileA(path);
        return;
    }
    if (!(attributes & FILE_ATTRIBUTE_REPARSE_POINT)) remove_contents(path);
    RemoveDirectoryA(path);
}

void end_child(pid_t child) {
    enum { MOST_MILLISECONDS = 2000 }; /* closing the console's window leaves this process five seconds */
    HANDLE process = OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, FALSE, (DWORD)child);
    if (!process) return;
    TerminateProcess(process, EXIT_FAILURE);
    WaitForSingleObject(process, MOST_MILLISECONDS);
    CloseHandle(process);
}

/* ---- Ctrl-C, Ctrl-Break and the closing of the console, for which Windows starts a thread ---- */

static SRWLOCK list_lock = SRWLOCK_INIT;
static unsigned hold_depth;

/* It keeps the lock, and Windows' own handler then ends the process. */
static BOOL WINAPI remove_before_ending(DWORD event) {
    (void)event;
    AcquireSRWLockExclusive(&list_lock);
    temporary_remove_all();
    return FALSE;
}

void hold_signals(void) {
    static bool is_catching;
    if (hold_depth++ > 0) return;
    if (!is_catching) is_catching = SetConsoleCtrlHandler(remove_before_ending, TRUE);
    AcquireSRWLockExclusive(&list_lock);
}

void release_signals(void) {
    if (--hold_depth == 0) ReleaseSRWLockExclusive(&list_lock);
}
