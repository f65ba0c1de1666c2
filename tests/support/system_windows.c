#include "tests/support/system.h"

#include <criterion/criterion.h>
#include <windows.h>

const bool system_names_mapped_files = false;

void *read_only_copy(const void *bytes, size_t size) {
    void *copy = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    cr_assert(copy && VirtualProtect(memcpy(copy, bytes, size), size, PAGE_READONLY, &(DWORD){0}));
    return copy;
}

memory_file new_memory_file(size_t size) {
    HANDLE file = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    cr_assert(file);
    return (memory_file)file;
}

static char *map(void *address, memory_file file, size_t offset, size_t size) {
    char *mapped = MapViewOfFileEx((HANDLE)file, FILE_MAP_WRITE, 0, (DWORD)offset, size, address);
    cr_assert(mapped, "error %lu", GetLastError());
    return mapped;
}

char *map_file(memory_file file, size_t offset, size_t size) {
    return map(NULL, file, offset, size);
}

char *map_file_twice_in_a_row(memory_file file, size_t size) {
    char *room = VirtualAlloc(NULL, 2 * size, MEM_RESERVE, PAGE_NOACCESS);
    cr_assert(room && VirtualFree(room, 0, MEM_RELEASE));
    map(room + size, file, 0, size);
    return map(room, file, 0, size);
}

/* Wine accepts these limits and ignores them. The stack has the size that the program was linked with. */
void cap_resources(void) {
    enum { TICKS_PER_SECOND = 10000000 };
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation = {.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_PROCESS_MEMORY,
                                  .PerProcessUserTimeLimit.QuadPart = 30LL * TICKS_PER_SECOND},
        .ProcessMemoryLimit = (size_t)1 << 30};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    cr_assert(job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
              AssignProcessToJobObject(job, GetCurrentProcess()));
}
