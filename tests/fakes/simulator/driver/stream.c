/* Takes tasks through their stages, and checks the rules that depend on the order of things. */
#include "stream.h"

#include "settings.h"

#include <utlist.h>
#include <xxhash.h>

#define MAX_FINGERPRINTED (64 * KIB)

struct sim_task {
    sim_command *command; /* NULL once it is retired */
    sim_stream *stream;
    sim_object *list;
    uint64_t number;
    size_t references;

    sim_task **causes; /* from its start: who signalled each event that it waited for, or NULL for the host */

    uint64_t fingerprint; /* of a pageable source, when it was submitted */
    uint64_t excuses_then;

    bool is_observed;
    sim_task *next_observed;
    sim_task *prev, *next;
};

sim_stream *active_streams;
size_t active_stream_count;
static sim_stream *running_streams;
static uint64_t pageable_excuses;

void excuse_pageable_changes(void) {
    pageable_excuses++;
}

static uint64_t fingerprint(sim_span span) {
    return XXH3_64bits(span.start, span.size < MAX_FINGERPRINTED ? span.size : MAX_FINGERPRINTED);
}

static sim_task *task_retain(sim_task *task) {
    if (task) task->references++;
    return task;
}

void task_release(sim_task *task) {
    if (task && --task->references == 0) free(task);
}

/* ---- Queued ---- */

static void queue_event_changes(sim_stream *stream, const sim_command *command) {
    if (command->resets) command->resets->queued_resets++;
    sim_event *event = command->signals;
    if (!event) return;
    REQUIRE(event->is_signalled + event->queued_signals <= event->queued_resets, RULE_EVENT_REUSE,
            "ze%s is to signal the %s again, but nothing has reset it", command->appended_in,
            object_noun(&event->object));
    event->queued_signals++;
    event->next_signaller = stream;
}

/* Intel's 26.27 holds locks while it waits for the GPU, and the thread that is to signal may need one of them first. */
static void require_no_wait_for_host(const sim_command *command) {
    for (uint32_t i = 0; settings.is_current_driver && i < command->wait_count; i++)
        REQUIRE(command->waits[i]->is_signalled || command->waits[i]->queued_signals > 0, RULE_DEADLOCK,
                "ze%s waits for an event that no submitted command signals", command->appended_in);
}

void stream_submit(sim_stream *stream, sim_command *command, sim_object *list) {
    for (size_t i = 0; i < command->use_count; i++) {
        sim_object *object = command->uses[i];
        REQUIRE(!object->is_destroyed, RULE_LIFETIME, "ze%s recorded the %s from ze%s, which no longer exists",
                command->appended_in, object_noun(object), object->created_in);
        object->in_flight++;
    }
    require_no_wait_for_host(command);
    queue_event_changes(stream, command);
    stream->owner->in_flight++;
    if (list) list->in_flight++;
    command->references++;

    sim_task *task = allocate_zeroed(sizeof *task);
    *task =
        (sim_task){.command = command, .stream = stream, .list = list, .number = ++stream->submitted, .references = 1};
    if (command->reads_pageable) {
        task->fingerprint = fingerprint(command->reads);
        task->excuses_then = pageable_excuses;
    }
    if (stream->task_count++ == 0) {
        DL_APPEND(active_streams, stream);
        active_stream_count++;
    }
    DL_APPEND(stream->tasks, task);
    if (!stream->first_queued) stream->first_queued = task;
}

/* ---- Started ---- */

const sim_event *stream_awaited_event(const sim_stream *stream) {
    if (!stream->first_queued) return NULL;
    const sim_command *command = stream->first_queued->command;
    for (uint32_t i = 0; i < command->wait_count; i++) {
        if (!command->waits[i]->is_signalled) return command->waits[i];
    }
    return NULL;
}

static bool next_may_start(const sim_stream *stream) {
    if (!stream->first_queued || stream->started_count == MAX_STARTED) return false;
    if (stream->started_count > 0) {
        const sim_command *newest = stream->started[stream->started_count - 1]->command;
        if (newest->holds_later || stream->first_queued->command->follows_earlier) return false;
    }
    return !stream_awaited_event(stream);
}

