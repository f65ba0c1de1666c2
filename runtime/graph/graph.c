/* The public calls on graphs. A replay issues the graph's steps: its commands, with fused launches in place of some. */

#include "runtime/api/descriptor.h"
#include "runtime/graph/recordings.h"
#include "runtime/transfer/wrap.h"

#include <stdlib.h>

static ambi_status issue_steps(const ambi_graph *self, stream *runner) {
    FOR_EACH_STEP(step, self) TRY(command_issue(step_work(step), runner));
    return AMBI_OK;
}

/* Fusion is put off until a replay, since a kernel for the state between two updates would be built in vain. */
static void update_fusion(ambi_graph *self) {
    if (self->has_changes) fusion_update(self->commands, self->count);
    self->has_changes = false;
}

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
    recordings_drop(self);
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
    self->fuses = self->has_changes = self->base.context->fuses && !(wanted.flags & AMBI_GRAPH_NO_FUSION);
    update_fusion(self);
    *graph = object_publish(&self->base, AMBI_OK);
    return AMBI_OK;
}

static ambi_status replay(ambi_graph *self, stream *runner) {
    ambi_context *context = self->base.context;
    if (self->count == 0) return AMBI_OK;
    update_fusion(self);
    recording *recorded;
    TRY(recordings_find(self, runner, &recorded));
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
        if (recorded) command_note_usage(step_work(step), runner);
        if (step->fused) usage_note(&step->fused->base.usage, use);
    }
    if (recorded && self->writes_host) stream_note_host_writes(runner, ALL_HOST_MEMORY);
    TRY(stream_end(runner,
                   recorded ? BACKEND(context, replay, runner->queue, recorded->handle) : issue_steps(self, runner)));
    /* The marker lets a later replay ask about this one alone. The replay is queued even if the marker fails. */
    if (recorded) stream_flush(runner);
    return context_check(context);
}

/* The checks go by the commands and not by the steps, so that fusion has no effect on what is refused. */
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
    recordings_drop(self);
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
