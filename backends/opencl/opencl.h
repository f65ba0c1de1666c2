/* The OpenCL backend's entries, which backend.h documents. Every handle but the context is the OpenCL object itself. */
#ifndef AMBI_BACKENDS_OPENCL_OPENCL_H
#define AMBI_BACKENDS_OPENCL_OPENCL_H

#include "backends/backend.h"
#include "backends/opencl/api.h"

enum { OPENCL_MAX_DEVICES = 256 }; /* of one platform */

typedef struct {
    const backend_device *device;
    cl_context handle;
    cl_command_queue service; /* commits and pins memory; it never waits for a user's work */
} opencl_context;

static inline opencl_context *opencl_context_of(backend_context *context) {
    return (opencl_context *)context;
}

/* devices.c */
ambi_status opencl_list_devices(backend_device **devices, uint32_t *count);

/* memory.c */
ambi_status opencl_allocate(backend_context *context, ambi_memory_kind kind, size_t size, backend_memory **memory);
ambi_status opencl_window(backend_context *context, backend_memory *allocation, size_t offset, size_t size,
                          backend_memory **window);
ambi_status opencl_wrap(backend_context *context, void *host, size_t size, backend_memory **memory);
void opencl_memory_destroy(backend_context *context, backend_memory *memory);
bool opencl_can_map(const backend_context *context, ambi_memory_kind kind);
ambi_status opencl_pin(backend_context *context, size_t size, backend_pinned *pinned);
void opencl_unpin(backend_context *context, backend_pinned pinned);

/* transfer.c */
ambi_status opencl_copy(backend_queue *queue, const backend_copy *copy, backend_event **timed);
ambi_status opencl_copy_and_finish(backend_queue *queue, const backend_copy *copy);
ambi_status opencl_fill(backend_queue *queue, backend_memory *memory, size_t offset, size_t size, const void *pattern,
                        size_t pattern_size, backend_event **timed);
ambi_status opencl_map(backend_queue *queue, backend_memory *memory, size_t offset, size_t size, ambi_access access,
                       void **address);
ambi_status opencl_unmap(backend_queue *queue, backend_memory *memory, void *address);

/* image.c */
ambi_status opencl_image_create(backend_context *context, const ambi_image_desc *desc, backend_image **image);
void opencl_image_destroy(backend_context *context, backend_image *image);
ambi_status opencl_image_copy(backend_queue *queue, backend_image *image, const ambi_image_region *region, void *pixels,
                              bool to_image);
ambi_status opencl_sampler_create(backend_context *context, const ambi_sampler_desc *desc, backend_sampler **sampler);
void opencl_sampler_destroy(backend_context *context, backend_sampler *sampler);

/* program.c */
ambi_status opencl_program_build(backend_context *context, const backend_code *code, backend_program **program);
ambi_status opencl_program_save(backend_context *context, backend_program *program, void **bytes, size_t *size);
void opencl_program_destroy(backend_context *context, backend_program *program);
ambi_status opencl_kernel_create(backend_context *context, backend_program *program, const char *name,
                                 const spirv_kernel *signature, backend_kernel **kernel, backend_kernel_limits *limits);
void opencl_kernel_destroy(backend_context *context, backend_kernel *kernel);
ambi_status opencl_set_argument(backend_kernel *kernel, uint32_t index, const backend_argument *argument);
ambi_status opencl_launch(backend_queue *queue, backend_kernel *kernel, const backend_grid *grid,
                          backend_event **timed);

/* native.c */
void *opencl_context_expose(backend_context *context);
void *opencl_memory_expose(backend_memory *memory);
ambi_status opencl_queue_expose(backend_queue *queue, void **native);
ambi_status opencl_queue_adopt(backend_context *context, void *native, backend_queue **queue);
ambi_status opencl_memory_adopt(backend_context *context, void *native, backend_adopted *adopted);

/* cubin.c. Where that makes loads quicker, replaces NVIDIA's PTX, which a 0 must follow, with machine code. */
void opencl_assemble_ptx(const backend_device *device, void **bytes, size_t *size);

/* queue.c */
ambi_status opencl_queue_create(backend_context *context, bool timing, backend_queue **queue);
void opencl_queue_destroy(backend_queue *queue);
ambi_status opencl_wait(backend_queue *queue, backend_event *event);
ambi_status opencl_mark(backend_queue *queue, backend_event **event);
ambi_status opencl_flush(backend_queue *queue);
ambi_status opencl_finish(backend_queue *queue);
ambi_status opencl_gate_create(backend_context *context, backend_event **gate);
ambi_status opencl_gate_open(backend_event *gate);
ambi_status opencl_event_wait(backend_event *event);
ambi_status opencl_event_poll(backend_event *event, bool *done);
ambi_status opencl_event_times(backend_event *event, uint64_t *start, uint64_t *end);
void opencl_event_destroy(backend_context *context, backend_event *event);

/* For a call that waits. There, CL_OUT_OF_RESOURCES is how drivers report that earlier work faulted. */
ambi_status opencl_check_wait(const char *call, cl_int code);

#endif
