/* One function stands in for every call that the backend can make. That works because all of OpenCL's parameters and
 * results are integers or pointers, which 64-bit systems pass alike, and a callee ignores arguments past its own. */
#include "tests/fakes/opencl/saboteur.h"

#include "backends/opencl/api.h"
#include "base/numbers.h"
#include "tests/fakes/opencl/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void *word;

#define PARAMETERS                                                                                                     \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef word any_function(PARAMETERS);

enum { NVIDIA_ILLEGAL_ACCESS = -9999, MAX_OBJECTS = 1024 };

static const cl_icd_dispatch *driver;

static _Noreturn void breach(const char *name, const char *problem) {
    fprintf(stderr, "saboteur: cl%s %s\n", name, problem);
    abort();
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* ---- Where a call puts what it makes ---- */

/* Places among the arguments, from 1. A call with a place for its error code returns an object or a mapping. */
typedef struct {
    const char *name;
    int code, event;
} outputs;

/* clang-format off */
static const outputs makers[] = {
    {"CreateContext", 6, 0},          {"CreateCommandQueue", 4, 0},      {"CreateBuffer", 5, 0},
    {"CreateSubBuffer", 5, 0},        {"CreateImage", 6, 0},             {"CreateSampler", 5, 0},
    {"CreateKernel", 3, 0},           {"CreateProgramWithSource", 5, 0}, {"CreateProgramWithBinary", 7, 0},
    {"CreateProgramWithIL", 4, 0},    {"CreateUserEvent", 2, 0},         {"EnqueueMapBuffer", 10, 9},
    {"EnqueueNDRangeKernel", 0, 9},   {"EnqueueFillBuffer", 0, 9},       {"EnqueueReadBuffer", 0, 9},
    {"EnqueueWriteBuffer", 0, 9},     {"EnqueueCopyBuffer", 0, 9},       {"EnqueueReadBufferRect", 0, 14},
    {"EnqueueWriteBufferRect", 0, 14}, {"EnqueueCopyBufferRect", 0, 13}, {"EnqueueReadImage", 0, 11},
    {"EnqueueWriteImage", 0, 11},     {"EnqueueUnmapMemObject", 0, 6},   {"EnqueueMigrateMemObjects", 0, 7},
    {"EnqueueMarkerWithWaitList", 0, 4}, {"EnqueueBarrierWithWaitList", 0, 4},
    {"CreateBufferWithProperties", 6, 0},
};
/* clang-format on */

static outputs outputs_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (strcmp(makers[i].name, name) == 0) return makers[i];
    if (starts_with(name, "Create") || starts_with(name, "Enqueue")) breach(name, "needs a row in `makers`");
    return (outputs){0};
}

/* ---- Objects: an entry for each reference ---- */

static pthread_mutex_t objects_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    word handle;
    word mapped; /* the buffer, if `handle` is the address of a mapping */
    const char *maker;
} objects[MAX_OBJECTS];
static size_t object_count;

static void add_object(const char *name, word handle, word mapped) {
    pthread_mutex_lock(&objects_lock);
    if (object_count == MAX_OBJECTS) breach(name, "makes one object too many");
    objects[object_count].handle = handle;
    objects[object_count].mapped = mapped;
    objects[object_count++].maker = name;
    pthread_mutex_unlock(&objects_lock);
}

static void remove_object(const char *name, word handle, word mapped) {
    pthread_mutex_lock(&objects_lock);
    size_t i = 0;
    while (i < object_count && (objects[i].handle != handle || objects[i].mapped != mapped)) i++;
    if (i == object_count) breach(name, "was given something that is not live");
    objects[i] = objects[--object_count];
    pthread_mutex_unlock(&objects_lock);
}

static size_t live_objects(void) {
    pthread_mutex_lock(&objects_lock);
    size_t count = object_count;
    pthread_mutex_unlock(&objects_lock);
    return count;
}

/* ---- Failures ---- */

static _Atomic int64_t calls_left;
static atomic_bool will_lose, is_lost;
static pthread_rwlock_t in_driver = PTHREAD_RWLOCK_INITIALIZER; /* each call reads it */

static void arm(uint64_t nth, bool loses) {
    is_lost = false;
    will_lose = loses;
    calls_left = (int64_t)nth;
}

static bool is_armed(void) {
    return calls_left > 0;
}

static void open_gates(void) {
    pthread_mutex_lock(&objects_lock);
    for (size_t i = 0; i < object_count; i++)
        if (strcmp(objects[i].maker, "CreateUserEvent") == 0)
            driver->clSetUserEventStatus(objects[i].handle, CL_COMPLETE);
    pthread_mutex_unlock(&objects_lock);
}

