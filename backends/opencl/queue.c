/* Command queues and events. */
#include "backends/opencl/opencl.h"

ambi_status opencl_check_wait(const char *call, cl_int code) {
    ambi_status status = opencl_check(call, code);
    return code == CL_OUT_OF_RESOURCES ? AMBI_ERROR_DEVICE_LOST : status;
}

ambi_status opencl_queue_create(backend_context *context, bool timing, backend_queue **queue) {
    opencl_context *self = opencl_context_of(context);
    if (self->only) {
        *queue = (backend_queue *)self->only;
        return CL_CALL(RetainCommandQueue, self->only);
    }
    cl_int code;
    *queue = (backend_queue *)cl.CreateCommandQueue(self->handle, self->device->handle,
                                                    timing ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return opencl_check("clCreateCommandQueue", code);
}

void opencl_queue_destroy(backend_queue *queue) {
    cl.ReleaseCommandQueue((cl_command_queue)queue);
}

ambi_status opencl_wait(backend_queue *queue, backend_event *event) {
    cl_event handle = (cl_event)event;
    return CL_CALL(EnqueueBarrierWithWaitList, (cl_command_queue)queue, 1, &handle, NULL);
}

ambi_status opencl_barrier(backend_queue *queue) {
    return CL_CALL(EnqueueBarrierWithWaitList, (cl_command_queue)queue, 0, NULL, NULL);
}

ambi_status opencl_add_marker(backend_queue *queue, backend_event **event) {
    cl_event marker;
    TRY(CL_CALL(EnqueueMarkerWithWaitList, (cl_command_queue)queue, 0, NULL, &marker));
    ambi_status status = opencl_flush(queue);
    if (status == AMBI_OK)
        *event = (backend_event *)marker;
    else
        cl.ReleaseEvent(marker);
    return status;
}

ambi_status opencl_flush(backend_queue *queue) {
    return CL_CALL(Flush, (cl_command_queue)queue);
}

HOT ambi_status opencl_finish(backend_queue *queue) {
    return opencl_check_wait("clFinish", cl.Finish((cl_command_queue)queue));
}

ambi_status opencl_host_event_create(backend_context *context, backend_event **host_event) {
    cl_int code;
    *host_event = (backend_event *)cl.CreateUserEvent(opencl_context_of(context)->handle, &code);
    return opencl_check("clCreateUserEvent", code);
}

ambi_status opencl_host_event_signal(backend_event *host_event) {
    return CL_CALL(SetUserEventStatus, (cl_event)host_event, CL_COMPLETE);
}

ambi_status opencl_event_wait(backend_event *event) {
    cl_event handle = (cl_event)event;
    return opencl_check_wait("clWaitForEvents", cl.WaitForEvents(1, &handle));
}

ambi_status opencl_event_poll(backend_event *event, bool *done) {
    cl_int state;
    TRY(CL_CALL(GetEventInfo, (cl_event)event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    if (state < 0) return fail(AMBI_ERROR_DEVICE_LOST, "a queued command ended with OpenCL error %d", state);
    *done = state == CL_COMPLETE;
    /* The query is no point of synchronisation: only a wait makes the commands' writes visible. */
    return *done ? opencl_event_wait(event) : AMBI_OK;
}

ambi_status opencl_event_times(backend_event *event, uint64_t *start, uint64_t *end) {
    TRY(CL_CALL(GetEventProfilingInfo, (cl_event)event, CL_PROFILING_COMMAND_START, sizeof *start, start, NULL));
    return CL_CALL(GetEventProfilingInfo, (cl_event)event, CL_PROFILING_COMMAND_END, sizeof *end, end, NULL);
}

void opencl_event_destroy(backend_context *context, backend_event *event) {
    (void)context;
    cl.ReleaseEvent((cl_event)event);
}
