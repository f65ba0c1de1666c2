/* A graph is a list of commands, some of them fused. A backend with recordings replays one of those. */
#include "runtime/graph/graph.h"

#include "runtime/api/descriptor.h"
#include "runtime/graph/fusion.h"
#include "runtime/transfer/wrap.h"

#include <stdlib.h>

/* A recording cannot be queued again while it runs, so replays take turns among a few. */
enum { RECORDINGS = 4 };

/* About what drivers keep for these. */
enum { BYTES_OF_A_RECORDING = 1 << 20, BYTES_OF_A_STEP = 2 << 10 };

typedef struct {
    object base;
    backend_queue *handle;
    size_t steps;
} recording;

struct ambi_graph {
    object base;
    os_mutex lock; /* for everything below, once the graph is the user's */
    graph_command *commands;
    size_t count;
    size_t capacity;
    size_t launches;       /* as the user counts them */
    size_t *launch_starts; /* the index of each one's first command; with room for `capacity` */
    bool writes_host;
    bool fuses;
    bool has_changes; /* that fusion has not seen */
    recording *recordings[RECORDINGS];
    unsigned turn;
};

/* The commands that a replay issues. */
#define FOR_EACH_STEP(step, graph)                                                                                     \
    for (const graph_command *(step) = (graph)->commands; (step) < (graph)->commands + (graph)->count;                 \
         (step) += step_span(step))

/* ---- Commands ---- */

static ambi_status graph_grow(ambi_graph *self) {
    size_t capacity = self->capacity ? 2 * self->capacity : 16;
    graph_command *commands = realloc(self->commands, capacity * sizeof *commands);
    if (!commands) return fail_host_memory();
    self->commands = commands;
    size_t *launch_starts = realloc(self->launch_starts, capacity * sizeof *launch_starts);
    if (!launch_starts) return fail_host_memory();
    self->launch_starts = launch_starts;
    self->capacity = capacity;
    return AMBI_OK;
}

static ambi_status graph_add(ambi_graph *self, const command *work) {
    if (self->count == self->capacity) TRY(graph_grow(self));
    graph_command *added = &self->commands[self->count];
    ambi_status status = graph_command_init(added, work);
    if (status != AMBI_OK) {
        graph_command_drop_arguments(added);
        graph_command_clear(added);
        return status;
    }
    if (work->kind == COMMAND_LAUNCH) {
        bool continues = work->launch.kernel->role == KERNEL_ENDS_EXPRESSION && self->launches > 0;
        if (!continues) self->launch_starts[self->launches++] = self->count;
        added->number = self->launches - 1;
    }
    self->count++;
    self->writes_host |= command_writes_host(work);
    return AMBI_OK;
}

ambi_status queue_submit(ambi_queue *queue, const command *work) {
    if (!atomic_load(&queue->open_graph)) return command_run(queue->stream, work);
    os_lock(&queue->graph_lock);
    ambi_graph *graph = atomic_load(&queue->open_graph);
    ambi_status status = graph ? graph_add(graph, work) : command_run(queue->stream, work);
    os_unlock(&queue->graph_lock);
    return status;
}

static ambi_status issue_steps(const ambi_graph *self, stream *runner) {
    FOR_EACH_STEP(step, self) TRY(command_issue(step_work(step), runner));
    return AMBI_OK;
}

/* Not after each update: several may belong together, and the kernel for a state in between would be built in vain. */
static void update_fusion(ambi_graph *self) {
    if (self->has_changes) fusion_update(self->commands, self->count);
    self->has_changes = false;
}

/* ---- Recordings ---- */

static void recording_destroy(object *base) {
    recording *self = (recording *)base;
    if (self->handle) base->context->backend->queue_destroy(self->handle);
}

static size_t recording_on_last_release(object *base) {
    return BYTES_OF_A_RECORDING + ((recording *)base)->steps * BYTES_OF_A_STEP;
}

static const object_type recording_type = {"recording", sizeof(recording), recording_destroy,
                                           recording_on_last_release};

