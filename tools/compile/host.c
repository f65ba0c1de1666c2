/* The part of host.h that is the same on every system. */
#include "tools/compile/host.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_FILE_MIB = 1024 };

blob host_read_and_close(FILE *file, const char *name) {
    blob contents = {0};
    char piece[1 << 14];
    size_t size;
    do {
        size = fread(piece, 1, sizeof piece, file);
        blob_append(&contents, piece, size);
        if (contents.size >> 20 >= LARGEST_FILE_MIB)
            compile_fail("%s is larger than the limit of %d MiB", name, LARGEST_FILE_MIB);
    } while (size == sizeof piece);
    if (ferror(file)) compile_fail("cannot read %s: %s", name, strerror(errno));
    fclose(file);
    return contents;
}

blob host_read(const char *path) {
    FILE *file = strcmp(path, "-") == 0 ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rb");
    if (!file) compile_fail("cannot read %s: %s", path, strerror(errno));
    return host_read_and_close(file, path);
}

void host_write(const char *path, const blob *contents) {
    FILE *file = strcmp(path, "-") == 0 ? fdopen(dup(STDOUT_FILENO), "wb") : fopen(path, "wb");
    if (!file || fwrite(contents->data, 1, contents->size, file) != contents->size || fclose(file) != 0)
        compile_fail("cannot write %s: %s", path, strerror(errno));
}

void run_result_free(run_result *result) {
    blob_free(&result->output);
    blob_free(&result->messages);
    blob_free(&result->side_output);
}
