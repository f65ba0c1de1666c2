/* Files and folders. */
#include "base/os_shared_windows.h"

#include <aclapi.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sddl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NANOSECONDS_PER_TICK = 100 };
#define TICKS_BEFORE_1970 INT64_C(116444736000000000)

static int last_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return ENOENT;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME: return EINVAL;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_SHARING_VIOLATION: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    default: return EIO;
    }
}

/* ---- Paths ---- */

static bool is_separator(char letter) {
    return letter == '/' || letter == '\\';
}

bool os_path_is_absolute(const char *path) {
    return is_separator(path[0]) ? is_separator(path[1]) : path[0] && path[1] == ':' && is_separator(path[2]);
}

/* An absolute path that starts with \\?\ or \\.\, the form to which the limit of 260 letters does not apply. */
typedef struct {
    wchar_t text[OS_PATH_SIZE];
} wide_path;

static int widen_path(const char *path, wide_path *result) {
    static const wchar_t on_a_drive[] = L"\\\\?\\", on_a_server[] = L"\\\\?\\UNC\\";
    enum { ROOM = sizeof on_a_server / sizeof *on_a_server };
    if (!*path) return ENOENT;
    wchar_t *given = os_widen(path), *full = result->text + ROOM;
    if (!given) return ENOMEM;
    DWORD length = GetFullPathNameW(given, OS_PATH_SIZE - ROOM, full, NULL);
    int error = length == 0 ? last_error() : length >= OS_PATH_SIZE - ROOM ? ENAMETOOLONG : 0;
    free(given);
    if (error) return error;
    bool is_device = wcsncmp(full, on_a_drive, 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0;
    const wchar_t *start = is_device ? L"" : full[0] == L'\\' ? on_a_server : on_a_drive;
    if (start == on_a_server) full += 2;
    wmemmove(result->text + wcslen(start), full, wcslen(full) + 1);
    wmemcpy(result->text, start, wcslen(start));
    return 0;
}

/* Other programs that the process starts do not inherit the handle. */
static int open_handle(const char *path, DWORD access, DWORD sharing, DWORD creation, DWORD flags, HANDLE *handle) {
    wide_path wide;
    int error = widen_path(path, &wide);
    if (error) return error;
    *handle = CreateFileW(wide.text, access, sharing, NULL, creation, flags, NULL);
    if (*handle != INVALID_HANDLE_VALUE) return 0;
    error = last_error();
    DWORD attributes = error == EACCES ? GetFileAttributesW(wide.text) : INVALID_FILE_ATTRIBUTES;
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY ? EISDIR : error;
}

/* ---- Streams ---- */

static int open_stream(HANDLE handle, const char *mode, FILE **file) {
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    *file = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
    if (*file) return 0;
    if (descriptor < 0)
        CloseHandle(handle);
    else
        _close(descriptor);
    return EMFILE;
}

int os_create_file(const char *path, FILE **file) {
    HANDLE handle;
    int error = open_handle(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, CREATE_ALWAYS, 0, &handle);
    return error ? error : open_stream(handle, "wb", file);
}

int os_open_file(const char *path, FILE **file) {
    HANDLE handle;
    int error = open_handle(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0, &handle);
    return error ? error : open_stream(handle, "rb", file);
}

/* Only a forked child needs this. */
void os_drop_unwritten(FILE *file) {
    (void)file;
}

/* ftell() succeeds on a pipe too. */
bool os_can_seek(FILE *file) {
    return GetFileType((HANDLE)_get_osfhandle(_fileno(file))) == FILE_TYPE_DISK; /* NOLINT(performance-no-int-to-ptr) */
}

void os_seek_back(FILE *file, unsigned distance) {
    _fseeki64(file, -(int64_t)distance, SEEK_CUR);
}

/* ---- Whose files are ---- */

typedef union {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} process_user;

static bool find_user(process_user *user) {
    HANDLE token;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
    bool is_found = GetTokenInformation(token, TokenUser, user, sizeof *user, &size);
    CloseHandle(token);
    return is_found;
}

/* The system and administrators can do anything anyway, and what an elevated process makes belongs to the latter. */
static bool is_trusted(PSID who) {
    process_user user;
    return who && (IsWellKnownSid(who, WinLocalSystemSid) || IsWellKnownSid(who, WinBuiltinAdministratorsSid) ||
                   IsWellKnownSid(who, WinCreatorOwnerSid) || IsWellKnownSid(who, WinCreatorOwnerRightsSid) ||
                   (find_user(&user) && EqualSid(who, user.token.User.Sid)));
}

static bool lets_others_write(ACL *rules) {
    const DWORD writing =
        FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    void *found;
    for (DWORD i = 0; rules && GetAce(rules, i, &found); i++) {
        ACCESS_ALLOWED_ACE *rule = found;
        if (rule->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && rule->Mask & writing && !is_trusted(&rule->SidStart))
            return true;
    }
    return !rules;
}

/* Whether it is the user's own, and nobody else may write to it. */
static bool is_private(HANDLE file) {
    PSID owner;
    ACL *rules;
    PSECURITY_DESCRIPTOR both;
    if (GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL,
                        &rules, NULL, &both) != ERROR_SUCCESS)
        return false;
    bool is_so = is_trusted(owner) && !lets_others_write(rules);
    LocalFree(both);
    return is_so;
}

