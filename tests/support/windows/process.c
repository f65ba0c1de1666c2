#include "tests/support/windows/process.h"

#include "tests/support/windows/posix.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static void require(bool succeeded, const char *action) {
    if (succeeded) return;
    fprintf(stderr, "cannot %s: error %lu\n", action, GetLastError());
    exit(EXIT_FAILURE);
}

/* A file, since a pipe would have to be read while the program runs. */
static HANDLE new_output(void) {
    wchar_t folder[MAX_PATH], path[MAX_PATH];
    require(GetTempPathW(MAX_PATH, folder) && GetTempFileNameW(folder, L"amb", 0, path), "name a temporary file");
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, .bInheritHandle = TRUE};
    HANDLE file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, &inherited,
                              CREATE_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    require(file != INVALID_HANDLE_VALUE, "create a temporary file");
    return file;
}

static char *read_and_close(HANDLE file) {
    DWORD size = GetFileSize(file, NULL);
    char *text = calloc((size_t)size + 1, 1);
    require(text && SetFilePointer(file, 0, NULL, FILE_BEGIN) == 0 && ReadFile(file, text, size, &size, NULL),
            "read a program's output");
    CloseHandle(file);
    return text;
}

process_result process_run(const char *program, const char *arguments, unsigned seconds) {
    char *line;
    require(asprintf(&line, "\"%s\" %s", program, arguments) > 0, "make a command line");
    HANDLE output = new_output();
    STARTUPINFOW start = {sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = output, .hStdError = output};
    PROCESS_INFORMATION child;
    require(CreateProcessW(NULL, WIDE(line), NULL, NULL, TRUE, 0, NULL, NULL, &start, &child), line);
    free(line);

    bool timed_out = WaitForSingleObject(child.hProcess, seconds * 1000) != WAIT_OBJECT_0;
    if (timed_out) TerminateProcess(child.hProcess, EXIT_FAILURE);
    DWORD status;
    require(GetExitCodeProcess(child.hProcess, &status), "get an exit status");
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return (process_result){timed_out, status, read_and_close(output)};
}

const char *process_own_program(void) {
    static char path[3 * LONGEST_WIDE];
    wchar_t wide[LONGEST_WIDE];
    require(GetModuleFileNameW(NULL, wide, LONGEST_WIDE) &&
                WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL),
            "find this program");
    return path;
}
