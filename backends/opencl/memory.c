/* Buffers, sub-buffers and pinned memory. */
#include "backends/opencl/opencl.h"

ambi_status opencl_create_buffer(opencl_context *context, cl_mem_flags flags, size_t size, void *host, cl_mem *buffer) {
    cl_int code;
    *buffer = cl.CreateBuffer(context->handle, CL_MEM_READ_WRITE | flags, size, host, &code);
    return opencl_check("clCreateBuffer", code);
}

/* Drivers allocate at the first use, where it is too late to handle running out. This makes them do it now. */
static ambi_status commit(opencl_context *context, cl_mem buffer) {
    TRY(CL_CALL(EnqueueMigrateMemObjects, context->service, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                NULL, NULL));
    return CL_CALL(Finish, context->service);
}

ambi_status opencl_allocate(backend_context *context, ambi_memory_kind kind, size_t size, backend_memory **memory) {
    opencl_context *self = opencl_context_of(context);
    bool on_host = kind == AMBI_MEMORY_HOST || (kind == AMBI_MEMORY_SHARED && self->device->shares_host_memory);
    if (self->device->window_gap) size = smaller(size + self->device->window_gap, self->device->max_allocation);
    cl_mem_flags flags = on_host ? CL_MEM_ALLOC_HOST_PTR : opencl_eager_flag(self);
    cl_mem buffer;
    TRY(opencl_create_with_address(self, flags, size, &buffer));
    ambi_status status = flags ? AMBI_OK : commit(self, buffer);
    if (status == AMBI_OK)
        *memory = (backend_memory *)buffer;
    else
        opencl_deallocate(context, (backend_memory *)buffer);
    return status;
}

ambi_status opencl_window(backend_context *context, backend_memory *allocation, size_t offset, size_t size,
                          backend_memory **window) {
    const backend_device *device = opencl_context_of(context)->device;
    cl_buffer_region region = {offset, size};
    if (device->window_gap) {
        size_t whole;
        TRY(CL_CALL(GetMemObjectInfo, (cl_mem)allocation, CL_MEM_SIZE, sizeof whole, &whole, NULL));
        if (whole < device->max_allocation) region.origin += device->window_gap; /* the largest has no room for it */
    }
    cl_int code;
    *window = (backend_memory *)cl.CreateSubBuffer((cl_mem)allocation, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    return opencl_check("clCreateSubBuffer", code);
}

ambi_status opencl_wrap(backend_context *context, void *host, size_t size, backend_memory **memory) {
    cl_mem buffer;
    TRY(opencl_create_buffer(opencl_context_of(context), CL_MEM_USE_HOST_PTR, size, host, &buffer));
    *memory = (backend_memory *)buffer;
    return AMBI_OK;
}

void opencl_memory_destroy(backend_context *context, backend_memory *memory) {
    (void)context;
    cl.ReleaseMemObject((cl_mem)memory);
}

/* A driver can map a discrete GPU's memory too, but it keeps a host copy for as long as the allocation lives. */
bool opencl_can_map(const backend_context *context, ambi_memory_kind kind) {
    return kind != AMBI_MEMORY_DEVICE || ((const opencl_context *)context)->device->shares_host_memory;
}

/* OpenCL has no call for this. Drivers recognise the mapping of a host buffer, and copy from it without staging. */
ambi_status opencl_pin(backend_context *context, size_t size, backend_pinned *pinned) {
    opencl_context *self = opencl_context_of(context);
    cl_mem buffer;
    TRY(opencl_create_buffer(self, CL_MEM_ALLOC_HOST_PTR, size, NULL, &buffer));
    cl_int code;
    void *host =
        cl.EnqueueMapBuffer(self->service, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        *pinned = (backend_pinned){host, buffer};
    else
        cl.ReleaseMemObject(buffer);
    return opencl_check("clEnqueueMapBuffer", code);
}

void opencl_unpin(backend_context *context, backend_pinned pinned) {
    opencl_context *self = opencl_context_of(context);
    /* A buffer that stays mapped may never be freed, and a shortage may pass. */
    for (int tries = 0; tries < 2; tries++)
        if (cl.EnqueueUnmapMemObject(self->service, pinned.handle, pinned.host, 0, NULL, NULL) == CL_SUCCESS) break;
    cl.Finish(self->service);
    cl.ReleaseMemObject(pinned.handle);
}