/* Gives the user and the system all rights, inherits none, and hands them down. The caller frees it with LocalFree().
 */
static PSECURITY_DESCRIPTOR describe_private(void) {
    process_user user;
    char *name, text[256];
    if (!find_user(&user) || !ConvertSidToStringSidA(user.token.User.Sid, &name)) return NULL;
    snprintf(text, sizeof text, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)", name);
    LocalFree(name);
    PSECURITY_DESCRIPTOR rights;
    return ConvertStringSecurityDescriptorToSecurityDescriptorA(text, SDDL_REVISION_1, &rights, NULL) ? rights : NULL;
}

/* ---- Whole files ---- */

static bool is_plain(DWORD attributes) {
    return !(attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
}

int os_peek_own_file(const char *path, void *bytes, size_t capacity, size_t *size) {
    HANDLE file;
    int error = open_handle(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, &file);
    if (error) return error == EISDIR ? EPERM : error;
    BY_HANDLE_FILE_INFORMATION facts;
    DWORD got = 0;
    if (!GetFileInformationByHandle(file, &facts) || !is_plain(facts.dwFileAttributes) || !is_private(file))
        error = EPERM;
    else if (!ReadFile(file, bytes, (DWORD)capacity, &got, NULL))
        error = last_error();
    CloseHandle(file);
    *size = got;
    return error;
}

static int write_all(HANDLE file, const char *bytes, size_t size) {
    for (DWORD written; size > 0; bytes += written, size -= written)
        if (!WriteFile(file, bytes, size < INT32_MAX ? (DWORD)size : INT32_MAX, &written, NULL)) return last_error();
    return 0;
}

/* The draft inherits its rights from the folder. */
static int create_draft(const char *path, char draft[OS_PATH_SIZE], HANDLE *file) {
    static atomic_uint drafts;
    int error;
    do {
        unsigned number = ((unsigned)os_process_id() << 10) + atomic_fetch_add(&drafts, 1);
        if (snprintf(draft, OS_PATH_SIZE, "%s" OS_DRAFT_MARK "%08x", path, number) >= OS_PATH_SIZE) return ENAMETOOLONG;
        error = open_handle(draft, GENERIC_WRITE, SHARE_ALL, CREATE_NEW, 0, file);
    } while (error == EEXIST);
    return error;
}

/* It fails while another process has the old file open. */
static int rename_over(const char *from, const char *to) {
    wide_path wide_from, wide_to;
    int error = widen_path(from, &wide_from);
    if (!error) error = widen_path(to, &wide_to);
    if (!error && !MoveFileExW(wide_from.text, wide_to.text, MOVEFILE_REPLACE_EXISTING)) error = last_error();
    return error;
}

int os_replace_file(const char *path, const void *head, size_t head_size, const void *body, size_t body_size) {
    char draft[OS_PATH_SIZE];
    HANDLE file;
    int error = create_draft(path, draft, &file);
    if (error) return error;
    error = write_all(file, head, head_size);
    if (!error) error = write_all(file, body, body_size);
    if (!CloseHandle(file) && !error) error = last_error();
    if (!error) error = rename_over(draft, path);
    if (error) os_remove_file(draft);
    return error;
}

void os_touch_file(const char *path) {
    HANDLE file;
    if (open_handle(path, FILE_WRITE_ATTRIBUTES, SHARE_ALL, OPEN_EXISTING, 0, &file) != 0) return;
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

void os_remove_file(const char *path) {
    wide_path wide;
    if (widen_path(path, &wide) == 0) DeleteFileW(wide.text);
}

/* ---- Folders ---- */

static int make_folders(const char *path) {
    wide_path wide;
    int error = widen_path(path, &wide);
    if (error || GetFileAttributesW(wide.text) != INVALID_FILE_ATTRIBUTES) return error;
    SECURITY_ATTRIBUTES rights = {sizeof rights, describe_private(), FALSE};
    if (!rights.lpSecurityDescriptor) return last_error();
    for (wchar_t *end = wcschr(wide.text, L'\\'); end; end = wcschr(end + 1, L'\\')) {
        *end = L'\0';
        CreateDirectoryW(wide.text, &rights); /* a failure that matters shows at the last level */
        *end = L'\\';
    }
    if (!CreateDirectoryW(wide.text, &rights)) error = last_error();
    LocalFree(rights.lpSecurityDescriptor);
    return error == EEXIST ? 0 : error;
}

int os_make_private_folder(const char *path) {
    HANDLE folder;
    int error = make_folders(path);
    if (!error) error = open_handle(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &folder);
    if (error) return error;
    BY_HANDLE_FILE_INFORMATION facts;
    if (!GetFileInformationByHandle(folder, &facts) || !(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        error = ENOTDIR;
    else if (!is_private(folder))
        error = EPERM;
    CloseHandle(folder);
    return error;
}

static bool describe_file(const WIN32_FIND_DATAW *found, os_file *file) {
    uint64_t ticks = (uint64_t)found->ftLastWriteTime.dwHighDateTime << 32 | found->ftLastWriteTime.dwLowDateTime;
    file->size = (uint64_t)found->nFileSizeHigh << 32 | found->nFileSizeLow;
    file->last_used = (int64_t)((ticks - TICKS_BEFORE_1970) * NANOSECONDS_PER_TICK);
    return is_plain(found->dwFileAttributes) && os_narrow(found->cFileName, file->name, sizeof file->name);
}

int os_list_files(const char *folder, os_file **files, size_t *count) {
    *files = NULL;
    *count = 0;
    char pattern[OS_PATH_SIZE];
    wide_path wide;
    int error =
        snprintf(pattern, sizeof pattern, "%s/*", folder) < OS_PATH_SIZE ? widen_path(pattern, &wide) : ENAMETOOLONG;
    if (error) return error;
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wide.text, &found);
    if (search == INVALID_HANDLE_VALUE) return last_error();
    size_t capacity = 0;
    do {
        if (*count == capacity) {
            capacity = 2 * capacity + 64;
            os_file *grown = realloc(*files, capacity * sizeof *grown);
            if (!grown) free(*files);
            *files = grown;
        }
        if (*files && describe_file(&found, &(*files)[*count])) ++*count;
    } while (*files && FindNextFileW(search, &found));
    FindClose(search);
    return *files ? 0 : ENOMEM;
}
