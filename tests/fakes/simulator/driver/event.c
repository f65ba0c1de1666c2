/* Event pools, events and their timestamps. */
#include "event.h"

#include "context.h"
#include "device.h"
#include "schedule.h"
#include "settings.h"

#define TIMESTAMP_MASK ((UINT64_C(1) << KERNEL_TIMESTAMP_BITS) - 1)

enum { ANY_SCOPE = ZE_EVENT_SCOPE_FLAG_SUBDEVICE | ZE_EVENT_SCOPE_FLAG_DEVICE | ZE_EVENT_SCOPE_FLAG_HOST };

typedef struct {
    sim_object object;
    ze_event_pool_flags_t flags;
    uint32_t device_mask;
    uint32_t count;
    bool is_taken[];
} sim_event_pool;

/* The counter is set so that it wraps during the first command that is timed, or with an even seed just after it. */
void event_set_duration(sim_event *event, uint64_t start_nanoseconds, uint64_t end_nanoseconds) {
    static uint64_t last_tick_before_wrap;
    uint64_t start = device_ticks(start_nanoseconds), end = device_ticks(end_nanoseconds);
    if (end == start) end++;
    if (last_tick_before_wrap == 0) last_tick_before_wrap = settings.seed % 2 ? start : end;
    event->timestamps.kernelStart = (start - last_tick_before_wrap - 1) & TIMESTAMP_MASK;
    event->timestamps.kernelEnd = (end - last_tick_before_wrap - 1) & TIMESTAMP_MASK;
}

void event_clear(sim_event *event) {
    task_release(event->signaller);
    event->signaller = NULL;
    event->signalling_owner = NULL;
    event->signalling_device = NULL;
    event->leaves_writes_cached = false;
    event->is_signalled = false;
    event->polls_left = schedule_idle_polls();
    event->timestamps.kernelStart = random_below(TIMESTAMP_MASK); /* undefined until a command is timed */
    event->timestamps.kernelEnd = random_below(TIMESTAMP_MASK);
}

void event_remember_list(sim_event *event, sim_object *list) {
    if (event->last_list) object_release(event->last_list);
    event->last_list = list ? object_retain(list) : NULL;
}

/* Intel's drivers from 26.18 write to that list here, without knowing whether it still exists. */
static void leave_list(sim_event *event) {
    REQUIRE(!settings.is_recent_driver || !event->last_list || !event->last_list->is_destroyed, RULE_LIFETIME,
            "the immediate list that signalled the event was destroyed before the host had waited for the event");
    event_remember_list(event, NULL);
}

static void require_host_visible(const sim_event *event) {
    REQUIRE(event->pool_flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE, RULE_EVENT_SCOPE,
            "the host uses an event whose pool is not HOST_VISIBLE");
}

ze_result_t event_host_wait(sim_event *event, uint64_t timeout) {
    require_host_visible(event);
    ze_result_t result = schedule_wait_for_event(event, timeout);
    REQUIRE(result != ZE_RESULT_SUCCESS || !event->leaves_writes_cached, RULE_EVENT_SCOPE,
            "the host waits for results in its memory with an event whose signal scope is not HOST");
    if (result == ZE_RESULT_SUCCESS) leave_list(event);
    return result;
}

