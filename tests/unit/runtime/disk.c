/* The linker's --wrap sends libambi's writes, and no driver's, through here. */
#include "tests/unit/runtime/support.h"

#include <errno.h>
#include <unistd.h>

static atomic_bool disk_is_full;

void use_full_disk(bool is_full) {
    disk_is_full = is_full;
}

ssize_t __real_write(int file, const void *bytes, size_t size);

/* A full disk still takes a few bytes. */
ssize_t __wrap_write(int file, const void *bytes, size_t size) {
    if (!disk_is_full || size < 100) return __real_write(file, bytes, size);
    errno = ENOSPC;
    return -1;
}
