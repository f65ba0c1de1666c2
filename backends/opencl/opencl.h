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

/* The flag with which a CPU's driver allocates at once. PoCL otherwise does so at the first use, and ends the process
 * if it cannot. */
static inline cl_mem_flags opencl_eager_flag(const opencl_context *context) {
    return context->device->type == AMBI_DEVICE_CPU ? CL_MEM_ALLOC_HOST_PTR : 0;
}

/* queue.c. For a call that waits. There, CL_OUT_OF_RESOURCES is how drivers report that earlier work faulted. */
ambi_status opencl_check_wait(const char *call, cl_int code);

/* ---- The entries of opencl_backend, by file ---- */

#define OPENCL_ENTRY(name) __typeof__(*opencl_backend.name) opencl_##name

/* devices.c */
OPENCL_ENTRY(list_devices);

/* memory.c */
OPENCL_ENTRY(allocate);
OPENCL_ENTRY(window);
OPENCL_ENTRY(wrap);
OPENCL_ENTRY(memory_destroy);
OPENCL_ENTRY(can_map);
OPENCL_ENTRY(pin);
OPENCL_ENTRY(unpin);

/* transfer.c */
OPENCL_ENTRY(copy);
OPENCL_ENTRY(copy_and_finish);
OPENCL_ENTRY(fill);
OPENCL_ENTRY(map);
OPENCL_ENTRY(unmap);

/* image.c */
OPENCL_ENTRY(image_create);
OPENCL_ENTRY(image_destroy);
OPENCL_ENTRY(image_copy);
OPENCL_ENTRY(sampler_create);
OPENCL_ENTRY(sampler_destroy);

/* program.c */
OPENCL_ENTRY(program_build);
OPENCL_ENTRY(program_save);
OPENCL_ENTRY(program_destroy);
OPENCL_ENTRY(kernel_create);
OPENCL_ENTRY(kernel_destroy);
OPENCL_ENTRY(set_argument);
OPENCL_ENTRY(launch);

/* native.c */
OPENCL_ENTRY(context_expose);
OPENCL_ENTRY(memory_expose);
OPENCL_ENTRY(queue_expose);
OPENCL_ENTRY(queue_adopt);
OPENCL_ENTRY(memory_adopt);

/* queue.c */
OPENCL_ENTRY(queue_create);
OPENCL_ENTRY(queue_destroy);
OPENCL_ENTRY(wait);
OPENCL_ENTRY(add_marker);
OPENCL_ENTRY(flush);
OPENCL_ENTRY(finish);
OPENCL_ENTRY(host_event_create);
OPENCL_ENTRY(host_event_signal);
OPENCL_ENTRY(event_wait);
OPENCL_ENTRY(event_poll);
OPENCL_ENTRY(event_times);
OPENCL_ENTRY(event_destroy);

#endif