static ambi_status recording_fill(recording *self, const ambi_graph *graph) {
    ambi_context *context = graph->base.context;
    backend_queue *handle;
    TRY(BACKEND(context, recording_create, context->driver, &handle));
    self->handle = handle;
    self->steps = graph->count;
    FOR_EACH_STEP(step, graph) TRY(command_record(step_work(step), context, handle));
    return BACKEND(context, recording_close, handle);
}

static bool is_idle(recording *self) {
    return self && !usage_pending(self->base.context, usage_read(&self->base.usage)).streams;
}

static ambi_status find_idle_recording(ambi_graph *self, recording **found) {
    if (!is_idle(self->recordings[self->turn])) self->turn = (self->turn + 1) % RECORDINGS;
    *found = self->recordings[self->turn];
    if (*found) return usage_wait(self->base.context, usage_read(&(*found)->base.usage));

    *found = object_create(&recording_type, self->base.context);
    if (!*found) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    ambi_status status = recording_fill(*found, self);
    if (status == AMBI_OK)
        self->recordings[self->turn] = *found;
    else
        object_release(&(*found)->base);
    return status;
}

static void drop_recordings(ambi_graph *self) {
    for (int i = 0; i < RECORDINGS; i++) {
        object_release((object *)self->recordings[i]);
        self->recordings[i] = NULL;
    }
}

/* ---- Graphs ---- */

static void graph_destroy(object *base) {
    ambi_graph *self = (ambi_graph *)base;
    /* The newest first: to release a kernel, PoCL searches past all that its program has made since. */
    for (size_t i = self->count; i-- > 0;) graph_command_clear(&self->commands[i]);
    free(self->commands);
    free(self->launch_starts);
    os_mutex_destroy(&self->lock);
}

static size_t graph_on_last_release(object *base) {
    ambi_graph *self = (ambi_graph *)base;
    drop_recordings(self);
    size_t bytes = self->capacity * sizeof *self->commands;
    const ambi_module *counted = NULL;
    for (graph_command *each = self->commands; each < self->commands + self->count; each++) {
        graph_command_drop_arguments(each);
        if (each->work.kind != COMMAND_LAUNCH) continue;
        const ambi_module *module = each->work.launch.kernel->module;
        bytes += BYTES_OF_A_STEP + (module == counted ? 0 : module_bytes_kept(module));
        counted = module;
    }
    return bytes;
}

static const object_type graph_type = {"graph", sizeof(ambi_graph), graph_destroy, graph_on_last_release};

ambi_status ambi_graph_begin(ambi_queue *queue) {
    TRY(handle_enter(queue, &queue_type));
    ambi_graph *self = object_create(&graph_type, queue->base.context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    os_mutex_init(&self->lock);
    ambi_graph *none = NULL;
    if (atomic_compare_exchange_strong(&queue->open_graph, &none, self)) return AMBI_OK;
    object_release(&self->base);
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "the queue is recording already; call ambi_graph_end() first");
}

ambi_status ambi_graph_end(ambi_queue *queue, const ambi_graph_desc *desc, ambi_graph **graph) {
    REQUIRE_RESULT(graph);
    TRY(handle_enter(queue, &queue_type));
    ambi_graph_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_graph_desc, &wanted, desc));
    TRY(descriptor_check_flags(wanted.flags, AMBI_GRAPH_NO_FUSION, "ambi_graph_desc"));

    os_lock(&queue->graph_lock);
    ambi_graph *self = atomic_exchange(&queue->open_graph, NULL);
    os_unlock(&queue->graph_lock);
    if (!self) return fail(AMBI_ERROR_INVALID_ARGUMENT, "the queue is not recording; call ambi_graph_begin() first");
    self->fuses = self->has_changes = self->base.context->fusions && !(wanted.flags & AMBI_GRAPH_NO_FUSION);
    update_fusion(self);
    *graph = object_publish(&self->base, AMBI_OK);
    return AMBI_OK;
}

