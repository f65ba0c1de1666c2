/* The OpenCL backend's context and table. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>

static void context_destroy(backend_context *context) {
    opencl_context *self = opencl_context_of(context);
    if (self->service) cl.ReleaseCommandQueue(self->service);
    if (self->handle) cl.ReleaseContext(self->handle);
    free(self);
}

static ambi_status context_open(opencl_context *self, cl_context native) {
    cl_device_id device = self->device->handle;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)self->device->driver, 0};
    cl_int code;
    if (native) {
        TRY(CL_CALL(RetainContext, native));
        self->handle = native;
    } else {
        self->handle = cl.CreateContext(properties, 1, &device, NULL, NULL, &code);
        TRY(opencl_check("clCreateContext", code));
    }
    self->service = cl.CreateCommandQueue(self->handle, device, 0, &code);
    return opencl_check("clCreateCommandQueue", code);
}

static ambi_status context_create(const backend_device *device, void *native, backend_context **context) {
    opencl_context *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->device = device;
    ambi_status status = context_open(self, native);
    if (status == AMBI_OK)
        *context = (backend_context *)self;
    else
        context_destroy((backend_context *)self);
    return status;
}

const backend opencl_backend = {
    .id = AMBI_BACKEND_OPENCL,
    .name = "opencl",
    .takes_opencl_c = true,
    .provides_work_dim = true,
    .takes_pitched_host_memory = true,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .list_devices = opencl_list_devices,
    .allocate = opencl_allocate,
    .window = opencl_window,
    .wrap = opencl_wrap,
    .memory_destroy = opencl_memory_destroy,
    .can_map = opencl_can_map,
    .pin = opencl_pin,
    .unpin = opencl_unpin,
    .image_create = opencl_image_create,
    .image_destroy = opencl_image_destroy,
    .sampler_create = opencl_sampler_create,
    .sampler_destroy = opencl_sampler_destroy,
    .program_build = opencl_program_build,
    .program_save = opencl_program_save,
    .program_destroy = opencl_program_destroy,
    .kernel_create = opencl_kernel_create,
    .kernel_destroy = opencl_kernel_destroy,
    .set_argument = opencl_set_argument,
    .queue_create = opencl_queue_create,
    .queue_destroy = opencl_queue_destroy,
    .launch = opencl_launch,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .image_copy = opencl_image_copy,
    .map = opencl_map,
    .unmap = opencl_unmap,
    .wait = opencl_wait,
    .add_marker = opencl_add_marker,
    .drain = opencl_finish,
    .flush = opencl_flush,
    .finish = opencl_finish,
    .copy_and_finish = opencl_copy_and_finish,
    .host_event_create = opencl_host_event_create,
    .host_event_signal = opencl_host_event_signal,
    .event_wait = opencl_event_wait,
    .event_poll = opencl_event_poll,
    .event_times = opencl_event_times,
    .event_destroy = opencl_event_destroy,
    .context_expose = opencl_context_expose,
    .memory_expose = opencl_memory_expose,
    .queue_expose = opencl_queue_expose,
    .queue_adopt = opencl_queue_adopt,
    .memory_adopt = opencl_memory_adopt,
};
