/* Reading whole files, and replacing several so that a failure changes none. */
#include "tools/support/files.h"

#include "tools/compile/encoding.h"
#include "tools/support/files_system.h"
#include "tools/support/temporary.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Windows counts the bytes of one read or write in an int. */
static unsigned piece_of(size_t size) {
    enum { LARGEST = 1 << 24 };
    return size < LARGEST ? (unsigned)size : LARGEST;
}

/* ---- Reading ---- */

static int read_descriptor(int descriptor, size_t limit, byte_string *contents) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return errno;
    if (S_ISREG(status.st_mode) && (uint64_t)status.st_size > limit) return EFBIG;

    size_t capacity = (size_t)status.st_size + 4096, size = 0;
    char *data = allocate(capacity + 1);
    for (ssize_t got; (got = read(descriptor, data + size, piece_of(capacity - size))) != 0;) {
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

int read_file(const char *path, size_t limit, byte_string *contents) {
    int descriptor = open_input(path);
    if (descriptor < 0) return errno;
    int error = read_descriptor(descriptor, limit, contents);
    close(descriptor);
    return error;
}

int read_text_file(const char *path, size_t limit, byte_string *contents) {
    int error = read_file(path, limit, contents);
    if (!error && !recode_as_utf_8(&contents->data, &contents->size)) error = ENOMEM;
    return error;
}

FILE *open_input_stream(const char *path) {
    int descriptor = open_input(path);
    return descriptor < 0 ? NULL : fdopen(descriptor, "rb");
}

int read_file_start(const char *path, size_t limit, byte_string *contents) {
    FILE *file = open_input_stream(path);
    if (!file) return errno;
    contents->data = allocate(limit + 1);
    contents->size = fread(contents->data, 1, limit, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    return error;
}

/* ---- Writing ---- */

void fail_to_write(const char *path, const char *reason) {
    fail("cannot write %s: %s", path, reason);
}

bool outputs_clash(const output_file *a, const output_file *b) {
    return a->target && b->target && is_same_target(a->target, b->target);
}

int write_all(int descriptor, const byte_string *contents) {
    for (size_t done = 0; done < contents->size;) {
        ssize_t written = write(descriptor, contents->data + done, piece_of(contents->size - done));
        if (written < 0) return errno;
        done += (size_t)written;
    }
    return 0;
}

static void move_all_into_place(draft **drafts, const output_file *outputs, size_t count) {
    hold_signals();
    for (size_t i = 0; i < count; i++) {
        const char *reason = drafts[i] ? draft_move_into_place(drafts[i], outputs[i].target) : NULL;
        if (!reason) continue;
        for (size_t done = 0; done < i; done++)
            if (drafts[done]) draft_take_back(drafts[done], outputs[done].target);
        fail_to_write(outputs[i].path, reason);
    }
    release_signals();
}

void outputs_commit(output_file *outputs, size_t count) {
    prepare_to_write();
    fflush(stdout);

    draft **drafts = allocate(count * sizeof(draft *));
    for (size_t i = 0; i < count; i++)
        if (outputs[i].target) drafts[i] = draft_write(&outputs[i]);
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].target) continue;
        int error = write_all(outputs[i].stream, outputs[i].contents);
        if (error) fail_to_write(outputs[i].path, strerror(error));
        close(outputs[i].stream);
    }
    move_all_into_place(drafts, outputs, count);
    for (size_t i = 0; i < count; i++) {
        if (drafts[i]) draft_free(drafts[i]);
        free(outputs[i].target);
    }
    free(drafts);
}