static void require_scope_reaches(const sim_event *event, const sim_stream *stream) {
    if (!event->signalling_owner || event->signalling_owner == stream->owner->handle) return;
    if (event->signal_scope & ZE_EVENT_SCOPE_FLAG_HOST) return;
    REQUIRE(event->signalling_device == stream->owner->device, RULE_EVENT_SCOPE,
            "a command waits for another device with an event whose signal scope is not HOST");
    REQUIRE(event->signal_scope & ZE_EVENT_SCOPE_FLAG_DEVICE, RULE_EVENT_SCOPE,
            "a command waits for another queue with an event whose signal scope is neither DEVICE nor HOST");
}

/* Two tasks that are started at the same time have nothing to order them. */
static void require_no_race(const sim_command *command) {
    if (command->reads.size == 0 && command->writes.size == 0) return;
    for (const sim_stream *stream = running_streams; stream; stream = stream->next_running) {
        for (uint32_t i = 0; i < stream->started_count; i++) {
            const sim_command *other = stream->started[i]->command;
            REQUIRE(!spans_overlap(command->writes, other->writes) && !spans_overlap(command->writes, other->reads) &&
                        !spans_overlap(command->reads, other->writes),
                    RULE_ORDERING, "no barrier or event orders ze%s and ze%s, though one writes what the other uses",
                    other->appended_in, command->appended_in);
        }
    }
}

void stream_start_tasks(sim_stream *stream) {
    while (next_may_start(stream)) {
        sim_task *task = stream->first_queued;
        const sim_command *command = task->command;
        require_no_race(command);
        if (command->wait_count > 0) task->causes = allocate_zeroed(command->wait_count * sizeof *task->causes);
        for (uint32_t i = 0; i < command->wait_count; i++) {
            require_scope_reaches(command->waits[i], stream);
            task->causes[i] = task_retain(command->waits[i]->signaller);
        }
        if (stream->started_count == 0) DL_APPEND2(running_streams, stream, prev_running, next_running);
        stream->started[stream->started_count++] = task;
        stream->first_queued = task->next;
    }
}

/* ---- Finished ---- */

static void signal_event(sim_task *task, sim_event *event) {
    sim_stream *stream = task->stream;
    REQUIRE(!event->is_signalled, RULE_EVENT_REUSE, "ze%s signals an event before its reset has run",
            task->command->appended_in);
    if (event->signal_scope & ZE_EVENT_SCOPE_FLAG_HOST) stream->has_cached_writes = false;
    event->queued_signals--;
    if (event->next_signaller == stream) event->next_signaller = NULL;
    event->is_signalled = true;
    event->signaller = task_retain(task);
    event->signalling_owner = stream->owner->handle;
    event->signalling_device = stream->owner->device;
    event->leaves_writes_cached = stream->has_cached_writes;
}

