#include "tests/support/tour/scene.h"

#include "kernels.spv.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

void give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

/* The next free place in one of the scene's arrays. */
#define NEXT(self, kind) (&(self)->kind##s[take(&(self)->kind##_count)])

static size_t take(size_t *count) {
    REQUIRE_THAT(*count < SCENE_HANDLES);
    return (*count)++;
}

static ambi_status create_queues(scene *self) {
    ambi_queue_desc timing = {.size = sizeof timing, .flags = AMBI_QUEUE_TIMING};
    TRY(ambi_queue_create(self->context, NULL, &self->queue));
    return ambi_queue_create(self->context, &timing, &self->timing_queue);
}

ambi_status scene_open(scene *self) {
    *self = (scene){0};
    TRY(ambi_context_create(NULL, &self->context));
    TRY(ambi_context_get_device(self->context, &self->device));
    return create_queues(self);
}

ambi_status scene_join(scene *self, const scene *host, bool shares_queues) {
    *self = (scene){.host = host, .device = host->device, .context = host->context, .module = host->module};
    REQUIRE_OK(ambi_context_retain(self->context));
    if (self->module) REQUIRE_OK(ambi_module_retain(self->module));
    if (!shares_queues) return create_queues(self);
    REQUIRE_OK(ambi_queue_retain(self->queue = host->queue));
    return ambi_queue_retain(self->timing_queue = host->timing_queue);
}

/* The context goes first, and nothing is waited for: any order must do, at any time. */
void scene_close(scene *self) {
    REQUIRE_OK(ambi_context_release(self->context));
    for (size_t i = 0; i < SCENE_HANDLES; i++) {
        REQUIRE_OK(ambi_buffer_release(self->buffers[i]));
        REQUIRE_OK(ambi_kernel_release(self->kernels[i]));
        REQUIRE_OK(ambi_event_release(self->events[i]));
    }
    REQUIRE_OK(ambi_module_release(self->module));
    REQUIRE_OK(ambi_module_release(self->other_module));
    REQUIRE_OK(ambi_image_release(self->image));
    REQUIRE_OK(ambi_sampler_release(self->sampler));
    REQUIRE_OK(ambi_graph_release(self->graph));
    REQUIRE_OK(ambi_graph_release(self->other_graph));
    for (size_t i = 0; i < COUNT_OF(self->parameters); i++) REQUIRE_OK(ambi_parameter_release(self->parameters[i]));
    ambi_queue *queues[] = {self->queue, self->timing_queue, self->own_queue};
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        /* The end of a context waits for its work, but a host's context goes on. */
        if (self->host && queues[i]) REQUIRE_OK(ambi_queue_finish(queues[i]));
        REQUIRE_OK(ambi_queue_release(queues[i]));
    }
    for (size_t i = 0; i < self->array_count; i++) munmap(self->arrays[i].values, self->arrays[i].size);
}

ambi_status scene_own_queue(scene *self, ambi_queue **queue) {
    if (!self->own_queue) TRY(ambi_queue_create(self->context, NULL, &self->own_queue));
    *queue = self->own_queue;
    return AMBI_OK;
}

ambi_status scene_buffer(scene *self, ambi_memory_kind kind, size_t count, ambi_buffer **buffer) {
    TRY(ambi_buffer_create(self->context, kind, count * sizeof(uint32_t), buffer));
    *NEXT(self, buffer) = *buffer;
    return AMBI_OK;
}

static ambi_status create_kernel(scene *self, ambi_module *module, const char *name, ambi_kernel **kernel) {
    TRY(ambi_kernel_create(module, name, kernel));
    *NEXT(self, kernel) = *kernel;
    return AMBI_OK;
}

ambi_status scene_kernel(scene *self, const char *name, ambi_kernel **kernel) {
    for (size_t i = 0; self->host && i < self->host->kernel_count; i++) {
        const ambi_kernel_info *info;
        TRY(ambi_kernel_get_info(self->host->kernels[i], &info));
        if (strcmp(info->name, name) == 0)
            return ambi_kernel_retain(*NEXT(self, kernel) = *kernel = self->host->kernels[i]);
    }
    if (!self->module) TRY(ambi_module_load(self->context, kernels_spv, kernels_spv_size, NULL, &self->module));
    return create_kernel(self, self->module, name, kernel);
}

ambi_status scene_other_kernel(scene *self, const char *name, ambi_kernel **kernel) {
    return create_kernel(self, self->other_module, name, kernel);
}

ambi_status scene_event(scene *self, ambi_queue *queue, ambi_event **event) {
    TRY(ambi_event_record(queue, event));
    *NEXT(self, event) = *event;
    return AMBI_OK;
}

uint32_t *scene_ramp(scene *self, size_t count, uint32_t first) {
    size_t size = count * sizeof(uint32_t);
    uint32_t *values = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    REQUIRE_THAT(values != MAP_FAILED);
    for (size_t i = 0; i < count; i++) values[i] = first + (uint32_t)i;
    *NEXT(self, array) = (scene_array){values, size};
    return values;
}

ambi_status scene_ramp_buffer(scene *self, ambi_memory_kind kind, size_t count, ambi_buffer **buffer) {
    TRY(scene_buffer(self, kind, count, buffer));
    return ambi_write(self->queue, *buffer, 0, scene_ramp(self, count, 0), count * sizeof(uint32_t));
}

bool scene_is_captured(void) {
    return getenv("SetCommandStreamReceiver") || getenv("AMBI_I915_MODEL");
}

void scene_check(const uint32_t *values, size_t count, uint32_t first, uint32_t step) {
    if (scene_is_captured()) return;
    for (size_t i = 0; i < count; i++) {
        uint32_t expected = first + (uint32_t)i * step;
        if (values[i] != expected) give_up("value %zu of %zu is %#x, not %#x", i, count, values[i], expected);
    }
}

ambi_status scene_check_buffer(scene *self, ambi_buffer *buffer, size_t offset, size_t count, uint32_t first,
                               uint32_t step) {
    uint32_t *values = scene_ramp(self, count, ~first);
    TRY(ambi_read(self->queue, buffer, offset, values, count * sizeof *values));
    scene_check(values, count, first, step);
    return AMBI_OK;
}
