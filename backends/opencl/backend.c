/* The OpenCL backend's context and table. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>

static void context_destroy(backend_context *context) {
    opencl_context *self = opencl_context_of(context);
    if (self->handle) opencl_addresses_close(self);
    if (self->service) cl.ReleaseCommandQueue(self->service);
    if (self->only) cl.ReleaseCommandQueue(self->only);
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
    TRY(opencl_addresses_open(self, native));
    self->service = cl.CreateCommandQueue(self->handle, device, 0, &code);
    if (code == CL_SUCCESS && self->device->needs_one_queue)
        self->only = cl.CreateCommandQueue(self->handle, device, CL_QUEUE_PROFILING_ENABLE, &code);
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

#define ENTRY(name) .name = opencl_##name,

const backend opencl_backend = {.id = AMBI_BACKEND_OPENCL,
                                .name = "opencl",
                                .takes_opencl_c = true,
                                .provides_work_dim = true,
                                .takes_pitched_host_memory = true,
                                .context_create = context_create,
                                .context_destroy = context_destroy,
                                .drain = opencl_finish,
                                .find_tool = opencl_find_tool,
                                OPENCL_ENTRIES(ENTRY)};
