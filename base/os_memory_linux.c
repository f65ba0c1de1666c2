/* The process's memory: what lies behind it, and how much more there is. */
#include "base/os.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *os_allocate_aligned(size_t alignment, size_t size) {
    return aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

void os_free_aligned(void *memory) {
    free(memory);
}

/* A line of /proc/self/maps reads "start-end rwxs offset major:minor inode name". Gives the pages from `address` on. */
static os_pages read_mapping(char *line, uintptr_t address, uintptr_t *end, bool *is_writable) {
    uintptr_t start = strtoull(line, &line, 16);
    *end = strtoull(line + 1, &line, 16);
    if (start > address) return (os_pages){.kind = OS_PAGES_MIXED};
    os_pages found = {.kind = line[4] == 's' ? OS_PAGES_SHARED : OS_PAGES_PRIVATE};
    *is_writable = line[2] == 'w';
    if (found.kind == OS_PAGES_PRIVATE) return found;
    found.offset = strtoull(line + 5, &line, 16) + (address - start);
    found.device = strtoull(line, &line, 16) << 32;
    found.device |= strtoull(line + 1, &line, 16);
    found.file = strtoull(line, NULL, 10);
    return found;
}

static bool pages_continue(os_pages first, size_t distance, os_pages next) {
    if (first.kind != OS_PAGES_SHARED) return next.kind == first.kind;
    return next.kind == first.kind && next.device == first.device && next.file == first.file &&
           next.offset == first.offset + distance;
}

os_pages os_find_pages(uintptr_t start, size_t size) {
    os_pages first = {.kind = OS_PAGES_MIXED};
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return first;
    char *line = NULL;
    size_t room = 0, covered = 0;
    while (covered < size && getline(&line, &room, maps) > 0) {
        uintptr_t end;
        os_pages next = read_mapping(line, start + covered, &end, &(bool){false});
        if (end <= start + covered) continue;
        if (covered == 0) first = next;
        if (!pages_continue(first, covered, next)) break;
        covered = end - start;
    }
    free(line);
    fclose(maps);
    return covered >= size ? first : (os_pages){.kind = OS_PAGES_MIXED};
}

size_t os_find_protection(uintptr_t start, size_t size, bool *is_writable) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return 0;
    char *line = NULL;
    size_t room = 0, covered = 0;
    while (covered < size && getline(&line, &room, maps) > 0) {
        uintptr_t end;
        bool can_write = false;
        os_pages next = read_mapping(line, start + covered, &end, &can_write);
        if (end <= start + covered) continue;
        if (next.kind == OS_PAGES_MIXED || (covered > 0 && can_write != *is_writable)) break;
        *is_writable = can_write;
        covered = end - start;
    }
    free(line);
    fclose(maps);
    return covered < size ? covered : size;
}

static bool could_map(size_t size) {
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

/* What malloc() keeps of freed memory counts too, but threads and libraries need some that is new. */
bool os_could_allocate(size_t size, size_t spare) {
    if (could_map(size + spare)) return true;
    void *volatile trial = malloc(size + 1);
    size_t kept = mallinfo2().fordblks, least_new = spare / 8;
    bool could = trial && could_map(kept < spare - least_new ? spare - kept : least_new);
    free(trial);
    return could;
}

/* Empty if it cannot be read. */
static void read_system_text(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0) close(file);
}

/* The lowest limit of the process's control group and those above it, in one version's hierarchy. */
static size_t control_group_limit(const char *groups, const char *label, const char *mount, const char *file) {
    const char *group = strstr(groups, label);
    if (!group) return SIZE_MAX;
    group += strlen(label);
    size_t lowest = SIZE_MAX, length = strcspn(group, "\n");
    for (size_t end = 0; end <= length; end++) {
        if (end < length && group[end] != '/') continue;
        char path[OS_PATH_SIZE], text[32];
        snprintf(path, sizeof path, "%s%.*s/%s", mount, (int)end, group, file);
        read_system_text(path, text, sizeof text);
        size_t limit = strtoull(text, NULL, 10); /* 0 for "max" */
        if (limit > 0 && limit < lowest) lowest = limit;
    }
    return lowest;
}

size_t os_memory_limit(void) {
    char groups[OS_PATH_SIZE] = "\n";
    read_system_text("/proc/self/cgroup", groups + 1, sizeof groups - 1);
    size_t first = control_group_limit(groups, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    size_t second = control_group_limit(groups, "\n0::", "/sys/fs/cgroup", "memory.max");
    return first < second ? first : second;
}
