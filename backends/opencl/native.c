/* Gives out OpenCL's own handles, and checks and takes an application's. */
#include "backends/opencl/opencl.h"

void *opencl_context_expose(backend_context *context) {
    return opencl_context_of(context)->handle;
}

ambi_status opencl_queue_expose(backend_queue *queue, void **native) {
    *native = queue;
    return AMBI_OK;
}

void *opencl_memory_expose(backend_memory *memory) {
    return memory;
}

/* A handle of the wrong kind is the caller's mistake, and must not count as a lost device. The query leaves its result
 * unset, which the caller's next check refuses. */
static ambi_status check_query(const char *call, cl_int code) {
    bool is_foreign = code == CL_INVALID_COMMAND_QUEUE || code == CL_INVALID_MEM_OBJECT;
    return is_foreign ? AMBI_OK : opencl_check(call, code);
}

ambi_status opencl_queue_adopt(backend_context *context, void *native, backend_queue **queue) {
    const opencl_context *self = opencl_context_of(context);
    cl_context owner = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    TRY(check_query("clGetCommandQueueInfo",
                    cl.GetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL)));
    TRY(check_query("clGetCommandQueueInfo",
                    cl.GetCommandQueueInfo(native, CL_QUEUE_DEVICE, sizeof device, &device, NULL)));
    TRY(check_query("clGetCommandQueueInfo",
                    cl.GetCommandQueueInfo(native, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL)));
    if (owner != self->handle || device != self->device->handle)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the cl_command_queue belongs to another context or device");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "the cl_command_queue is out-of-order, and Ambi's queues are in-order");
    TRY(CL_CALL(RetainCommandQueue, native));
    *queue = native;
    return AMBI_OK;
}

ambi_status opencl_memory_adopt(backend_context *context, void *native, backend_adopted *adopted) {
    cl_context owner = NULL;
    cl_mem_object_type type = 0;
    TRY(check_query("clGetMemObjectInfo", cl.GetMemObjectInfo(native, CL_MEM_CONTEXT, sizeof owner, &owner, NULL)));
    TRY(check_query("clGetMemObjectInfo", cl.GetMemObjectInfo(native, CL_MEM_TYPE, sizeof type, &type, NULL)));
    if (owner != opencl_context_of(context)->handle || type != CL_MEM_OBJECT_BUFFER)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the cl_mem is not a buffer of this context");
    size_t size;
    TRY(CL_CALL(GetMemObjectInfo, native, CL_MEM_SIZE, sizeof size, &size, NULL));
    backend_origin origin;
    TRY(CL_CALL(GetMemObjectInfo, native, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &origin.whole, NULL));
    TRY(CL_CALL(GetMemObjectInfo, native, CL_MEM_OFFSET, sizeof origin.offset, &origin.offset, NULL));
    cl_mem_flags flags;
    TRY(CL_CALL(GetMemObjectInfo, native, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    TRY(CL_CALL(GetMemObjectInfo, native, CL_MEM_HOST_PTR, sizeof origin.host, &origin.host, NULL));
    if (!(flags & CL_MEM_USE_HOST_PTR)) origin.host = NULL;
    TRY(CL_CALL(RetainMemObject, native));
    *adopted = (backend_adopted){native, AMBI_MEMORY_DEVICE, size, size, origin};
    return AMBI_OK;
}
