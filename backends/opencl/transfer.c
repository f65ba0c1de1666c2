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

static void find_origin(const backend_place *place, size_t origin[3]) {
    origin[0] = place->offset % place->row_pitch;
    origin[1] = place->offset % place->slice_pitch / place->row_pitch;
    origin[2] = place->offset / place->slice_pitch;
}

static cl_int enqueue_box(cl_command_queue queue, const backend_copy *copy, cl_bool blocking, cl_event *event) {
    const backend_place *to = &copy->to, *from = &copy->from;
    size_t region[3] = {copy->extent.row_size, copy->extent.rows, copy->extent.slices};
    size_t to_origin[3], from_origin[3];
    find_origin(to, to_origin);
    find_origin(from, from_origin);
    if (!from->memory)
        return cl.EnqueueWriteBufferRect(queue, (cl_mem)to->memory, blocking, to_origin, from_origin, region,
                                         to->row_pitch, to->slice_pitch, from->row_pitch, from->slice_pitch, from->host,
                                         0, NULL, event);
    if (!to->memory)
        return cl.EnqueueReadBufferRect(queue, (cl_mem)from->memory, blocking, from_origin, to_origin, region,
                                        from->row_pitch, from->slice_pitch, to->row_pitch, to->slice_pitch, to->host, 0,
                                        NULL, event);
    return cl.EnqueueCopyBufferRect(queue, (cl_mem)from->memory, (cl_mem)to->memory, from_origin, to_origin, region,
                                    from->row_pitch, from->slice_pitch, to->row_pitch, to->slice_pitch, 0, NULL, event);
}

static cl_int enqueue_copy(backend_queue *queue, const backend_copy *copy, cl_bool blocking, backend_event **timed) {
    bool linear = copy->extent.rows == 1 && copy->extent.slices == 1;
    return (linear ? enqueue_linear : enqueue_box)((cl_command_queue)queue, copy, blocking, (cl_event *)timed);
}

static const char *call_name(const backend_copy *copy) {
    if (!copy->from.memory) return "clEnqueueWriteBuffer";
    return copy->to.memory ? "clEnqueueCopyBuffer" : "clEnqueueReadBuffer";
}

HOT ambi_status opencl_copy(backend_queue *queue, const backend_copy *copy, backend_event **timed) {
    cl_int code = enqueue_copy(queue, copy, CL_FALSE, timed);
    return LIKELY(code == CL_SUCCESS) ? AMBI_OK : opencl_failure(call_name(copy), code);
}

ambi_status opencl_copy_and_finish(backend_queue *queue, const backend_copy *copy) {
    TRY(opencl_check_wait(call_name(copy), enqueue_copy(queue, copy, CL_TRUE, NULL)));
    /* A blocking write promises only to have taken its source. */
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
    return opencl_check("clEnqueueMapBuffer", code);
}

ambi_status opencl_unmap(backend_queue *queue, backend_memory *memory, void *address) {
    return CL_CALL(EnqueueUnmapMemObject, (cl_command_queue)queue, (cl_mem)memory, address, 0, NULL, NULL);
}
