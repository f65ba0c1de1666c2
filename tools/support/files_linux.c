#include "tools/support/files_system.h"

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

int open_input(const char *path) {
    return strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

/* ---- Choosing where an output goes ---- */

static char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? format_text("%.*s/", (int)(slash - path), path) : format_text("./");
}

/* realpath(), for a file that need not exist yet, even at the end of a link. The links are known not to loop. */
static char *resolve(const char *path, const char *given) {
    char *folder = folder_of(path);
    char link[PATH_MAX] = "", real_folder[PATH_MAX];
    if (!realpath(folder, real_folder)) fail_to_write(given, strerror(errno));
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
    if (!exists && (errno != ENOENT || !*path)) fail_to_write(path, strerror(errno));

    output.is_standard_output = exists && is_standard_output(&status);
    if (output.is_standard_output || (exists && !S_ISREG(status.st_mode))) {
        output.stream = output.is_standard_output ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
        if (output.stream < 0) fail_to_write(path, strerror(errno));
        return output;
    }
    if (exists && access(path, W_OK) != 0) fail_to_write(path, strerror(errno));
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

bool is_same_target(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* ---- Drafts. An int result is 0 or an errno value. ---- */

void prepare_to_write(void) {
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

struct draft {
    int descriptor;
    char *path; /* NULL until it has one, and again when that is gone. After an exchange it is the old file's. */
    enum { DRAFT_WAITS, DRAFT_EXCHANGED, DRAFT_ADDED, DRAFT_REPLACED } state;
};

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
draft *draft_write(const output_file *output) {
    draft *self = allocate(sizeof *self);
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
    if (error) fail_to_write(output->path, strerror(error));
    return self;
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
const char *draft_move_into_place(draft *self, const char *target) {
    int error = self->path ? 0 : name_draft(self, target, 0);
    if (error) return strerror(error);
    struct stat old;
    bool exists = lstat(target, &old) == 0;
    if (exists && S_ISREG(old.st_mode) && exchange(self->path, target) == 0) {
        self->state = DRAFT_EXCHANGED;
        return NULL;
    }
    if (rename(self->path, target) != 0) return strerror(errno);
    self->state = exists ? DRAFT_REPLACED : DRAFT_ADDED;
    forget_path(self);
    return NULL;
}

void draft_take_back(draft *self, const char *target) {
    if (self->state == DRAFT_ADDED) unlink(target);
    if (self->state == DRAFT_REPLACED) complain("%s has its new contents already", target);
    if (self->state == DRAFT_EXCHANGED && exchange(self->path, target) != 0) {
        complain("%s has its new contents already, and the old ones are in %s", target, self->path);
        forget_path(self);
    }
}

void draft_free(draft *self) {
    close(self->descriptor);
    if (self->path) temporary_remove(self->path);
    free(self->path);
    free(self);
}
