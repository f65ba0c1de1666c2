#include "tools/support/files_system.h"

#include "tools/compile/calls_windows.h"
#include "tools/compile/host.h"
#include "tools/support/temporary.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool is_folder(const char *path) {
    DWORD attributes = GetFileAttributesA(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

int open_input(const char *path) {
    int descriptor = strcmp(path, "-") == 0 ? _dup(0) : _open(path, _O_RDONLY | _O_BINARY | _O_NOINHERIT);
    if (descriptor < 0 && errno == EACCES && is_folder(path)) errno = EISDIR;
    return descriptor;
}

/* ---- Choosing where an output goes ---- */

static char *make_absolute(const char *path) {
    char absolute[LONGEST_PATH];
    DWORD length = GetFullPathNameA(path, sizeof absolute, absolute, NULL);
    if (length == 0 || length >= sizeof absolute) fail_to_write(path, strerror(ENOENT));
    return format_text("%s", absolute);
}

static char *folder_of(const char *absolute) {
    return format_text("%.*s", (int)(strrchr(absolute, '\\') + 1 - absolute), absolute);
}

/* The one name of what exists, with links followed. NULL, and an error of Windows, if it does not allow that access. */
static char *resolve(const char *absolute, DWORD access) {
    HANDLE file = CreateFileA(absolute, access, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) return NULL;
    char real[LONGEST_PATH];
    DWORD length = GetFinalPathNameByHandleA(file, real, sizeof real, 0);
    CloseHandle(file);
    return format_text("%s", length > 0 && length < sizeof real ? real : absolute); /* not every drive can tell */
}

static char *find_target(const char *absolute, const char *given) {
    const char *name = strrchr(absolute, '\\') + 1;
    /* After a colon, NTFS would hide the bytes in a further stream of another file. */
    if (strpbrk(name, ":*?\"<>|")) fail_to_write(given, "a file's name cannot hold any of : * ? \" < > |");
    if (is_folder(absolute)) fail_to_write(given, strerror(EISDIR));
    char *target = resolve(absolute, GENERIC_WRITE);
    if (target) return target;
    if (GetLastError() != ERROR_FILE_NOT_FOUND) fail_to_write(given, windows_error_text(GetLastError()));

    char *folder = folder_of(absolute);
    target = resolve(folder, FILE_ADD_FILE);
    if (!target) fail("cannot write %s: its folder %s: %s", given, folder, windows_error_text(GetLastError()));
    append_text(&target, "%s%s", target[strlen(target) - 1] == '\\' ? "" : "\\", name);
    free(folder);
    return target;
}

output_file output_open(const char *path, const byte_string *contents) {
    if (strcmp(path, "-") == 0)
        return (output_file){"standard output", .stream = _dup(1), .is_standard_output = true, .contents = contents};
    output_file output = {.path = path, .stream = -1, .contents = contents};
    char *absolute = make_absolute(path);
    if (!windows_is_device(path))
        output.target = find_target(absolute, path);
    else if ((output.stream = _open(absolute, _O_WRONLY | _O_BINARY | _O_NOINHERIT)) < 0)
        fail_to_write(path, strerror(errno));
    free(absolute);
    return output;
}

bool output_replaces_file(const char *path) {
    return host_is_plain_file(path);
}

bool is_same_target(const char *a, const char *b) {
    static wchar_t first[LONGEST_PATH], second[LONGEST_PATH];
    MultiByteToWideChar(CP_ACP, 0, a, -1, first, LONGEST_PATH);
    MultiByteToWideChar(CP_ACP, 0, b, -1, second, LONGEST_PATH);
    return CompareStringOrdinal(first, -1, second, -1, TRUE) == CSTR_EQUAL;
}

/* ---- Drafts ---- */

struct draft {
    char *path, *old_path; /* both are temporaries; the second is where the old file waits */
    bool has_replaced;
};

/* Windows has no signals for these. */
void prepare_to_write(void) {
}

/* The file is shared so that Ctrl-C can remove it while it is open. */
static HANDLE create_beside(const output_file *output, char **path) {
    char *folder = folder_of(output->target);
    HANDLE file = INVALID_HANDLE_VALUE;
    hold_signals();
    for (unsigned attempt = 0; file == INVALID_HANDLE_VALUE; attempt++) {
        free(*path);
        *path = format_text("%s.ambi-%lu-%u", folder, GetCurrentProcessId(), attempt);
        file = CreateFileA(*path, GENERIC_WRITE, SHARE_ALL, NULL, CREATE_NEW, 0, NULL);
        if (file == INVALID_HANDLE_VALUE && GetLastError() != ERROR_FILE_EXISTS)
            fail_to_write(output->path, windows_error_text(GetLastError()));
    }
    temporary_add(*path);
    release_signals();
    free(folder);
    return file;
}

draft *draft_write(const output_file *output) {
    draft *self = allocate(sizeof *self);
    int descriptor = _open_osfhandle((intptr_t)create_beside(output, &self->path), _O_WRONLY);
    int error = write_all(descriptor, output->contents);
    if (!error && _commit(descriptor) != 0) error = errno;
    _close(descriptor);
    if (error) fail_to_write(output->path, strerror(error));
    temporary_add(self->old_path = format_text("%s-old", self->path));
    return self;
}

/* ReplaceFile() keeps the old file's permissions and attributes. Returns 0 or an error of Windows. */
static DWORD try_to_move(draft *self, const char *target) {
    self->has_replaced = output_replaces_file(target);
    bool is_moved = self->has_replaced
                        ? ReplaceFileA(target, self->path, self->old_path, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL)
                        : MoveFileExA(self->path, target, MOVEFILE_WRITE_THROUGH);
    DWORD error = is_moved ? 0 : GetLastError();
    if (error && GetFileAttributesA(self->old_path) != INVALID_FILE_ATTRIBUTES) draft_take_back(self, target);
    return error;
}

const char *draft_move_into_place(draft *self, const char *target) {
    DWORD error;
    unsigned attempts = 0;
    do error = try_to_move(self, target);
    while (windows_pause_for_scanner(error, &attempts));
    return error ? windows_error_text(error) : NULL;
}

void draft_take_back(draft *self, const char *target) {
    if (!self->has_replaced) {
        DeleteFileA(target);
    } else if (!MoveFileExA(self->old_path, target, MOVEFILE_REPLACE_EXISTING)) {
        temporary_keep(self->old_path);
        fail("%s could not be put back as it was; its old contents are in %s", target, self->old_path);
    }
}

void draft_free(draft *self) {
    temporary_remove(self->path);
    temporary_remove(self->old_path);
    free(self->path);
    free(self->old_path);
    free(self);
}
