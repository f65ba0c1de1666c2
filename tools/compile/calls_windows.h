/* What host_windows.c shares with the other tools' sources for Windows. Text is in the process's code page, which
 * tools/startup makes UTF-8. */
#ifndef AMBI_COMPILE_CALLS_WINDOWS_H
#define AMBI_COMPILE_CALLS_WINDOWS_H

#include "tools/compile/basics.h"

#include <windows.h>

enum { LONGEST_PATH = 1 << 15, SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* What GetLastError() means, without a full stop. It lasts until the next call. */
const char *windows_error_text(DWORD error);

/* NUL, CON or a named pipe. It goes by the name, since a pipe would take a look at it for its one client. */
bool windows_is_device(const char *path);

/* The path of the running program. */
const char *windows_own_program(void);

/* At most 4 GiB. */
bool windows_write(HANDLE file, const blob *contents);

/* Virus scanners and indexers hold a new file open for a moment. If that may be why a move failed, this pauses and
 * returns true, for a second in all. `attempts` starts at 0. */
bool windows_pause_for_scanner(DWORD error, unsigned *attempts);

/* A path in the temporary folder, and another at each call. Something may have that name already. */
void windows_name_temporary(char *path, size_t size);

/* A file in the temporary folder, which Windows removes however the process ends. Children inherit the handle. */
typedef struct {
    HANDLE handle;
    char path[2048];
} scratch_file;

/* `contents` may be NULL. The handle is at the start. */
scratch_file scratch_create(const blob *contents);

/* Gives all that it holds, and closes it. */
blob scratch_take(const scratch_file *file);

typedef struct {
    HANDLE process, job;
    DWORD id;
} windows_child;

/* Starts the .exe at that path with these standard streams, or fails. `environment` is NULL for this process's, or is
 * from GetEnvironmentStringsW(). Neither the child nor its own children outlive this process. */
windows_child windows_start(const char *program, const strings *command, const HANDLE streams[3], wchar_t *environment);

/* Returns whether it ended in time. Either way, it and its children are gone afterwards. */
bool windows_await(windows_child child, DWORD milliseconds, DWORD *status);

/* Whether an exit status is the code of an exception. */
bool windows_status_is_crash(DWORD status);

#endif
