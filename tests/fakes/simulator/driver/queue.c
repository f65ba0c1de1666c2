/* Command queues and fences. Nothing orders one list of a queue after another except the barriers in them, or a fence
 * between them. */
#include "context.h"
#include "list.h"
#include "schedule.h"

typedef struct {
    sim_object object;
    sim_stream stream;
} sim_queue;

static ze_result_t simCommandQueueCreate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
                                         const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *handle) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, context_handle);
    const sim_device *device = device_find(device_handle);
    schedule_check_queue_desc(device, desc);
    REQUIRE(!(desc->flags & QUEUE_FLAG_IN_ORDER), RULE_ARGUMENT, "the IN_ORDER queue flag is for immediate lists only");
    ze_result_t result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_queue *queue = object_create(AMBI_SIM_QUEUE, sizeof *queue, &context->object, device);
    schedule_open_stream(&queue->stream, &queue->object, desc);
    *handle = queue->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simCommandQueueDestroy(ze_command_queue_handle_t handle) {
    SIM_CALL();
    object_destroy(object_claim(AMBI_SIM_QUEUE, handle));
    return ZE_RESULT_SUCCESS;
}

static void submit_fence(sim_queue *queue, ze_fence_handle_t handle) {
    sim_event *fence = object_find(AMBI_SIM_FENCE, handle);
    REQUIRE(fence->object.parent == &queue->object, RULE_OWNERSHIP, "the fence belongs to another queue");
    sim_command *command = command_create(queue->object.context, queue->object.device, (sim_dependencies){0});
    command_use(command, &fence->object);
    command->signals = fence;
    command->follows_earlier = true;
    stream_submit(&queue->stream, command, NULL);
    command_release(command);
}

static ze_result_t simCommandQueueExecuteCommandLists(ze_command_queue_handle_t handle, uint32_t count,
                                                      ze_command_list_handle_t *lists, ze_fence_handle_t fence) {
    SIM_CALL();
    sim_queue *queue = object_find(AMBI_SIM_QUEUE, handle);
    REQUIRE(count > 0 && lists, RULE_ARGUMENT, "no command lists");
    ze_result_t result = context_admit(queue->object.context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;
    counts.submissions++;
    for (uint32_t i = 0; i < count; i++) list_submit(lists[i], &queue->stream);
    if (fence) submit_fence(queue, fence);
    return schedule_after_submission(&queue->stream);
}

static ze_result_t simCommandQueueSynchronize(ze_command_queue_handle_t handle, uint64_t timeout) {
    SIM_CALL();
    sim_queue *queue = object_find(AMBI_SIM_QUEUE, handle);
    return schedule_wait_for_stream(&queue->stream, timeout);
}

static ze_result_t simFenceCreate(ze_command_queue_handle_t queue_handle, const ze_fence_desc_t *desc,
                                  ze_fence_handle_t *handle) {
    SIM_CALL();
    sim_queue *queue = object_find(AMBI_SIM_QUEUE, queue_handle);
    REQUIRE_STRUCTURE(desc, FENCE_DESC);
    REQUIRE_FLAGS(desc->flags, ZE_FENCE_FLAG_SIGNALED);
    ze_result_t result = context_admit(queue->object.context, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_event *fence = object_create(AMBI_SIM_FENCE, sizeof *fence, &queue->object, NULL);
    fence->pool_flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    fence->signal_scope = ZE_EVENT_SCOPE_FLAG_HOST;
    event_clear(fence);
    fence->is_signalled = desc->flags & ZE_FENCE_FLAG_SIGNALED;
    *handle = fence->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simFenceDestroy(ze_fence_handle_t handle) {
    SIM_CALL();
    sim_event *fence = object_claim(AMBI_SIM_FENCE, handle);
    object_destroy(&fence->object);
    event_clear(fence);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simFenceHostSynchronize(ze_fence_handle_t handle, uint64_t timeout) {
    SIM_CALL();
    return event_host_wait(object_find(AMBI_SIM_FENCE, handle), timeout);
}

static ze_result_t simFenceQueryStatus(ze_fence_handle_t handle) {
    SIM_CALL();
    return event_host_wait(object_find(AMBI_SIM_FENCE, handle), 0);
}

static ze_result_t simFenceReset(ze_fence_handle_t handle) {
    SIM_CALL();
    return event_host_reset(object_find(AMBI_SIM_FENCE, handle));
}

DEFINE_TABLE(CommandQueue, ze_command_queue_dditable_t, .pfnCreate = simCommandQueueCreate,
             .pfnDestroy = simCommandQueueDestroy, .pfnExecuteCommandLists = simCommandQueueExecuteCommandLists,
             .pfnSynchronize = simCommandQueueSynchronize)

DEFINE_TABLE(Fence, ze_fence_dditable_t, .pfnCreate = simFenceCreate, .pfnDestroy = simFenceDestroy,
             .pfnHostSynchronize = simFenceHostSynchronize, .pfnQueryStatus = simFenceQueryStatus,
             .pfnReset = simFenceReset)