ze_result_t event_host_reset(sim_event *event) {
    leave_list(event);
    if (event->object.context->health == CONTEXT_LOST) return ZE_RESULT_ERROR_DEVICE_LOST;
    object_require_idle(&event->object, RULE_EVENT_REUSE, "reset");
    event_clear(event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simEventPoolCreate(ze_context_handle_t context_handle, const ze_event_pool_desc_t *desc,
                                      uint32_t device_count, ze_device_handle_t *devices,
                                      ze_event_pool_handle_t *handle) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, context_handle);
    REQUIRE_STRUCTURE(desc, EVENT_POOL_DESC);
    REQUIRE_FLAGS(desc->flags, 2 * ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP - 1);
    REQUIRE(desc->count > 0, RULE_ARGUMENT, "a pool of no events");
    uint32_t device_mask = device_mask_of(device_count, devices);
    ze_result_t result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_event_pool *pool = object_create(AMBI_SIM_EVENT_POOL, sizeof *pool + desc->count, &context->object, NULL);
    pool->flags = desc->flags;
    pool->device_mask = device_mask;
    pool->count = desc->count;
    *handle = pool->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simEventPoolDestroy(ze_event_pool_handle_t handle) {
    SIM_CALL();
    object_destroy(object_claim(AMBI_SIM_EVENT_POOL, handle));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simEventCreate(ze_event_pool_handle_t pool_handle, const ze_event_desc_t *desc,
                                  ze_event_handle_t *handle) {
    SIM_CALL();
    sim_event_pool *pool = object_claim(AMBI_SIM_EVENT_POOL, pool_handle);
    REQUIRE_STRUCTURE(desc, EVENT_DESC);
    REQUIRE_FLAGS(desc->signal | desc->wait, ANY_SCOPE);
    REQUIRE(desc->index < pool->count, RULE_ARGUMENT, "index %u in a pool of %u events", desc->index, pool->count);
    REQUIRE(!pool->is_taken[desc->index], RULE_EVENT_REUSE, "another event has index %u of this pool", desc->index);
    ze_result_t result = context_admit(pool->object.context, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_event *event = object_create(AMBI_SIM_EVENT, sizeof *event, &pool->object, NULL);
    pool->is_taken[desc->index] = true;
    event->index = desc->index;
    event->device_mask = pool->device_mask;
    event->pool_flags = pool->flags;
    event->signal_scope = desc->signal;
    event_clear(event);
    *handle = event->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simEventDestroy(ze_event_handle_t handle) {
    SIM_CALL();
    sim_event *event = object_claim(AMBI_SIM_EVENT, handle);
    object_destroy(&event->object);
    ((sim_event_pool *)event->object.parent)->is_taken[event->index] = false;
    event_remember_list(event, NULL);
    event_clear(event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simEventHostSignal(ze_event_handle_t handle) {
    SIM_CALL();
    sim_event *event = object_find(AMBI_SIM_EVENT, handle);
    require_host_visible(event);
    REQUIRE(!event->is_counter, RULE_EVENT_REUSE, "the host signals an event that an in-order list has made a counter");
    if (event->object.context->health == CONTEXT_LOST) return ZE_RESULT_ERROR_DEVICE_LOST;
    schedule_signal_from_host(event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simEventHostSynchronize(ze_event_handle_t handle, uint64_t timeout) {
    SIM_CALL();
    return event_host_wait(object_find(AMBI_SIM_EVENT, handle), timeout);
}

static ze_result_t simEventQueryStatus(ze_event_handle_t handle) {
    SIM_CALL();
    return event_host_wait(object_find(AMBI_SIM_EVENT, handle), 0);
}

static ze_result_t simEventHostReset(ze_event_handle_t handle) {
    SIM_CALL();
    return event_host_reset(object_find(AMBI_SIM_EVENT, handle));
}

static ze_result_t simEventQueryKernelTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *timestamps) {
    SIM_CALL();
    sim_event *event = object_find(AMBI_SIM_EVENT, handle);
    REQUIRE(event->pool_flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, RULE_TIMESTAMP,
            "the event's pool was created without KERNEL_TIMESTAMP");
    ze_result_t result = schedule_wait_for_event(event, 0);
    if (result == ZE_RESULT_SUCCESS) timestamps->global = timestamps->context = event->timestamps;
    return result;
}

DEFINE_TABLE(EventPool, ze_event_pool_dditable_t, .pfnCreate = simEventPoolCreate, .pfnDestroy = simEventPoolDestroy)

DEFINE_TABLE(Event, ze_event_dditable_t, .pfnCreate = simEventCreate, .pfnDestroy = simEventDestroy,
             .pfnHostSignal = simEventHostSignal, .pfnHostSynchronize = simEventHostSynchronize,
             .pfnQueryStatus = simEventQueryStatus, .pfnHostReset = simEventHostReset,
             .pfnQueryKernelTimestamp = simEventQueryKernelTimestamp)
