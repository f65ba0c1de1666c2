/* A context and its queues, on the device that the environment names. A scene keeps the handles that a test makes, so
 * that the test can stop at any failure. It does without Criterion, which ThreadSanitizer cannot run. */
#ifndef AMBI_TESTS_SUPPORT_TOUR_SCENE_H
#define AMBI_TESTS_SUPPORT_TOUR_SCENE_H

#include "base/error.h"
#include "base/numbers.h"

#include <ambi/ambi.h>
#include <string.h>

/* Prints the reason, and ends the process. */
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

#define REQUIRE_THAT(condition) ((condition) ? (void)0 : give_up("%s:%d: %s is false", __FILE__, __LINE__, #condition))

#define REQUIRE_OK(call)                                                                                               \
    do {                                                                                                               \
        ambi_status required = (call);                                                                                 \
        if (required != AMBI_OK) give_up("%s: %s: %s", #call, ambi_status_name(required), ambi_error_message());       \
    } while (0)

#undef fail /* of error.h, which is here for TRY; the simulator has a control of that name */

enum { SCENE_HANDLES = 16 };

typedef struct {
    uint32_t *values;
    size_t size;
} scene_array;

typedef struct scene {
    const struct scene *host; /* whose context it uses, or NULL */
    const ambi_device_info *device;
    ambi_context *context;
    ambi_queue *queue;
    ambi_queue *timing_queue;
    ambi_queue *own_queue; /* from scene_own_queue() */
    ambi_module *module;
    ambi_module *other_module;
    ambi_image *image;
    ambi_sampler *sampler;
    ambi_graph *graph;
    ambi_graph *other_graph;
    ambi_parameter *parameters[3];
    ambi_buffer *buffers[SCENE_HANDLES];
    ambi_kernel *kernels[SCENE_HANDLES];
    ambi_event *events[SCENE_HANDLES];
    scene_array arrays[SCENE_HANDLES];
    size_t buffer_count, kernel_count, event_count, array_count;
} scene;

/* Close it whether or not this succeeds. */
ambi_status scene_open(scene *self);
void scene_close(scene *self);

/* Opens a scene with the context, the module and the kernels of `host`, and perhaps its queues. Any number of threads
 * may do so at once. Close it before the host. */
ambi_status scene_join(scene *self, const scene *host, bool shares_queues);

/* A queue that no other scene uses. */
ambi_status scene_own_queue(scene *self, ambi_queue **queue);

ambi_status scene_buffer(scene *self, ambi_memory_kind kind, size_t count, ambi_buffer **buffer);
ambi_status scene_kernel(scene *self, const char *name, ambi_kernel **kernel);
ambi_status scene_other_kernel(scene *self, const char *name, ambi_kernel **kernel); /* of `other_module` */
ambi_status scene_event(scene *self, ambi_queue *queue, ambi_event **event);

/* Host memory that holds first, first + 1, ... and outlives the scene's work. To touch it later is a fault. */
uint32_t *scene_ramp(scene *self, size_t count, uint32_t first);

/* A buffer that holds 0, 1, ... */
ambi_status scene_ramp_buffer(scene *self, ambi_memory_kind kind, size_t count, ambi_buffer **buffer);

/* Whether this is Intel's driver in capture mode or over the stand-in for i915, where nothing runs. */
bool scene_is_captured(void);

/* Fails the test unless values[i] is first + i * step, or nothing runs. */
void scene_check(const uint32_t *values, size_t count, uint32_t first, uint32_t step);

/* Reads `count` values at `offset` bytes, and checks them likewise. */
ambi_status scene_check_buffer(scene *self, ambi_buffer *buffer, size_t offset, size_t count, uint32_t first,
                               uint32_t step);

#endif
