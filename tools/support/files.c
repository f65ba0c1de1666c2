/* Reading whole files, and replacing several so that a failure changes none. */
#include "tools/support/files.h"

#include "tools/support/temporary.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* ---- Reading ---- */

static int read_descriptor(int descriptor, size_t limit, byte_string *contents) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return errno;
    if (S_ISREG(status.st_mode) && (uint64_t)status.st_size > limit) return EFBIG;

    size_t capacity = (size_t)status.st_size + 4096, size = 0;
    char *data = allocate(capacity + 1);
    for (ssize_t got; (got = read(descriptor, data + size, capacity - size)) != 0;) {
        if (got < 0 || (size_t)got > limit - size) {
            int error = got < 0 ? errno : EFBIG;
            free(data);
            return error;
        }
        size += (size_t)got;
        if (size == capacity) data = allocated(realloc(data, (capacity *= 2) + 1));
    }
    data[size] = '\0';
    *contents = (byte_string){data, size};
    return 0;
}

int open_input(const char *path) {
    return strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

int read_file(const char *path, size_t limit, byte_string *contents) {
    int descriptor = open_input(path);
    if (descriptor < 0) return errno;
    int error = read_descriptor(descriptor, limit, contents);
    close(descriptor);
    return error;
}

int read_file_start(const char *path, size_t limit, byte_string *contents) {
    FILE *file = fopen(path, "rbe");
    if (!file) return errno;
    contents->data = allocate(limit + 1);
    contents->size = fread(contents->data, 1, limit, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    return error;
}

/* ---- Choosing where an output goes ---- */

static _Noreturn void fail_to_write(const char *path, int error) {
    fail("cannot write %s: %s", path, strerror(error));
}

static char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? format_text("%.*s/", (int)(slash - path), path) : format_text("./");
}

/* realpath(), for a file that need not exist yet, even at the end of a link. The links are known not to loop. */
static char *resolve(const char *path, const char *given) {
    char *folder = folder_of(path);
    char link[PATH_MAX] = "", real_folder[PATH_MAX];
    if (!realpath(folder, real_folder)) fail_to_write(given, errno);
    free(folder);
    if (readlink(path, link, sizeof link - 1) < 0) return format_text("%s/%s", real_folder, basename(path));

    char *next = link[0] == '/' ? format_text("%s", link) : format_text("%s/%s", real_folder, link);
    char *target = resolve(next, given);
    free(next);
    return target;
}

static bool is_standard_output(const struct stat *file) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev && output.st_ino == file->st_ino;
}

output_file output_open(const char *path, const byte_string *contents) {
    if (strcmp(path, "-") == 0) path = "/dev/stdout";
    output_file output = {.path = path, .stream = -1, .contents = contents};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path)) fail_to_write(path, errno);

    output.is_standard_output = exists && is_standard_output(&status);
    if (output.is_standard_output || (exists && !S_ISREG(status.st_mode))) {
        output.stream = output.is_standard_output ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
        if (output.stream < 0) fail_to_write(path, errno);
        return output;
    }
    if (exists && access(path, W_OK) != 0) fail_to_write(path, errno);
    output.target = resolve(path, path);
    char *folder = folder_of(output.target);
    if (access(folder, W_OK) != 0) fail("cannot write %s: its folder %s: %s", path, folder, strerror(errno));
    free(folder);
    return output;
}

bool output_replaces_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool outputs_clash(const output_file *a, const output_file *b) {
    return a->target && b->target && strcmp(a->target, b->target) == 0;
}

/* ---- Writing: these return 0 or an errno value ---- */

static int write_all(int descriptor, const byte_string *contents) {
    for (size_t done = 0; done < contents->size;) {
        ssize_t written = write(descriptor, contents->data + done, contents->size - done);
        if (written < 0) return errno;
        done += (size_t)written;
    }
    return 0;
}

/* A new file, on its way to its target. */
typedef struct {
    int descriptor;
    char *path; /* NULL until it has one, and again when that is gone. After an exchange it is the old file's. */
    enum { DRAFT_WAITS, DRAFT_EXCHANGED, DRAFT_ADDED, DRAFT_REPLACED } state;
} draft;

/* Access control lists are among them. Those that the user may not set are left out. */
static void copy_attributes(int descriptor, const char *target) {
    static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    fremovexattr(descriptor, "system.posix_acl_access"); /* the folder's default */
    ssize_t length = listxattr(target, names, sizeof names);
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t size = getxattr(target, names + at, value, sizeof value);
        if (size >= 0) fsetxattr(descriptor, names + at, value, (size_t)size, 0);
    }
}

