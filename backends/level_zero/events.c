/* Events, from pools that grow as needed and are recycled. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

/* Each pool is twice the last, up to a limit. */
enum { FIRST_POOL_SIZE = 32, LARGEST_POOL_SIZE = 1024 };

/* In nanoseconds. Intel's drivers look for a hang only after half a second inside one wait. */
static const uint64_t checkup_interval = 5000000000;
static const uint64_t checkup_wait = 600000000;

/* With other threads, a wait is made of short ones, between which their transfers get in. The driver spins anyway. */
static const uint64_t short_wait = 20000;

typedef struct event_pool {
    struct event_pool *next;
    ze_event_pool_handle_t handle;
    uint32_t size;
    uint32_t created;
    level_zero_event events[];
} event_pool;

static ze_result_t wait_briefly(const level_zero_event *event, uint64_t timeout) {
    level_zero_wait_begin();
    return level_zero_wait_end(ze.zeEventHostSynchronize(event->handle, timeout));
}

/* ---- Pools ---- */

/* The event lock is held. */
static ambi_status add_pool(level_zero_context *context, event_use use) {
    event_stock *stock = &context->events[use];
    uint32_t size = stock->pools ? stock->pools->size * 2 : FIRST_POOL_SIZE;
    if (size > LARGEST_POOL_SIZE) size = LARGEST_POOL_SIZE;
    event_pool *pool = calloc(1, sizeof *pool + size * sizeof *pool->events);
    if (!pool) return fail_host_memory();

    ze_event_pool_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = size};
    if (use == EVENT_TIMING) desc.flags |= ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
    ambi_status status = ZE_CALL(zeEventPoolCreate, context->handle, &desc, 1, &context->device, &pool->handle);
    if (status != AMBI_OK) {
        free(pool);
        return status;
    }
    pool->size = size;
    pool->next = stock->pools;
    stock->pools = pool;
    return AMBI_OK;
}

/* The event lock is held. Every event crosses to the host or to another engine, so all have the widest scope. */
static ambi_status add_idle_event(level_zero_context *context, event_use use) {
    event_stock *stock = &context->events[use];
    if (!stock->pools || stock->pools->created == stock->pools->size) TRY(add_pool(context, use));
    event_pool *pool = stock->pools;
    level_zero_event *event = &pool->events[pool->created];
    ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                            .index = pool->created,
                            .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                            .wait = ZE_EVENT_SCOPE_FLAG_HOST};
    TRY(ZE_CALL(zeEventCreate, pool->handle, &desc, &event->handle));
    pool->created++;
    event->context = context;
    event->use = use;
    stock->idle = event;
    return AMBI_OK;
}

/* The event lock is held. */
static void leave_list(level_zero_event *event) {
    if (!event->signalled_link) return;
    *event->signalled_link = event->next_signalled;
    if (event->next_signalled) event->next_signalled->signalled_link = event->signalled_link;
    event->signalled_link = NULL;
}

/* The event lock is held. */
static ambi_status reset(level_zero_event *event) {
    TRY(ZE_CALL(zeEventHostReset, event->handle));
    leave_list(event);
    return AMBI_OK;
}

ambi_status level_zero_event_reset(level_zero_event *event) {
    os_lock(&event->context->event_lock);
    ambi_status status = reset(event);
    os_unlock(&event->context->event_lock);
    return status;
}

ambi_status level_zero_event_take(level_zero_context *context, event_use use, level_zero_event **taken) {
    event_stock *stock = &context->events[use];
    os_lock(&context->event_lock);
    ambi_status status = stock->idle ? AMBI_OK : add_idle_event(context, use);
    level_zero_event *event = stock->idle;
    /* It is reset here and not on release, because here a failure can be returned. */
    if (status == AMBI_OK && event->needs_reset) status = reset(event);
    if (status == AMBI_OK) stock->idle = event->next;
    os_unlock(&context->event_lock);
    TRY(status);

    event->needs_reset = true;
    event->next = event->attached = event->start = NULL;
    event->next_checkup = 0;
    *taken = event;
    return AMBI_OK;
}

void level_zero_event_release(level_zero_event *event) {
    if (!event) return;
    level_zero_event_release(event->start);
    level_zero_event_release_all(event->attached);
    level_zero_context *context = event->context;
    os_lock(&context->event_lock);
    event->next = context->events[event->use].idle;
    context->events[event->use].idle = event;
    os_unlock(&context->event_lock);
}

