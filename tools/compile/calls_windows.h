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

/* At most 4 GiB. */
bool windows_write(HANDLE file, const blob *contents);

/* A file in the temporary folder, which Windows removes however the process ends. Children inherit the handle. */
typedef struct {
    HANDLE handle;
    char path[2048];
} scratch_file;

/* `contents` may be NULL. The handle is at the start. */
scratch_file scratch_create(const blob *contents);

/* Gives all that it holds, and closes it. */
blob scratch_take(const scratch_file *file);

/* Runs the .exe at that path with these standard streams, and returns whether it ended in time. Neither it nor its
 * children outlive the call, or this process. Fails if it cannot be started. */
bool windows_run(const char *program, const strings *command, const HANDLE streams[3], DWORD milliseconds,
                 DWORD *status);

/* Whether an exit status is the code of an exception. */
bool windows_status_is_crash(DWORD status);

#endif
