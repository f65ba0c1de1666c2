#include "tools/compile/calls_windows.h"

#include "tools/compile/host.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>

const char *windows_error_text(DWORD error) {
    static char text[512];
    DWORD length =
        FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                       error, 0, text, sizeof text, NULL);
    while (length > 0 && strchr(" .\r\n", text[length - 1])) text[--length] = '\0';
    if (length == 0) snprintf(text, sizeof text, "error %lu of Windows", error);
    return text;
}

bool windows_is_device(const char *path) {
    char absolute[LONGEST_PATH] = "";
    GetFullPathNameA(path, sizeof absolute, absolute, NULL);
    return starts_with(absolute, "\\\\.\\") && !strstr(absolute, ":\\");
}

const char *windows_own_program(void) {
    static char path[LONGEST_PATH];
    GetModuleFileNameA(NULL, path, sizeof path);
    return path;
}

/* ---- Files ---- */

bool windows_write(HANDLE file, const blob *contents) {
    DWORD written;
    return WriteFile(file, contents->data, (DWORD)contents->size, &written, NULL) && written == contents->size;
}

bool windows_pause_for_scanner(DWORD error, unsigned *attempts) {
    enum { MOST_ATTEMPTS = 20, MILLISECONDS = 50 };
    bool may_pass =
        error == ERROR_SHARING_VIOLATION || error == ERROR_ACCESS_DENIED || error == ERROR_UNABLE_TO_REMOVE_REPLACED;
    if (!may_pass || ++*attempts > MOST_ATTEMPTS) return false;
    Sleep(MILLISECONDS);
    return true;
}

void windows_name_temporary(char *path, size_t size) {
    static unsigned count;
    char folder[3 * MAX_PATH] = "";
    GetTempPathA(sizeof folder, folder);
    snprintf(path, size, "%sambi-%lu-%u", folder, GetCurrentProcessId(), count++);
}

scratch_file scratch_create(const blob *contents) {
    scratch_file file;
    do {
        windows_name_temporary(file.path, sizeof file.path);
        file.handle = CreateFileA(file.path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL,
                                  &(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), .bInheritHandle = TRUE},
                                  CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    } while (file.handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_EXISTS);
    if (file.handle == INVALID_HANDLE_VALUE || (contents && !windows_write(file.handle, contents)))
        compile_fail("cannot write %s, in the folder that TMP or TEMP names: %s", file.path,
                     windows_error_text(GetLastError()));
    SetFilePointer(file.handle, 0, NULL, FILE_BEGIN);
    return file;
}

blob scratch_take(const scratch_file *file) {
    SetFilePointer(file->handle, 0, NULL, FILE_BEGIN);
    FILE *stream = _fdopen(_open_osfhandle((intptr_t)file->handle, _O_RDONLY), "rb");
    if (!stream) compile_fail("cannot read %s", file->path);
    return host_read_and_close(stream, "a program's output");
}

/* ---- Programs ---- */

/* A program splits its command line itself. Backslashes are escapes only where a quote follows them. */
static void append_word(blob *line, const char *word) {
    blob_print(line, "%s\"", line->size ? " " : "");
    for (const char *at = word; *at; at++) {
        size_t backslashes = strspn(at, "\\");
        if (at[backslashes] == '"' || at[backslashes] == '\0') blob_append(line, "\\", 1);
        blob_append(line, at, 1);
    }
    blob_append(line, "\"", 1);
}

/* Its processes end when it is closed, and a crash of theirs opens no dialogue. */
static HANDLE create_job(void) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    HANDLE job = CreateJobObjectA(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

windows_child windows_start(const char *program, const strings *command, const HANDLE streams[3],
                            wchar_t *environment) {
    blob line = {0};
    for (size_t i = 0; i < command->count; i++) append_word(&line, command->items[i]);
    STARTUPINFOA startup = {sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0],
                            .hStdOutput = streams[1], .hStdError = streams[2]};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(program, line.data, NULL, NULL, TRUE, CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT,
                        environment, NULL, &startup, &child))
        compile_fail("cannot run %s: %s", program, windows_error_text(GetLastError()));
    blob_free(&line);

    HANDLE job = create_job();
    AssignProcessToJobObject(job, child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    return (windows_child){child.hProcess, job, child.dwProcessId};
}

bool windows_await(windows_child child, DWORD milliseconds, DWORD *status) {
    bool has_ended = WaitForSingleObject(child.process, milliseconds) == WAIT_OBJECT_0;
    if (!has_ended) TerminateProcess(child.process, EXIT_FAILURE);
    GetExitCodeProcess(child.process, status);
    CloseHandle(child.job);
    CloseHandle(child.process);
    return has_ended;
}

bool windows_status_is_crash(DWORD status) {
    return status >> 28 == 0xc || status == STATUS_BREAKPOINT;
}
