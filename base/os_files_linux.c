/* Files and folders. */
#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool os_path_is_absolute(const char *path) {
    return path[0] == '/';
}

/* A file system without locks cannot tell whether another process has the file. */
static int claim_and_empty(int file) {
    struct stat status;
    if (fstat(file, &status) != 0) return errno;
    if (!S_ISREG(status.st_mode)) return 0;
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return EBUSY;
    return ftruncate(file, 0) == 0 ? 0 : errno;
}

int os_create_file(const char *path, FILE **file) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0) return errno;
    int error = claim_and_empty(descriptor);
    *file = error ? NULL : fdopen(descriptor, "w");
    if (*file) return 0;
    close(descriptor);
    return error ? error : ENOMEM;
}

void os_drop_unwritten(FILE *file) {
    __fpurge(file);
}

bool os_can_seek(FILE *file) {
    return ftell(file) >= 0;
}

void os_seek_back(FILE *file, unsigned distance) {
    fseek(file, -(long)distance, SEEK_CUR);
}

int os_open_file(const char *path, FILE **file) {
    *file = fopen(path, "rbe");
    return *file ? 0 : errno;
}

int os_peek_own_file(const char *path, void *bytes, size_t capacity, size_t *size) {
    struct stat status;
    if (lstat(path, &status) != 0) return errno;
    if (!S_ISREG(status.st_mode) || status.st_uid != geteuid()) return EPERM;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return errno;
    ssize_t got = read(file, bytes, capacity);
    int error = got < 0 ? errno : 0;
    close(file);
    *size = error ? 0 : (size_t)got;
    return error;
}

static int write_all(int file, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return errno;
        bytes += written;
        size -= (size_t)written;
    }
    return 0;
}

int os_replace_file(const char *path, const void *head, size_t head_size, const void *body, size_t body_size) {
    char draft[OS_PATH_SIZE];
    if (snprintf(draft, sizeof draft, "%s" OS_DRAFT_MARK "XXXXXX", path) >= (int)sizeof draft) return ENAMETOOLONG;
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return errno;
    fchmod(file, S_IRUSR | S_IWUSR); /* whatever the umask */
    int error = write_all(file, head, head_size);
    if (!error) error = write_all(file, body, body_size);
    if (close(file) != 0 && !error) error = errno;
    if (!error && rename(draft, path) != 0) error = errno;
    if (error) unlink(draft);
    return error;
}

/* Its mode does not depend on the umask. */
static int make_folder(const char *path) {
    if (mkdir(path, S_IRWXU) != 0) return errno == EEXIST ? 0 : errno;
    return chmod(path, S_IRWXU) == 0 ? 0 : errno;
}

int os_make_private_folder(const char *path) {
    char parent[OS_PATH_SIZE];
    if (snprintf(parent, sizeof parent, "%s", path) >= (int)sizeof parent) return ENAMETOOLONG;
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        make_folder(parent); /* a failure that matters shows at the last level */
        *slash = '/';
    }
    int error = make_folder(path);
    if (error) return error;
    struct stat folder;
    if (stat(path, &folder) != 0) return errno;
    if (!S_ISDIR(folder.st_mode)) return ENOTDIR;
    return folder.st_uid != geteuid() || (folder.st_mode & (S_IWGRP | S_IWOTH)) ? EPERM : 0;
}

void os_touch_file(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

void os_remove_file(const char *path) {
    unlink(path);
}

static bool describe_file(DIR *folder, const char *name, os_file *file) {
    struct stat status;
    size_t length = strlen(name);
    if (length >= sizeof file->name || fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
    memcpy(file->name, name, length + 1);
    file->size = (uint64_t)status.st_size;
    file->last_used = status.st_mtim.tv_sec * OS_SECOND + status.st_mtim.tv_nsec;
    return S_ISREG(status.st_mode);
}

int os_list_files(const char *folder, os_file **files, size_t *count) {
    *files = NULL;
    *count = 0;
    DIR *stream = opendir(folder);
    if (!stream) return errno;
    size_t capacity = 0;
    while (readdir(stream)) capacity++;
    rewinddir(stream);
    *files = calloc(capacity + 1, sizeof **files);
    for (struct dirent *entry; *files && *count < capacity && (entry = readdir(stream));)
        if (describe_file(stream, entry->d_name, &(*files)[*count])) ++*count;
    closedir(stream);
    return *files ? 0 : ENOMEM;
}