/* A lost device touches nothing more. The real one cannot be stopped, so its work is run to the end instead. */
static void settle(void) {
    open_gates();
    pthread_rwlock_wrlock(&in_driver);
    open_gates();
    for (size_t i = 0; i < object_count; i++)
        if (strcmp(objects[i].maker, "CreateCommandQueue") == 0) driver->clFinish(objects[i].handle);
    pthread_rwlock_unlock(&in_driver);
}

static void unmap(cl_mem buffer, void *address) {
    cl_context context;
    cl_device_id device;
    driver->clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    driver->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    cl_command_queue queue = driver->clCreateCommandQueue(context, device, 0, NULL);
    driver->clEnqueueUnmapMemObject(queue, buffer, address, 0, NULL, NULL);
    driver->clFinish(queue);
    driver->clReleaseCommandQueue(queue);
}

/* A lost device cannot unmap, so its mappings go with their buffer. The real one would keep both. */
static void end_mappings(cl_mem buffer) {
    pthread_mutex_lock(&objects_lock);
    for (size_t i = object_count; i-- > 0;) {
        if (objects[i].mapped != buffer) continue;
        unmap(buffer, objects[i].handle);
        objects[i] = objects[--object_count];
    }
    pthread_mutex_unlock(&objects_lock);
}

static cl_int choose_failure(void) {
    bool strikes = calls_left-- == 1;
    if (strikes && will_lose) is_lost = true;
    if (is_lost) return NVIDIA_ILLEGAL_ACCESS;
    return strikes ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

/* ---- Calls ---- */

static void note_success(const char *name, outputs places, const word *arguments, word result) {
    if (places.code) add_object(name, result, starts_with(name, "EnqueueMap") ? arguments[1] : NULL);
    if (places.event && arguments[places.event - 1]) add_object(name, *(word *)arguments[places.event - 1], NULL);
    if (starts_with(name, "Retain")) add_object(name, arguments[0], NULL);
    if (starts_with(name, "EnqueueUnmap")) remove_object(name, arguments[2], arguments[1]);
}

/* These two have no error code. */
static word intercept_svm(const char *name, any_function *real, PARAMETERS) {
    if (strcmp(name, "SVMFree") == 0) {
        remove_object(name, b, NULL);
        return real(ARGUMENTS);
    }
    word memory = choose_failure() ? NULL : real(ARGUMENTS);
    if (memory) add_object(name, memory, NULL);
    if (!memory && is_lost) settle();
    return memory;
}

static word intercept(const char *name, any_function *real, PARAMETERS) {
    if (starts_with(name, "GetExtensionFunctionAddress")) return NULL; /* its calls would go past the layer */
    if (starts_with(name, "SVM")) return intercept_svm(name, real, ARGUMENTS);
    /* A step of freeing SVM, which drivers answer from the object itself. */
    if (strcmp(name, "GetMemObjectInfo") == 0 && (cl_mem_info)(uintptr_t)b == CL_MEM_HOST_PTR) return real(ARGUMENTS);
    const word arguments[] = {ARGUMENTS};
    outputs places = outputs_of(name);
    bool releases = starts_with(name, "Release");
    word result = NULL;

    pthread_rwlock_rdlock(&in_driver);
    cl_int failure = releases ? CL_SUCCESS : choose_failure();
    if (releases) remove_object(name, a, NULL);
    if (is_lost && strcmp(name, "ReleaseMemObject") == 0) end_mappings(a);
    if (!failure) result = real(ARGUMENTS);
    if (!failure && (places.code ? result != NULL : (cl_int)(intptr_t)result == CL_SUCCESS))
        note_success(name, places, arguments, result);
    pthread_rwlock_unlock(&in_driver);

    /* Another thread may have lost the device while this one waited. */
    bool made_nothing = !places.code && !(places.event && arguments[places.event - 1]) && !starts_with(name, "Retain");
    if (is_lost && made_nothing && !releases) failure = NVIDIA_ILLEGAL_ACCESS;
    if (!failure) return result;
    if (is_lost) settle();
    if (!places.code) return (word)(intptr_t)failure;
    if (arguments[places.code - 1]) *(cl_int *)arguments[places.code - 1] = failure;
    return NULL;
}

#define EVERY_FUNCTION(X) OPENCL_FUNCTIONS(X) OPENCL_LATER_FUNCTIONS(X)

#define DEFINE(name)                                                                                                   \
    static word intercept_##name(PARAMETERS) {                                                                         \
        return intercept(#name, (any_function *)(void (*)(void))driver->cl##name, ARGUMENTS);                          \
    }
EVERY_FUNCTION(DEFINE)

EXPORT const saboteur_controls saboteur_control = {arm, is_armed, live_objects};

const cl_icd_dispatch *layer_start(const cl_icd_dispatch *target) {
#define ENTRY(name) .cl##name = (__typeof__(&cl##name))(void (*)(void))intercept_##name,
    static const cl_icd_dispatch layer = {EVERY_FUNCTION(ENTRY)};
    driver = target;
    return &layer;
}