static void execute_timed(const sim_command *command) {
    bool is_timed = command->has_duration && command->signals &&
                    (command->signals->pool_flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
    uint64_t start = is_timed ? now_in_nanoseconds() : 0;
    command_execute(command);
    if (is_timed) event_set_duration(command->signals, start, now_in_nanoseconds());
}

void stream_finish_task(sim_stream *stream, uint32_t index) {
    sim_task *task = stream->started[index];
    if (--stream->started_count == 0) DL_DELETE2(running_streams, stream, prev_running, next_running);
    memmove(&stream->started[index], &stream->started[index + 1], (stream->started_count - index) * sizeof task);

    const sim_command *command = task->command;
    if (command->reads_pageable && task->excuses_then == pageable_excuses) {
        REQUIRE(task->fingerprint == fingerprint(command->reads), RULE_PAGEABLE,
                "the source of ze%s was changed or freed before the copy ran", command->appended_in);
    }
    execute_timed(command);
    counts.commands++;
    counts.copy_engine_commands += !stream->engine->computes;
    stream->has_cached_writes |= command->writes_for_host;
    if (command->writes_for_host) excuse_pageable_changes();
    if (command->resets) {
        command->resets->queued_resets--;
        event_clear(command->resets);
    }
    if (command->signals) signal_event(task, command->signals);
}

bool stream_has_finished(const sim_stream *stream, uint64_t last_number) {
    const sim_task *oldest_unfinished = stream->started_count > 0 ? stream->started[0] : stream->first_queued;
    return !oldest_unfinished || oldest_unfinished->number > last_number;
}

bool any_stream_computes(const sim_stream *except) {
    for (const sim_stream *stream = active_streams; stream; stream = stream->next)
        if (stream != except && stream->engine->computes && !stream_has_finished(stream, stream->submitted))
            return true;
    return false;
}

bool any_stream_names_all_memory(void) {
    for (const sim_stream *stream = active_streams; stream; stream = stream->next)
        if (stream->names_all_memory && !stream_has_finished(stream, stream->submitted)) return true;
    return false;
}

uint64_t stream_oldest_number(const sim_stream *stream) {
    return stream->tasks->number;
}

/* ---- Retired ---- */

/* Tasks that are known to have finished, and whose consequences are still to be drawn. Each is retained. */
typedef struct {
    sim_task *first;
} observations;

/* Takes over the caller's reference. */
static void note_finished(observations *pending, sim_task *task) {
    if (!task || task->is_observed || !task->command) {
        task_release(task);
        return;
    }
    task->is_observed = true;
    task->next_observed = pending->first;
    pending->first = task;
}

/* A task has started, so whoever signalled its events has finished. */
static void note_started(observations *pending, sim_task *task) {
    if (!task->causes) return;
    for (uint32_t i = 0; i < task->command->wait_count; i++) note_finished(pending, task->causes[i]);
    free(task->causes);
    task->causes = NULL;
}

static void retire(observations *pending, sim_stream *stream, sim_task *task) {
    note_started(pending, task);
    for (size_t i = 0; i < task->command->use_count; i++) task->command->uses[i]->in_flight--;
    if (task->list) task->list->in_flight--;
    stream->owner->in_flight--;
    command_release(task->command);
    task->command = NULL;
    DL_DELETE(stream->tasks, task);
    if (--stream->task_count == 0) {
        DL_DELETE(active_streams, stream);
        active_stream_count--;
    }
    task_release(task);
}

/* Every earlier task has started too. Those that hold later ones have finished, as has all before a full barrier. */
static void retire_with_predecessors(observations *pending, sim_task *last) {
    sim_stream *stream = last->stream;
    bool all_have_finished = false;
    for (sim_task *task = last, *earlier; task; task = earlier) {
        earlier = task == stream->tasks ? NULL : task->prev;
        bool has_finished = all_have_finished || task == last || task->command->holds_later;
        all_have_finished |= task->command->follows_earlier;
        if (has_finished)
            retire(pending, stream, task);
        else
            note_started(pending, task);
    }
}

static void draw_consequences(observations *pending) {
    while (pending->first) {
        sim_task *task = pending->first;
        pending->first = task->next_observed;
        if (task->command) {
            task->references--; /* never the last: its stream holds another */
            retire_with_predecessors(pending, task);
        } else {
            task_release(task);
        }
    }
}

void task_observe(sim_task *task) {
    observations pending = {0};
    note_finished(&pending, task_retain(task));
    draw_consequences(&pending);
}

void stream_observe(sim_stream *stream, uint64_t last_number) {
    observations pending = {0};
    while (stream->tasks && stream->tasks->number <= last_number) retire(&pending, stream, stream->tasks);
    draw_consequences(&pending);
}

void stream_abandon(sim_stream *stream) {
    if (stream->started_count > 0) DL_DELETE2(running_streams, stream, prev_running, next_running);
    stream->started_count = 0;
    stream->first_queued = NULL;
    stream_observe(stream, stream->submitted);
}
