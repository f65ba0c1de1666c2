/* An OpenCL and Level Zero driver without devices. FAKE_FAULT=crash, trap, hang or exit says how it fails when it
 * starts. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

enum { OPENCL_NO_PLATFORM = -1001, LEVEL_ZERO_UNINITIALIZED = 0x78000001 };

static void start(void) {
    const char *fault = CAN_FAIL ? getenv("FAKE_FAULT") : NULL;
    if (!fault) return;
    fputs("fake driver: giving up\n", stderr);
    if (strcmp(fault, "exit") == 0) exit(3);
    if (strcmp(fault, "crash") == 0) abort();
    if (strcmp(fault, "trap") == 0) __builtin_trap();
    for (;;) sleep(1);
}

static int32_t list_platforms(uint32_t capacity, void *platforms, uint32_t *count) {
    (void)capacity;
    (void)platforms;
    start();
    if (count) *count = 0;
    return OPENCL_NO_PLATFORM;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms : NULL;
}

/* The loader looks for this, but has no platform to call it with. */
EXPORTED int32_t clGetPlatformInfo(void) {
    return OPENCL_NO_PLATFORM;
}

EXPORTED uint32_t zeGetGlobalProcAddrTable(void) {
    start();
    return LEVEL_ZERO_UNINITIALIZED;
}
