/* Copies, fills and mappings. */
#include "backends/opencl/opencl.h"

HOT static cl_int enqueue_linear(cl_command_queue queue, const backend_copy *copy, cl_bool blocking, cl_event *event) {
    const backend_place *to = &copy->to, *from = &copy->from;
    size_t size = copy->extent.row_size;
    if (!from->memory)
        return cl.EnqueueWriteBuffer(queue, (cl_mem)to->memory, blocking, to->offset, size,
                                     (char *)from->host + from->offset, 0, NULL, event);
    if (!to->memory)
        return cl.EnqueueReadBuffer(queue, (cl_mem)from->memory, blocking, from->offset, size,
                                    (char *)to->host + to->offset, 0, NULL, event);
    return cl.EnqueueCopyBuffer(queue, (cl_mem)from->memory, (cl_mem)to->memory, from->offset, to->offset, size, 0,
                                NULL, event);
}

typedef struct {
    size_t origin[3];
    size_t row_pitch;
    size_t slice_pitch;
} box_side;

/* A single slice is to have no z origin, so there the rows count from the start of the memory. */
static box_side side_of(const backend_place *place, ambi_extent extent) {
    size_t slice_pitch = extent.slices > 1 ? place->slice_pitch : 0;
    size_t z = slice_pitch ? place->offset / slice_pitch : 0, rest = place->offset - z * slice_pitch;
    return (box_side){{rest % place->row_pitch, rest / place->row_pitch, z}, place->row_pitch, slice_pitch};
}

static cl_int enqueue_box(cl_command_queue queue, const backend_copy *copy, cl_bool blocking, cl_event *event) {
    cl_mem to_buffer = (cl_mem)copy->to.memory, from_buffer = (cl_mem)copy->from.memory;
    box_side to = side_of(&copy->to, copy->extent), from = side_of(&copy->from, copy->extent);
    size_t region[3] = {copy->extent.row_size, copy->extent.rows, copy->extent.slices};
    if (!from_buffer)
        return cl.EnqueueWriteBufferRect(queue, to_buffer, blocking, to.origin, from.origin, region, to.row_pitch,
                                         to.slice_pitch, from.row_pitch, from.slice_pitch, copy->from.host, 0, NULL,
                                         event);
    if (!to_buffer)
        return cl.EnqueueReadBufferRect(queue, from_buffer, blocking, from.origin, to.origin, region, from.row_pitch,
                                        from.slice_pitch, to.row_pitch, to.slice_pitch, copy->to.host, 0, NULL, event);
    return cl.EnqueueCopyBufferRect(queue, from_buffer, to_buffer, from.origin, to.origin, region, from.row_pitch,
                                    from.slice_pitch, to.row_pitch, to.slice_pitch, 0, NULL, event);
}

static cl_int enqueue_copy(backend_queue *queue, const backend_copy *copy, cl_bool blocking, backend_event **timed) {
    return (extent_is_linear(copy->extent) ? enqueue_linear : enqueue_box)((cl_command_queue)queue, copy, blocking,
                                                                           (cl_event *)timed);
}

static const char *call_name(const backend_copy *copy) {
    if (!copy->from.memory) return "clEnqueueWriteBuffer";
    return copy->to.memory ? "clEnqueueCopyBuffer" : "clEnqueueReadBuffer";
}

/* Ambi's own buffers are open to the host, but an application's need not be. */
static ambi_status explain_access(cl_int code, ambi_status status) {
    if (code != CL_INVALID_OPERATION) return status;
    error_append("; the CL_MEM_HOST_ flags of an adopted buffer may forbid this access");
    return AMBI_ERROR_INVALID_ARGUMENT;
}

HOT ambi_status opencl_copy(backend_queue *queue, const backend_copy *copy, backend_event **timed) {
    cl_int code = enqueue_copy(queue, copy, CL_FALSE, timed);
    return LIKELY(code == CL_SUCCESS) ? AMBI_OK : explain_access(code, opencl_failure(call_name(copy), code));
}

ambi_status opencl_copy_and_finish(backend_queue *queue, const backend_copy *copy) {
    cl_int code = enqueue_copy(queue, copy, CL_TRUE, NULL);
    if (UNLIKELY(code != CL_SUCCESS)) return explain_access(code, opencl_check_wait(call_name(copy), code));
    /* Drivers may return from a blocking write as soon as they have taken its source. */
    return copy->to.memory ? opencl_finish(queue) : AMBI_OK;
}

ambi_status opencl_fill(backend_queue *queue, backend_memory *memory, size_t offset, size_t size, const void *pattern,
                        size_t pattern_size, backend_event **timed) {
    return CL_CALL(EnqueueFillBuffer, (cl_command_queue)queue, (cl_mem)memory, pattern, pattern_size, offset, size, 0,
                   NULL, (cl_event *)timed);
}

ambi_status opencl_map(backend_queue *queue, backend_memory *memory, size_t offset, size_t size, ambi_access access,
                       void **address) {
    static const cl_map_flags flags[] = {
        [AMBI_ACCESS_READ] = CL_MAP_READ,
        [AMBI_ACCESS_WRITE] = CL_MAP_WRITE_INVALIDATE_REGION,
        [AMBI_ACCESS_READ_WRITE] = CL_MAP_READ | CL_MAP_WRITE,
    };
    cl_int code;
    *address = cl.EnqueueMapBuffer((cl_command_queue)queue, (cl_mem)memory, CL_FALSE, flags[access], offset, size, 0,
                                   NULL, NULL, &code);
    return explain_access(code, opencl_check("clEnqueueMapBuffer", code));
}

ambi_status opencl_unmap(backend_queue *queue, backend_memory *memory, void *address) {
    return CL_CALL(EnqueueUnmapMemObject, (cl_command_queue)queue, (cl_mem)memory, address, 0, NULL, NULL);
}
