/* There is no device thread: commands run on the thread that waits for them, so one seed gives one order. */
#include "schedule.h"

#include "context.h"
#include "settings.h"

#include <xxhash.h>

enum {
    MAX_UNRETIRED = 4096,   /* in one stream; then the oldest task is run and forgotten, which keeps memory flat */
    MAX_RIVAL_STREAMS = 32, /* so many may overtake the one that is waited for, as a device has only so many engines */
};

/* An event's signal, or else the end of a stream's tasks up to a number. */
typedef struct {
    sim_object *object; /* the event, or the stream's owner */
    sim_event *event;
    sim_stream *stream;
    uint64_t last_number;
} sim_goal;

/* Each exposes another mistake: reading results that were not waited for, relying on another queue being late, and
 * relying on two queues not interleaving. */
typedef enum { NEEDED_WORK_FIRST, OTHER_WORK_FIRST, ANY_WORK, POLICY_COUNT } sim_policy;

uint64_t random_below(uint64_t bound) {
    static uint64_t draws;
    draws++;
    return XXH3_64bits_withSeed(&draws, sizeof draws, settings.seed) % bound;
}

static bool is_reached(const sim_goal *goal) {
    return goal->event ? goal->event->is_signalled : stream_has_finished(goal->stream, goal->last_number);
}

static sim_goal event_goal(sim_event *event) {
    return (sim_goal){.object = &event->object, .event = event};
}

static sim_goal stream_goal(sim_stream *stream, uint64_t last_number) {
    return (sim_goal){.object = stream->owner, .stream = stream, .last_number = last_number};
}

static bool can_run(const sim_stream *stream) {
    return stream->started_count > 0 && stream->owner->context->health == CONTEXT_HEALTHY;
}

static void start_tasks(sim_stream *stream) {
    if (stream->owner->context->health == CONTEXT_HEALTHY) stream_start_tasks(stream);
}

/* Follows the chain of waits from the goal to a stream that can run. */
static sim_stream *needed_stream(const sim_goal *goal) {
    sim_stream *stream = goal->event ? goal->event->next_signaller : goal->stream;
    for (size_t step = 0; stream && step < active_stream_count; step++) {
        start_tasks(stream);
        if (can_run(stream)) return stream;
        const sim_event *awaited = stream_awaited_event(stream);
        stream = awaited ? awaited->next_signaller : NULL;
    }
    return NULL;
}

static sim_stream *choose_stream(const sim_goal *goal, sim_policy policy) {
    sim_stream *needed = needed_stream(goal), *end = active_streams;
    for (size_t count = 0; end && (!needed || count < MAX_RIVAL_STREAMS); end = end->next, count++) start_tasks(end);
    if (needed && policy == NEEDED_WORK_FIRST) return needed;

    sim_stream *chosen = needed;
    uint64_t candidates = 0;
    for (sim_stream *stream = active_streams; stream != end; stream = stream->next) {
        if (!can_run(stream) || (stream == needed && policy == OTHER_WORK_FIRST)) continue;
        if (random_below(++candidates) == 0) chosen = stream;
    }
    return chosen;
}

/* The newest is the likeliest to depend on the others, so it goes first half of the time. */
static uint32_t choose_task(const sim_stream *stream) {
    uint32_t newest = stream->started_count - 1;
    return newest == 0 || random_below(2) ? newest : (uint32_t)random_below(stream->started_count);
}

/* Runs tasks until the goal is reached or none can run. */
static bool run_towards(const sim_goal *goal) {
    if (is_reached(goal)) return true;
    sim_policy policy = (sim_policy)random_below(POLICY_COUNT);
    bool has_run = false;
    for (sim_stream *stream; !is_reached(goal) && (stream = choose_stream(goal, policy)); has_run = true)
        stream_finish_task(stream, choose_task(stream));
    pages_hide_all();
    if (has_run) call_wake_sleepers();
    return is_reached(goal);
}

static ze_result_t sleep_and_run(const sim_goal *goal, uint64_t timeout) {
    const sim_context *context = goal->object->context;
    uint64_t deadline;
    bool is_endless = __builtin_add_overflow(now_in_nanoseconds(), timeout, &deadline);
    while (context->health != CONTEXT_LOST) {
        if (run_towards(goal)) return ZE_RESULT_SUCCESS;
        if (context->health == CONTEXT_HUNG) {
            context_detect_hang();
        } else if (is_endless) {
            REQUIRE(call_sleep_until(now_in_nanoseconds() + settings.deadlock_nanoseconds), RULE_DEADLOCK,
                    "the call waits for an event that no command can signal and no other thread has signalled");
        } else if (!call_sleep_until(deadline)) {
            return ZE_RESULT_NOT_READY;
        }
    }
    return ZE_RESULT_ERROR_DEVICE_LOST;
}

