/* The process's memory: what lies behind it, and how much more there is. */
#include "base/os_shared_windows.h"

#include <malloc.h>

void *os_allocate_aligned(size_t alignment, size_t size) {
    return _aligned_malloc(size + !size, alignment);
}

void os_free_aligned(void *memory) {
    _aligned_free(memory);
}

/* `end` is where the pages stop being like those at `address`. */
static bool find_region(uintptr_t address, MEMORY_BASIC_INFORMATION *region, uintptr_t *end) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (!VirtualQuery((const void *)address, region, sizeof *region) || region->State != MEM_COMMIT) return false;
    *end = (uintptr_t)region->BaseAddress + region->RegionSize;
    return true;
}

/* Windows does not say which part of which file a view shows, so each view counts as a file of its own. */
os_pages os_find_pages(uintptr_t start, size_t size) {
    os_pages first = {.kind = OS_PAGES_MIXED};
    for (uintptr_t at = start, end; at - start < size; at = end) {
        MEMORY_BASIC_INFORMATION region;
        if (!find_region(at, &region, &end)) return (os_pages){.kind = OS_PAGES_MIXED};
        uintptr_t view = (uintptr_t)region.AllocationBase;
        os_pages next = region.Type == MEM_MAPPED ? (os_pages){OS_PAGES_SHARED, .file = view, .offset = at - view}
                                                  : (os_pages){.kind = OS_PAGES_PRIVATE};
        if (at == start) first = next;
        if (next.kind != first.kind || next.file != first.file) return (os_pages){.kind = OS_PAGES_MIXED};
    }
    return first;
}

size_t os_find_protection(uintptr_t start, size_t size, bool *is_writable) {
    enum { WRITABLE = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY };
    size_t covered = 0;
    MEMORY_BASIC_INFORMATION region;
    for (uintptr_t end; covered < size && find_region(start + covered, &region, &end); covered = end - start) {
        bool can_write = region.Protect & WRITABLE;
        if (covered > 0 && can_write != *is_writable) break;
        *is_writable = can_write;
    }
    return covered < size ? covered : size;
}

bool os_could_allocate(size_t size, size_t spare) {
    void *trial = VirtualAlloc(NULL, size + spare, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return trial && VirtualFree(trial, 0, MEM_RELEASE);
}

/* Windows kills no process for its memory. A job's limit makes allocations fail instead. */
size_t os_memory_limit(void) {
    return SIZE_MAX;
}
