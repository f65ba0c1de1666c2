/* Native handles. To the runtime they are plain pointers; only the public calls here know their types. */
#include "runtime/context/lifecycle.h"
#include "runtime/memory/buffer.h"
#include "runtime/queue/queue.h"

#include <ambi/interop.h>

static ambi_status enter(const void *handle, const object_type *type, ambi_backend wanted) {
    TRY(handle_enter(handle, type));
    const ambi_context *context = type == &context_type ? handle : ((const object *)handle)->context;
    if (context->backend->id == wanted) return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED,
                "the context runs on %s, so it has no handles of the other API; choose the backend in its descriptor",
                context->device->id);
}

static ambi_status expose(stream *runner, void **native) {
    atomic_store(&runner->is_exposed, true);
    /* With this marker, no other thread needs to add one to follow the stream. */
    if (runner->context->backend->has_one_thread_queues) TRY(stream_flush(runner));
    light_lock_take(&runner->submit_lock);
    ambi_status status = BACKEND(runner->context, queue_expose, runner->queue, native);
    light_lock_release(&runner->submit_lock);
    return status;
}

static ambi_status get_queue(ambi_backend wanted, ambi_queue *queue, void **native) {
    REQUIRE_RESULT(native);
    TRY(enter(queue, &queue_type, wanted));
    TRY(queue_enter_unrecorded(queue, "native work"));
    return expose(queue->stream, native);
}

static ambi_status adopt_context(ambi_backend choice, void *native, void *native_device, const ambi_context_desc *desc,
                                 ambi_context **context) {
    REQUIRE_RESULT(context);
    REQUIRE(native);
    device_list list;
    TRY(devices_list(choice, &list));
    for (uint32_t i = 0; i < list.count; i++)
        if (list.devices[i].facts->handle == native_device)
            return context_create(&list.devices[i], native, desc, context);
    return fail(AMBI_ERROR_NO_DEVICE,
                "%p is not one of the %s devices that `ambi devices` lists; a sub-device cannot be adopted",
                native_device, list.title);
}

static ambi_status adopt_queue(ambi_backend wanted, ambi_context *context, void *native, ambi_queue **queue) {
    REQUIRE_RESULT(queue);
    TRY(enter(context, &context_type, wanted));
    REQUIRE(native);
    ambi_queue *self;
    TRY(queue_create(context, false, native, &self));
    /* It may have been adopted before, and have had the application's commands since. */
    ambi_status status = expose(self->stream, &native);
    *queue = object_publish(&self->base, status);
    return status;
}

static ambi_status adopt_buffer(ambi_backend wanted, ambi_context *context, void *native, ambi_buffer **buffer) {
    REQUIRE_RESULT(buffer);
    TRY(enter(context, &context_type, wanted));
    REQUIRE(native);
    return buffer_adopt(context, native, buffer);
}

ambi_status ambi_queue_note_native_work(ambi_queue *queue, ambi_buffer *const *buffers, size_t count) {
    TRY(queue_enter_unrecorded(queue, __func__));
    if (count > 0) REQUIRE(buffers);
    for (size_t i = 0; i < count; i++) TRY(handle_check_in(queue->base.context, buffers[i], &buffer_type));
    usage use = stream_begin(queue->stream);
    for (size_t i = 0; i < count; i++) usage_note(&buffers[i]->root->base.usage, use);
    stream_note_host_writes(queue->stream, ALL_HOST_MEMORY);
    return stream_end(queue->stream, AMBI_OK);
}

/* A build without a backend lacks its vendor's headers, but has its calls, which refuse: every build has one ABI. */
#pragma GCC visibility push(default)

#if AMBI_WITH_OPENCL
#include <ambi/opencl.h>
#else
typedef void *cl_context, *cl_device_id, *cl_command_queue, *cl_mem;
#endif