static ambi_status replay(ambi_graph *self, stream *runner) {
    ambi_context *context = self->base.context;
    if (self->count == 0) return AMBI_OK;
    update_fusion(self);
    recording *recorded = NULL;
    /* A recording has no times for its single commands. */
    if (context->backend->replay && !runner->trace) TRY(find_idle_recording(self, &recorded));
    size_t steps = 0;
    FOR_EACH_STEP(step, self) {
        TRY(command_order(step_work(step), runner));
        steps++;
    }

    usage use = stream_begin(runner);
    runner->commands += steps - 1;
    usage_note(&self->base.usage, use);
    if (recorded) usage_note(&recorded->base.usage, use);
    FOR_EACH_STEP(step, self) {
        command_note_usage(step_work(step), use);
        if (step->fused) usage_note(&step->fused->base.usage, use);
    }
    if (recorded && self->writes_host) stream_note_host_writes(runner, ALL_HOST_MEMORY);
    TRY(stream_end(runner,
                   recorded ? BACKEND(context, replay, runner->queue, recorded->handle) : issue_steps(self, runner)));
    /* The marker lets a later replay wait for this one alone. The replay is queued even if the marker fails. */
    if (recorded) stream_flush(runner);
    return context_check(context);
}

/* It looks at the commands themselves, so that fusion does not decide what is refused. */
static ambi_status replay_with_access_checks(ambi_graph *self, ambi_queue *queue) {
    for (size_t i = 0; i < self->count; i++) TRY(command_check_access(&self->commands[i].work));
    TRY(replay(self, queue->stream));
    for (size_t i = 0; i < self->count; i++) TRY(wrap_after_replay(queue, &self->commands[i].work));
    return AMBI_OK;
}

ambi_status ambi_graph_launch(ambi_queue *queue, ambi_graph *graph) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(handle_check_in(queue->base.context, graph, &graph_type));
    object_collect(queue->base.context); /* updates retire recordings and fused launches */
    os_lock(&graph->lock);
    ambi_status status = context_checks_access(queue->base.context) ? replay_with_access_checks(graph, queue)
                                                                    : replay(graph, queue->stream);
    os_unlock(&graph->lock);
    return status;
}

static ambi_status find_launch(ambi_graph *self, size_t wanted, graph_command **found) {
    if (wanted >= self->launches)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "there is no launch %zu: the graph has %zu", wanted, self->launches);
    *found = &self->commands[self->launch_starts[wanted]];
    if ((*found)->work.launch.kernel->role == KERNEL_PLAIN) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT,
                "launch %zu is an expression, whose operands cannot be changed; keep what varies in a buffer", wanted);
}

static ambi_status set_arg(ambi_graph *self, size_t launch, size_t index, const ambi_arg *arg) {
    graph_command *target;
    TRY(find_launch(self, launch, &target));
    TRY(graph_command_set_arg(target, index, arg));
    drop_recordings(self);
    if (self->fuses) fusion_note_update(target, index);
    self->has_changes = self->fuses;
    return AMBI_OK;
}

ambi_status ambi_graph_set_arg(ambi_graph *graph, size_t launch, size_t index, const ambi_arg *arg) {
    TRY(handle_enter(graph, &graph_type));
    REQUIRE(arg);
    os_lock(&graph->lock);
    ambi_status status = set_arg(graph, launch, index, arg);
    os_unlock(&graph->lock);
    return status;
}

ambi_status ambi_graph_get_launch_count(ambi_graph *graph, size_t *count) {
    TRY(handle_enter(graph, &graph_type));
    REQUIRE(count);
    *count = 0;
    os_lock(&graph->lock);
    update_fusion(graph);
    FOR_EACH_STEP(step, graph) *count += graph_command_runs_kernel(step);
    os_unlock(&graph->lock);
    return AMBI_OK;
}

ambi_status ambi_graph_retain(ambi_graph *graph) {
    return handle_retain(graph, &graph_type);
}

ambi_status ambi_graph_release(ambi_graph *graph) {
    return handle_release(graph, &graph_type);
}
