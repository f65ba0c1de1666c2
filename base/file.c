#include "base/file.h"

#include "base/os.h"

#include <errno.h>
#include <stdlib.h>

static int read_stream(FILE *file, size_t limit, void **bytes, size_t *size) {
    for (size_t capacity = (size_t)1 << 16;; capacity *= 2) {
        char *grown = realloc(*bytes, capacity);
        if (!grown) return ENOMEM;
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
        if (ferror(file)) return errno;
        if (*size > limit) return EFBIG;
        if (feof(file)) return 0;
    }
}

int file_read(const char *path, size_t limit, void **bytes, size_t *size) {
    *bytes = NULL;
    *size = 0;
    FILE *file;
    int error = os_open_file(path, &file);
    if (error) return error;
    error = read_stream(file, limit, bytes, size);
    fclose(file);
    if (error) {
        free(*bytes);
        *bytes = NULL;
    }
    return error;
}