/* Only root can give a file away, and a group that is not the old one gets no more than others had. */
static int inherit_permissions(int descriptor, const char *target, const struct stat *old) {
    mode_t mode = old->st_mode & ACCESSPERMS;
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 && fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    copy_attributes(descriptor, target);
    return fchmod(descriptor, mode) == 0 || errno == EPERM ? 0 : errno;
}

/* Links the draft beside its target, or creates it there if it is not open yet. */
static int name_draft(draft *self, const char *target, mode_t mode) {
    char *folder = folder_of(target), *nameless = format_text("/proc/self/fd/%d", self->descriptor);
    int error = EEXIST;
    hold_signals();
    for (unsigned attempt = 0; error == EEXIST; attempt++) {
        char *path = format_text("%s.ambi-%d-%u", folder, getpid(), attempt);
        int result = self->descriptor >= 0
                         ? linkat(AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW)
                         : (self->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        error = result < 0 ? errno : 0;
        if (error)
            free(path);
        else
            temporary_add(self->path = path);
    }
    release_signals();
    free(nameless);
    free(folder);
    return error;
}

/* Where the file system allows it, a draft has no name while it is written, so that not even SIGKILL leaves it. */
static int write_draft(draft *self, const output_file *output) {
    struct stat old;
    bool replaces = stat(output->target, &old) == 0;
    mode_t mask = umask(0), mode = replaces ? S_IRUSR | S_IWUSR : DEFFILEMODE & ~mask;
    umask(mask);
    char *folder = folder_of(output->target);
    self->descriptor = access("/proc/self/fd", F_OK) == 0 ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode) : -1;
    free(folder);

    int error = self->descriptor < 0 ? name_draft(self, output->target, mode) : 0;
    if (!error) error = write_all(self->descriptor, output->contents);
    if (!error && replaces) error = inherit_permissions(self->descriptor, output->target, &old);
    if (!error && fsync(self->descriptor) != 0) error = errno;
    return error;
}

static int exchange(const char *a, const char *b) {
    return renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE);
}

static void forget_path(draft *self) {
    temporary_keep(self->path);
    free(self->path);
    self->path = NULL;
}

/* An exchange can be taken back, but not every file system has it. */
static int move_into_place(draft *self, const char *target) {
    int error = self->path ? 0 : name_draft(self, target, 0);
    if (error) return error;
    struct stat old;
    bool exists = lstat(target, &old) == 0;
    if (exists && S_ISREG(old.st_mode) && exchange(self->path, target) == 0) {
        self->state = DRAFT_EXCHANGED;
        return 0;
    }
    if (rename(self->path, target) != 0) return errno;
    self->state = exists ? DRAFT_REPLACED : DRAFT_ADDED;
    forget_path(self);
    return 0;
}

static void take_back(draft *self, const char *target) {
    if (self->state == DRAFT_ADDED) unlink(target);
    if (self->state == DRAFT_REPLACED) complain("%s has its new contents already", target);
    if (self->state == DRAFT_EXCHANGED && exchange(self->path, target) != 0) {
        complain("%s has its new contents already, and the old ones are in %s", target, self->path);
        forget_path(self);
    }
}

static void move_all_into_place(draft *drafts, const output_file *outputs, size_t count) {
    hold_signals();
    for (size_t i = 0; i < count; i++) {
        int error = outputs[i].target ? move_into_place(&drafts[i], outputs[i].target) : 0;
        if (!error) continue;
        for (size_t done = 0; done < i; done++)
            if (outputs[done].target) take_back(&drafts[done], outputs[done].target);
        fail_to_write(outputs[i].path, error);
    }
    release_signals();
}

void outputs_commit(output_file *outputs, size_t count) {
    /* So that the write fails, and the message names the file. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    fflush(stdout);

    draft *drafts = allocate(count * sizeof *drafts);
    for (size_t i = 0; i < count; i++) {
        int error = outputs[i].target ? write_draft(&drafts[i], &outputs[i]) : 0;
        if (error) fail_to_write(outputs[i].path, error);
    }
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].target) continue;
        int error = write_all(outputs[i].stream, outputs[i].contents);
        if (error) fail_to_write(outputs[i].path, error);
        close(outputs[i].stream);
    }
    move_all_into_place(drafts, outputs, count);
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].target) close(drafts[i].descriptor);
        if (drafts[i].path) temporary_remove(drafts[i].path);
        free(drafts[i].path);
        free(outputs[i].target);
    }
    free(drafts);
}
