/* A runner is one way to use a device: through Ambi, or by hand through another API. A case is written once against
 * this interface, so every runner does the same work.
 *
 * Errors stick. A failed call leaves its message in the runner and returns NULL; callers look at runner_failed()
 * before they use what it made. The CUDA plug-in includes this header too, so it is also C++. */
#ifndef AMBI_BENCH_RUNNER_H
#define AMBI_BENCH_RUNNER_H

#include "base/compiler.h"
#include "base/numbers.h"
#include "bench/harness/system.h"
#include "bench/runners/programs.h"

#include <ambi/ambi.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_CALL_ARGS = 6, RUNNER_ERROR_SIZE = 2048 };

/* A kernel, or a library's routine, with all that a launch needs. Buffers in `args` are the runner's own. */
typedef struct {
    const char *name;
    ambi_range range;
    ambi_arg args[MAX_CALL_ARGS];
    size_t arg_count;
    void *handle; /* the runner's, from bind() to unbind() */
} call;

/* Where an argument's value is: a number, a handle, or the bytes of a struct. */
static inline const void *arg_bytes(const ambi_arg *arg) {
    return arg->kind == AMBI_ARG_VALUE && arg->number == AMBI_NUMBER_NONE ? arg->as.pointer : &arg->as;
}

/* In a graph, a uint that is the number of the step. */
static inline ambi_arg step_arg(void) {
    return ambi_arg_int(UINT64_MAX, sizeof(uint32_t));
}

static inline bool is_step_arg(ambi_arg arg) {
    return arg.number == AMBI_NUMBER_INT && arg.size == sizeof(uint32_t) && arg.as.bits == UINT64_MAX;
}

/* What goes into a graph. Only the runners for Ambi and CUDA look past the calls. */
typedef struct {
    const call *calls;
    size_t count;
    size_t steps;    /* how often a replay runs the calls */
    void *condition; /* a buffer or NULL; the steps end early once its first word is 0 */
    bool is_unfused;
} recording;

/* Choices that a careful programmer would settle by trying both. The harness does so for each baseline. */
typedef enum {
    STYLE_PLAIN, /* blocking transfers; the driver picks group sizes */
    STYLE_TUNED, /* queued transfers and a wait, in more chunks if staged; groups of TUNED_GROUP_SIZE */
    STYLE_COUNT
} runner_style;
enum { TUNED_GROUP_SIZE = 256 };

typedef struct {
    void *host;
    void *handle; /* the runner's */
} pinned_memory;

typedef struct runner runner;

typedef struct {
    const char *name;
    size_t size; /* of its own struct, which starts with a runner */
    bool has_styles;

    void (*open)(runner *base);
    void (*close)(runner *base); /* also after open() has failed */

    void *(*allocate)(runner *base, size_t size);
    void (*release)(runner *base, void *buffer); /* queued work may still use it */
    /* Both take any host memory, and return when the data has arrived. */
    void (*write)(runner *base, void *buffer, const void *source, size_t size);
    void (*read)(runner *base, void *buffer, void *destination, size_t size);

    /* Host memory that the device can reach without the driver's copy. Only the native runners have these. */
    pinned_memory (*pin)(runner *base, size_t size);
    void (*unpin)(runner *base, pinned_memory memory); /* also after pin() has failed */

    /* NULL for a library, which has its code built in. */
    void *(*load)(runner *base, const program *code, size_t producer);
    void (*unload)(runner *base, void *module);

    /* Does ahead of time all that the API allows. */
    void (*bind)(runner *base, void *module, call *work);
    void (*unbind)(runner *base, call *work);
    /* One argument has changed. NULL if launch() passes them all anyway. */
    void (*update)(runner *base, call *work, size_t index);
    void (*launch)(runner *base, const call *work);
    void (*finish)(runner *base);

    /* NULL if the API has no graphs. A case either replays or launches; finish() waits for both. */
    void *(*record)(runner *base, const recording *wanted);
    void (*replay)(runner *base, void *graph);
    void (*discard)(runner *base, void *graph);
} runner_ops;

struct runner {
    const runner_ops *ops;
    const ambi_device_info *device;
    unsigned twin; /* how many devices of this name come before it, which tells identical cards apart */
    runner_style style;
    void *modules[PROGRAM_COUNT][MAX_PRODUCERS];
    char error[RUNNER_ERROR_SIZE];
};

static inline bool runner_failed(const runner *self) {
    return self->error[0] != '\0';
}

/* Keeps the first message, which is the cause of any that follow. */
PRINTF_LIKE(2) static inline void runner_fail(runner *self, const char *format, ...) {
    if (runner_failed(self)) return;
    va_list args;
    va_start(args, format);
    vsnprintf(self->error, sizeof self->error, format, args);
    va_end(args);
}

/* For APIs in which 0 is success. Returns whether the call succeeded. */
static inline bool runner_check(runner *self, const char *function, int code) {
    if (code != 0) runner_fail(self, "%s failed with %d (0x%x)", function, code, (unsigned)code);
    return code == 0;
}

extern const runner_ops ambi_runner;
extern const runner_ops opencl_runner;
extern const runner_ops level_zero_runner;
const runner_ops *clblast_runner(void);
const runner_ops *staged_runner(void);

/* The API under the device's backend. */
static inline const runner_ops *native_runner(const ambi_device_info *device) {
    return device->backend == AMBI_BACKEND_OPENCL ? &opencl_runner : &level_zero_runner;
}

/* From plug-ins. If one does not load: NULL, and `reason` says why. */
const runner_ops *viennacl_runner(const char **reason);
const runner_ops *cuda_runner(const char **reason);

/* Never NULL: look at runner_failed(), and close it either way. */
runner *runner_open(const runner_ops *ops, const ambi_device_info *device);
void runner_close(runner *self);

/* Loads a program once for each runner. */
void *runner_module(runner *self, program_id id, size_t producer);

/* For a runner that loads a library by hand. Failure is noted in the runner. */
#ifdef __cplusplus
#define FUNCTION_POINTER(name) decltype(&::name) name; /* NOLINT(bugprone-macro-parentheses) */
#else
#define FUNCTION_POINTER(name) __typeof__(name) *(name);
#endif
void *runner_open_library(runner *self, library_id id);
void runner_find_function(runner *self, void *library, const char *name, void *function_pointer);

/* Whether a driver's name for a device is the runner's device. Call it for each in the driver's order. */
static inline bool runner_is_device(const runner *self, const char *name, unsigned *twins_seen) {
    const char *found = strstr(name, self->device->name); /* drivers pad names with spaces */
    if (!found || found != name + strspn(name, " ")) return false;
    const char *rest = found + strlen(self->device->name);
    return rest[strspn(rest, " ")] == '\0' && (*twins_seen)++ == self->twin;
}

#endif