void level_zero_event_release_all(level_zero_event *first) {
    while (first) {
        level_zero_event *next = first->next;
        level_zero_event_release(first);
        first = next;
    }
}

void level_zero_event_join_list(level_zero_event *event, level_zero_queue *queue) {
    os_lock(&queue->context->event_lock);
    leave_list(event);
    event->signalled_link = &queue->signalled[queue->engine];
    event->next_signalled = *event->signalled_link;
    if (event->next_signalled) event->next_signalled->signalled_link = &event->next_signalled;
    *event->signalled_link = event;
    os_unlock(&queue->context->event_lock);
}

/* From Intel's 26.18 on, an event points to the list that signalled it, and the next successful wait or reset writes
 * through that pointer. So each of the list's events is waited for or reset now, while the list exists. Only a lost
 * device leaves any unsignalled. */
void level_zero_events_leave_list(level_zero_queue *queue, level_zero_engine engine) {
    os_lock(&queue->context->event_lock);
    for (level_zero_event *event; (event = queue->signalled[engine]); leave_list(event)) {
        if (!level_zero_is_unloaded() && wait_briefly(event, 0) != ZE_RESULT_SUCCESS)
            (void)ze.zeEventHostReset(event->handle);
    }
    os_unlock(&queue->context->event_lock);
}

void level_zero_event_pools_destroy(level_zero_context *context) {
    for (event_stock *stock = context->events; stock < context->events + EVENT_USE_COUNT; stock++) {
        while (stock->pools) {
            event_pool *pool = stock->pools;
            stock->pools = pool->next;
            for (uint32_t i = 0; i < pool->created; i++) ZE_RELEASE(zeEventDestroy, pool->events[i].handle);
            ZE_RELEASE(zeEventPoolDestroy, pool->handle);
            free(pool);
        }
    }
}

/* ---- Using events ---- */

static bool is_due_for_checkup(level_zero_event *event) {
    uint64_t now = os_nanoseconds();
    uint64_t due = event->next_checkup;
    if (now < due) return false;
    event->next_checkup = now + checkup_interval;
    return due != 0;
}

/* Only a long wait notices a hung GPU. Without one now and then, short ones would say "not yet" for ever. */
static ze_result_t check_for_hang(level_zero_event *event, ze_result_t result) {
    if (result != ZE_RESULT_NOT_READY || !is_due_for_checkup(event)) return result;
    return ze.zeEventHostSynchronize(event->handle, checkup_wait);
}

ambi_status level_zero_event_wait(backend_event *opaque) {
    level_zero_event *event = (level_zero_event *)opaque;
    if (!level_zero_has_other_threads()) return ZE_CALL(zeEventHostSynchronize, event->handle, UINT64_MAX);
    ze_result_t result;
    do result = check_for_hang(event, wait_briefly(event, short_wait));
    while (result == ZE_RESULT_NOT_READY);
    return level_zero_status("zeEventHostSynchronize", result);
}

ambi_status level_zero_event_poll(backend_event *opaque, bool *done) {
    level_zero_event *event = (level_zero_event *)opaque;
    *done = false;
    if (!level_zero_poll_begin()) return AMBI_OK;
    ze_result_t result = check_for_hang(event, level_zero_wait_end(ze.zeEventHostSynchronize(event->handle, 0)));
    *done = result == ZE_RESULT_SUCCESS;
    return result == ZE_RESULT_NOT_READY ? AMBI_OK : level_zero_status("zeEventHostSynchronize", result);
}

/* The global clock is the one that all engines share; the context's stops while other programs use the GPU. */
ambi_status level_zero_event_times(backend_event *opaque, uint64_t *start, uint64_t *end) {
    const level_zero_event *event = (level_zero_event *)opaque;
    ze_kernel_timestamp_result_t times = {0};
    TRY(ZE_CALL(zeEventQueryKernelTimestamp, event->handle, &times));
    *start = times.global.kernelStart;
    *end = times.global.kernelEnd;
    if (event->start) {
        TRY(ZE_CALL(zeEventQueryKernelTimestamp, event->start->handle, &times));
        *start = times.global.kernelEnd;
    }
    return AMBI_OK;
}

void level_zero_event_destroy(backend_context *context, backend_event *event) {
    (void)context;
    level_zero_event_release((level_zero_event *)event);
}
