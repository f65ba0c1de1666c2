/* Reading whole files, and replacing several so that a failure changes none. */
#include "tools/support/files.h"

#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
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

/* Gives a new file the owner and mode of the one it replaces, or those that creating it in place would have. */
static int inherit_permissions(int descriptor, const char *target) {
    struct stat old;
    if (stat(target, &old) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        old.st_mode = 0666 & ~mask;
    } else if (fchown(descriptor, old.st_uid, old.st_gid) != 0 && errno != EPERM && errno != EINVAL)
        return errno;
    return fchmod(descriptor, old.st_mode & 0777) == 0 || errno == EPERM ? 0 : errno;
}

static int write_draft(const output_file *output, char **draft) {
    *draft = folder_of(output->target);
    append_text(draft, ".ambi-XXXXXX");
    int descriptor = mkostemp(*draft, O_CLOEXEC);
    if (descriptor < 0) return errno;
    int error = write_all(descriptor, output->contents);
    if (!error) error = inherit_permissions(descriptor, output->target);
    if (!error && fsync(descriptor) != 0) error = errno;
    if (close(descriptor) != 0 && !error) error = errno;
    return error;
}

static void abandon_on_error(char **drafts, size_t count, const char *path, int error) {
    if (!error) return;
    for (size_t i = 0; i < count; i++)
        if (drafts[i]) unlink(drafts[i]);
    fail_to_write(path, error);
}

void outputs_commit(output_file *outputs, size_t count) {
    /* These would end the process and leave the drafts behind. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    fflush(stdout);

    char **drafts = allocate(count * sizeof *drafts);
    for (size_t i = 0; i < count; i++)
        if (outputs[i].target) abandon_on_error(drafts, count, outputs[i].path, write_draft(&outputs[i], &drafts[i]));
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].target) continue;
        abandon_on_error(drafts, count, outputs[i].path, write_all(outputs[i].stream, outputs[i].contents));
        close(outputs[i].stream);
    }
    for (size_t i = 0; i < count; i++) {
        if (!outputs[i].target) continue;
        if (rename(drafts[i], outputs[i].target) != 0) abandon_on_error(drafts + i, count - i, outputs[i].path, errno);
        free(drafts[i]);
        free(outputs[i].target);
    }
    free(drafts);
}