ambi_status ambi_opencl_get_context(ambi_context *context, cl_context *native, cl_device_id *native_device) {
    ambi_status status = enter(context, &context_type, AMBI_BACKEND_OPENCL);
    if (native) *native = status == AMBI_OK ? context->backend->context_expose(context->driver) : NULL;
    if (native_device) *native_device = status == AMBI_OK ? context->device->facts->handle : NULL;
    return status;
}

ambi_status ambi_opencl_get_queue(ambi_queue *queue, cl_command_queue *native) {
    return get_queue(AMBI_BACKEND_OPENCL, queue, (void **)native);
}

ambi_status ambi_opencl_get_buffer(ambi_buffer *buffer, cl_mem *native, size_t *offset) {
    REQUIRE_RESULT(native);
    REQUIRE(offset);
    TRY(enter(buffer, &buffer_type, AMBI_BACKEND_OPENCL));
    TRY(buffer_expose(buffer));
    *native = buffer->base.context->backend->memory_expose(buffer->root->storage.memory);
    *offset = buffer->offset;
    return AMBI_OK;
}

ambi_status ambi_opencl_adopt_context(cl_context native, cl_device_id native_device, const ambi_context_desc *desc,
                                      ambi_context **context) {
    return adopt_context(AMBI_BACKEND_OPENCL, native, native_device, desc, context);
}

ambi_status ambi_opencl_adopt_queue(ambi_context *context, cl_command_queue native, ambi_queue **queue) {
    return adopt_queue(AMBI_BACKEND_OPENCL, context, native, queue);
}

ambi_status ambi_opencl_adopt_buffer(ambi_context *context, cl_mem native, ambi_buffer **buffer) {
    return adopt_buffer(AMBI_BACKEND_OPENCL, context, native, buffer);
}

#if AMBI_WITH_LEVEL_ZERO
#include <ambi/level_zero.h>
#else
typedef void *ze_driver_handle_t, *ze_device_handle_t, *ze_context_handle_t, *ze_command_list_handle_t;
#endif

ambi_status ambi_level_zero_get_context(ambi_context *context, ze_driver_handle_t *driver,
                                        ze_device_handle_t *native_device, ze_context_handle_t *native) {
    ambi_status status = enter(context, &context_type, AMBI_BACKEND_LEVEL_ZERO);
    if (driver) *driver = status == AMBI_OK ? context->device->facts->driver : NULL;
    if (native_device) *native_device = status == AMBI_OK ? context->device->facts->handle : NULL;
    if (native) *native = status == AMBI_OK ? context->backend->context_expose(context->driver) : NULL;
    return status;
}

ambi_status ambi_level_zero_get_queue(ambi_queue *queue, ze_command_list_handle_t *native) {
    return get_queue(AMBI_BACKEND_LEVEL_ZERO, queue, (void **)native);
}

ambi_status ambi_level_zero_get_buffer(ambi_buffer *buffer, void **native) {
    REQUIRE_RESULT(native);
    TRY(enter(buffer, &buffer_type, AMBI_BACKEND_LEVEL_ZERO));
    TRY(buffer_expose(buffer));
    *native = (char *)buffer->base.context->backend->memory_expose(buffer->root->storage.memory) + buffer->offset;
    return AMBI_OK;
}

ambi_status ambi_level_zero_adopt_context(ze_context_handle_t native, ze_device_handle_t native_device,
                                          const ambi_context_desc *desc, ambi_context **context) {
    return adopt_context(AMBI_BACKEND_LEVEL_ZERO, native, native_device, desc, context);
}

ambi_status ambi_level_zero_adopt_queue(ambi_context *context, ze_command_list_handle_t native, ambi_queue **queue) {
    return adopt_queue(AMBI_BACKEND_LEVEL_ZERO, context, native, queue);
}

ambi_status ambi_level_zero_adopt_buffer(ambi_context *context, void *native, ambi_buffer **buffer) {
    return adopt_buffer(AMBI_BACKEND_LEVEL_ZERO, context, native, buffer);
}

#pragma GCC visibility pop
