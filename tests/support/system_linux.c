#include "tests/support/system.h"

#include <criterion/criterion.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* A sanitizer reserves terabytes of addresses, and its frames are larger. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAPS_MEMORY false
#else
#define CAPS_MEMORY true
#endif

const bool system_names_mapped_files = true;

static char *map(void *address, size_t size, int flags, memory_file file, size_t offset) {
    char *mapped = mmap(address, size, PROT_READ | PROT_WRITE, flags, (int)file, (off_t)offset);
    cr_assert_neq(mapped, MAP_FAILED);
    return mapped;
}

void *read_only_copy(const void *bytes, size_t size) {
    void *copy = memcpy(map(NULL, size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes, size);
    cr_assert_eq(mprotect(copy, size, PROT_READ), 0);
    return copy;
}

memory_file new_memory_file(size_t size) {
    int file = memfd_create("test", 0);
    cr_assert(file >= 0 && ftruncate(file, (off_t)size) == 0);
    return file;
}

char *map_file(memory_file file, size_t offset, size_t size) {
    return map(NULL, size, MAP_SHARED, file, offset);
}

char *map_file_twice_in_a_row(memory_file file, size_t size) {
    char *first = map_file(file, 0, 2 * size);
    map(first + size, size, MAP_SHARED | MAP_FIXED, file, 0);
    return first;
}

static void cap(int resource, rlim_t most) {
    cr_assert_eq(setrlimit(resource, &(struct rlimit){most, most}), 0);
}

void cap_resources(void) {
    cap(RLIMIT_CPU, 30);
    if (CAPS_MEMORY) cap(RLIMIT_DATA, (rlim_t)1 << 30);
    if (CAPS_MEMORY) cap(RLIMIT_STACK, 512 << 10);
}
