#include "tools/compile/host.h"

#include "tools/compile/calls_windows.h"

#include <stdlib.h>
#include <string.h>

/* ---- Files ---- */

static SRWLOCK draft_lock = SRWLOCK_INIT;

/* Ctrl-C comes on a thread of its own, and ends the process when this returns. */
static BOOL WINAPI await_draft(DWORD event) {
    (void)event;
    AcquireSRWLockExclusive(&draft_lock);
    return FALSE;
}

static DWORD move_over(const char *from, const char *to) {
    DWORD error;
    unsigned attempts = 0;
    do error = MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : GetLastError();
    while (windows_pause_for_scanner(error, &attempts));
    return error;
}

void host_replace(const char *path, const blob *contents) {
    SetConsoleCtrlHandler(await_draft, TRUE);
    AcquireSRWLockExclusive(&draft_lock);
    strings names = {0};
    const char *draft = strings_add(&names, "%s.%lu.draft", path, GetCurrentProcessId());
    HANDLE file = CreateFileA(draft, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) compile_fail("cannot write %s: %s", path, windows_error_text(GetLastError()));
    DWORD error = windows_write(file, contents) ? 0 : GetLastError();
    CloseHandle(file);
    if (!error) error = move_over(draft, path);
    if (error) {
        DeleteFileA(draft);
        compile_fail("cannot write %s: %s", path, windows_error_text(error));
    }
    strings_free(&names);
    ReleaseSRWLockExclusive(&draft_lock);
    SetConsoleCtrlHandler(await_draft, FALSE);
}

/* INVALID_FILE_ATTRIBUTES has every bit. */
bool host_is_plain_file(const char *path) {
    return strcmp(path, "-") != 0 && !windows_is_device(path) && !(GetFileAttributesA(path) & FILE_ATTRIBUTE_DIRECTORY);
}

static bool identify(const char *path, DWORD standard_stream, BY_HANDLE_FILE_INFORMATION *facts) {
    bool is_named = host_is_plain_file(path);
    if (!is_named && strcmp(path, "-") != 0) return false;
    HANDLE file =
        is_named ? CreateFileA(path, 0, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL) : GetStdHandle(standard_stream);
    bool is_known = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, facts);
    if (is_named && file != INVALID_HANDLE_VALUE) CloseHandle(file);
    return is_known;
}

/* Some network drives give every file the same index, so the time of creation counts too. */
bool host_is_same_file(const char *a, const char *b) {
    BY_HANDLE_FILE_INFORMATION first, second;
    return identify(a, STD_INPUT_HANDLE, &first) && identify(b, STD_OUTPUT_HANDLE, &second) &&
           first.dwVolumeSerialNumber == second.dwVolumeSerialNumber && first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow &&
           CompareFileTime(&first.ftCreationTime, &second.ftCreationTime) == 0;
}

bool host_is_separator(char letter) {
    return letter == '/' || letter == '\\';
}

const char *host_own_folder(strings *list) {
    const char *path = windows_own_program();
    return strings_add(list, "%.*s", (int)(strrchr(path, '\\') - path), path);
}

/* Not _isatty(), for which NUL is a terminal. */
bool host_messages_go_to_terminal(void) {
    HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(stream, &mode) && SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

/* ---- Programs ---- */

static bool is_absolute(const char *path) {
    return path[0] && (path[1] == ':' ? host_is_separator(path[2]) : host_is_separator(path[0]));
}

/* NULL if there is none. Windows' own search would start in the current folder, among files that the user may only
 * have downloaded. It would also take a batch file, whose arguments cannot be quoted. */
static const char *find_program(strings *storage, const char *name) {
    const char *ending = strrchr(name, '.');
    if (!ending || _stricmp(ending, ".exe") != 0) name = strings_add(storage, "%s.exe", name);
    if (strpbrk(name, "/\\:")) return host_is_plain_file(name) ? name : NULL;
    for (const char *folder = getenv("PATH"); folder && *(folder += strspn(folder, ";"));) {
        bool is_quoted = *folder == '"';
        folder += is_quoted;
        int length = (int)strcspn(folder, is_quoted ? "\"" : ";");
        const char *path = strings_add(storage, "%.*s\\%s", length, folder, name);
        if (length > 0 && is_absolute(path) && host_is_plain_file(path)) return path;
        folder += length;
        folder += strcspn(folder, ";");
    }
    return NULL;
}

const char host_producer_advice[] =
    " MSYS2 has the first pair, as mingw-w64-ucrt-x86_64-{clang,spirv-llvm-translator}. Their folder must be in PATH.";

bool host_has_program(const char *name) {
    strings storage = {0};
    bool is_found = find_program(&storage, name);
    strings_free(&storage);
    return is_found;
}

/* A stream in text mode puts \r before every \n. clang writes its text so, and llvm-spirv even its module. A module
 * that was written as it is has a \n with no \r before it, in the id 10 if nowhere else. */
static blob undo_text_mode(blob output) {
    if (starts_with(output.data, "BC\xc0\xde")) return output; /* bitcode, for which that is not certain */
    for (size_t i = 0; i < output.size; i++)
        if (output.data[i] == '\n' && (i == 0 || output.data[i - 1] != '\r')) return output;
    size_t size = 0;
    for (size_t i = 0; i < output.size; i++)
        if (output.data[i] != '\r' || output.data[i + 1] != '\n') output.data[size++] = output.data[i];
    output.data[size] = '\0';
    return (blob){output.data, size};
}

run_result host_run(const strings *command, const blob *input) {
    strings storage = {0}, words = {0};
    const char *program = find_program(&storage, command->items[0]);
    if (!program) compile_fail("cannot run %s: there is no such .exe file", command->items[0]);
    scratch_file given = scratch_create(input), output = scratch_create(NULL), messages = scratch_create(NULL),
                 side = scratch_create(NULL);
    strings_add(&words, "%s", program);
    for (char **word = command->items + 1; *word; word++)
        strings_add(&words, "%s", strcmp(*word, HOST_SIDE_OUTPUT) == 0 ? side.path : *word);

    DWORD status;
    HANDLE streams[] = {given.handle, output.handle, messages.handle};
    windows_await(windows_start(program, &words, streams, NULL), INFINITE, &status);
    CloseHandle(given.handle);
    run_result result = {status == 0, undo_text_mode(scratch_take(&output)), undo_text_mode(scratch_take(&messages)),
                         undo_text_mode(scratch_take(&side))};
    if (windows_status_is_crash(status)) blob_print(&result.messages, "%s: exception 0x%08lx\n", program, status);
    strings_free(&words);
    strings_free(&storage);
    return result;
}
