#include "system.h"

#include "opencl.h"
#include "support.h"

#include <errno.h>
#include <windows.h>

#define MOST_POISON (4 * MIB) /* these pages cost memory, so the rest of a larger allocation holds zeros */

static bool (*fault_handler)(const char *address);

static cl_mem *pointer_arguments;
static size_t pointer_argument_count;

size_t system_page_size(void) {
    return 4 * KIB;
}

char *system_reserve(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

void system_release(char *reserved, size_t size) {
    (void)size;
    VirtualFree(reserved, 0, MEM_RELEASE);
}

bool system_map_poison(char *pages, size_t size, bool is_accessible) {
    if (!VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE)) return false;
    memset(pages, POISON, size < MOST_POISON ? size : MOST_POISON);
    system_protect(pages, size, is_accessible);
    return true;
}

void system_unmap(char *pages, size_t size) {
    if (!VirtualFree(pages, size, MEM_DECOMMIT)) give_up("VirtualFree: error %lu", GetLastError());
}

void system_protect(char *pages, size_t size, bool is_accessible) {
    if (!VirtualProtect(pages, size, is_accessible ? PAGE_READWRITE : PAGE_NOACCESS, &(DWORD){0}))
        give_up("VirtualProtect: error %lu", GetLastError());
}

static LONG WINAPI handle_exception(EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    bool is_handled = record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION &&
                      fault_handler((const char *)record->ExceptionInformation[1]);
    return is_handled ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

void system_catch_faults(bool (*handle)(const char *address)) {
    fault_handler = handle;
    AddVectoredExceptionHandler(TRUE, handle_exception);
}

void system_in_forked_child(void (*run)(void)) {
    (void)run;
}

bool system_wait_until(pthread_cond_t *condition, pthread_mutex_t *held, uint64_t nanoseconds) {
    uint64_t now = now_in_nanoseconds();
    if (now >= nanoseconds) return false;
    struct timespec left = timespec_of(nanoseconds - now);
    return pthread_cond_timedwait_relative_np(condition, held, &left) != ETIMEDOUT ||
           now_in_nanoseconds() < nanoseconds;
}

/* Wine's OpenCL has no SVM. But PoCL uses the host's memory in place, and holds no kernel to the size of a buffer. */
cl_int system_set_pointer_argument(cl_kernel kernel, cl_uint index, void *pointer) {
    if (!pointer) return clSetKernelArg(kernel, index, sizeof(cl_mem), NULL);
    cl_int status;
    cl_mem buffer = clCreateBuffer(opencl()->context, CL_MEM_USE_HOST_PTR, 1, pointer, &status);
    opencl_check(status, "clCreateBuffer");
    pointer_arguments = grow(pointer_arguments, pointer_argument_count, sizeof(cl_mem));
    pointer_arguments[pointer_argument_count++] = buffer;
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
}

void system_forget_pointer_arguments(void) {
    while (pointer_argument_count > 0) clReleaseMemObject(pointer_arguments[--pointer_argument_count]);
}