static ze_result_t block_until(const sim_goal *goal, uint64_t timeout) {
    counts.stalls += !is_reached(goal);
    goal->object->in_flight++;
    ze_result_t result = sleep_and_run(goal, timeout);
    goal->object->in_flight--;
    return result;
}

uint32_t schedule_idle_polls(void) {
    return 1 + (uint32_t)random_below(3);
}

/* A poll never reports a lost device: the work just stays unfinished. */
static ze_result_t poll_goal(const sim_goal *goal, uint32_t *polls_left) {
    if (goal->object->context->health == CONTEXT_LOST)
        return goal->event && goal->event->is_signalled ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
    if (!is_reached(goal) && *polls_left > 0) {
        --*polls_left;
        return ZE_RESULT_NOT_READY;
    }
    return run_towards(goal) ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

static ze_result_t wait_for(const sim_goal *goal, uint64_t timeout, uint32_t *polls_left) {
    if (timeout == 0) return poll_goal(goal, polls_left);
    ze_result_t result = context_admit(goal->object->context, ZE_RESULT_SUCCESS);
    return result == ZE_RESULT_SUCCESS ? block_until(goal, timeout) : result;
}

ze_result_t schedule_wait_for_event(sim_event *event, uint64_t timeout) {
    sim_goal goal = event_goal(event);
    ze_result_t result = wait_for(&goal, timeout, &event->polls_left);
    if (result == ZE_RESULT_SUCCESS) task_observe(event->signaller);
    return result;
}

ze_result_t schedule_wait_for_stream(sim_stream *stream, uint64_t timeout) {
    sim_goal goal = stream_goal(stream, stream->submitted);
    ze_result_t result = wait_for(&goal, timeout, &stream->polls_left);
    if (result != ZE_RESULT_SUCCESS) return result;
    stream_observe(stream, goal.last_number);
    stream->has_cached_writes = false;
    stream->polls_left = schedule_idle_polls();
    return ZE_RESULT_SUCCESS;
}

ze_result_t schedule_stall_on(sim_event *event) {
    sim_goal goal = event_goal(event);
    return block_until(&goal, UINT64_MAX);
}

void schedule_run_early(sim_stream *stream) {
    sim_goal goal = stream_goal(stream, stream->submitted);
    run_towards(&goal);
}

/* Half of the backlog goes at once, since each run costs system calls. */
static void limit_backlog(sim_stream *stream) {
    if (stream->task_count <= MAX_UNRETIRED) return;
    sim_goal goal = stream_goal(stream, stream_oldest_number(stream) + MAX_UNRETIRED / 2);
    if (run_towards(&goal)) stream_observe(stream, goal.last_number);
}

ze_result_t schedule_after_submission(sim_stream *stream) {
    call_wake_sleepers();
    if (stream->is_synchronous) return schedule_wait_for_stream(stream, UINT64_MAX);
    limit_backlog(stream);
    return ZE_RESULT_SUCCESS;
}

void schedule_signal_from_host(sim_event *event) {
    REQUIRE(!event->is_signalled && event->queued_signals == 0, RULE_EVENT_REUSE,
            "the event is signalled already, or a command is about to signal it");
    event->is_signalled = true;
    excuse_pageable_changes(); /* a copy behind this event reads what the host has written by now */
    call_wake_sleepers();
}

void schedule_abandon(const sim_context *context) {
    sim_stream *stream = active_streams;
    while (stream) {
        if (stream->owner->context == context) {
            stream_abandon(stream);
            stream = active_streams; /* other streams may have left the list too */
        } else {
            stream = stream->next;
        }
    }
    call_wake_sleepers();
}

void schedule_check_queue_desc(const sim_device *device, const ze_command_queue_desc_t *desc) {
    REQUIRE_STRUCTURE(desc, COMMAND_QUEUE_DESC);
    REQUIRE_FLAGS(desc->flags, ZE_COMMAND_QUEUE_FLAG_EXPLICIT_ONLY | QUEUE_FLAG_IN_ORDER);
    REQUIRE(desc->mode <= ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS &&
                desc->priority <= ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH,
            RULE_ARGUMENT, "an unknown mode or priority");
    REQUIRE(desc->index < device_engine(device, desc->ordinal)->queue_count, RULE_ENGINE,
            "queue group %u has no queue %u", desc->ordinal, desc->index);
}

void schedule_open_stream(sim_stream *stream, sim_object *owner, const ze_command_queue_desc_t *desc) {
    *stream = (sim_stream){
        .owner = owner,
        .engine = device_engine(owner->device, desc->ordinal),
        .is_synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
        .polls_left = schedule_idle_polls(),
    };
}
