/* The public calls on graphs. */
#include "runtime/graph/graph.h"

#include "runtime/api/descriptor.h"
#include "runtime/graph/recordings.h"
#include "runtime/queue/census.h"

#include <stdlib.h>
#include <string.h>

static void graph_destroy(object *base) {
    ambi_graph *self = (ambi_graph *)base;
    /* The newest first: to release a kernel, PoCL searches past all that its program has made since. */
    for (size_t i = self->count; i-- > 0;) graph_command_clear(&self->commands[i]);
    free(self->commands);
    free(self->launch_starts);
    free(self->followed);
    census_destroy(self->census);
    os_mutex_destroy(&self->lock);
}

static size_t graph_on_last_release(object *base) {
    ambi_graph *self = (ambi_graph *)base;
    recordings_drop(self);
    object_release((object *)self->transfers);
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

ambi_status graph_create(ambi_context *context, ambi_graph **created) {
    *created = object_create(&graph_type, context);
    if (!*created) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    os_mutex_init(&(*created)->lock);
    return AMBI_OK;
}

/* ---- Recording ---- */

ambi_status ambi_graph_begin(ambi_queue *queue) {
    TRY(handle_enter(queue, &queue_type));
    ambi_graph *self, *none = NULL;
    TRY(graph_create(queue->base.context, &self));
    if (atomic_compare_exchange_strong(&queue->open_graph, &none, self)) return AMBI_OK;
    object_release(&self->base);
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "the queue is recording already; call ambi_graph_end() first");
}

static ambi_status complete(ambi_graph *self, const ambi_graph_desc *desc) {
    TRY(updates_index_parameters(self));
    self->fuses = self->base.context->fusion != FUSION_OFF && !(desc->flags & AMBI_GRAPH_NO_FUSION);
    for (graph_command *each = self->commands; each < self->commands + self->count; each++) {
        each->stays_separate |= !self->fuses;
        if (each->work.kind == COMMAND_LAUNCH) TRY(launch_replan(&each->work.launch, NULL, &each->own));
    }
    self->has_changes = true;
    TRY(updates_finish(self));
    return updates_prepare_ranges(self);
}

/* The result is a copy of the open graph, so that a failure leaves that as it was. */
static ambi_status complete_copy(ambi_graph *open, const ambi_graph_desc *desc, ambi_graph **copy) {
    uint64_t before = context_next_serial(open->base.context);
    TRY(temporaries_place(open));
    TRY(graph_create(open->base.context, copy));
    TRY(desc->repeat_while ? loop_record(*copy, open, desc) : graph_add_graph(*copy, open));
    /* The graphs that were recorded into it may run beside it, on other queues. */
    TRY(temporaries_renew_slots(*copy, before));
    return complete(*copy, desc);
}

ambi_status ambi_graph_end(ambi_queue *queue, const ambi_graph_desc *desc, ambi_graph **graph) {
    REQUIRE_RESULT(graph);
    TRY(handle_enter(queue, &queue_type));
    ambi_graph_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_graph_desc, &wanted, desc));
    TRY(descriptor_check_flags(wanted.flags, AMBI_GRAPH_NO_FUSION, "ambi_graph_desc"));
    TRY(loop_check(queue->base.context, &wanted));

    os_lock(&queue->graph_lock);
    ambi_graph *open = atomic_load(&queue->open_graph), *self = NULL;
    ambi_status status =
        open ? complete_copy(open, &wanted, &self)
             : fail(AMBI_ERROR_INVALID_ARGUMENT, "the queue is not recording; call ambi_graph_begin() first");
    if (status == AMBI_OK) atomic_store(&queue->open_graph, NULL);
    os_unlock(&queue->graph_lock);
    if (status == AMBI_OK) object_release(&open->base);
    *graph = object_publish((object *)self, status);
    return status;
}

/* ---- Replaying and updating ---- */

/* All but the object and its lock. The other graph then holds what the replays so far use. */
static void exchange_contents(ambi_graph *self, ambi_graph *other) {
    enum { START = offsetof(ambi_graph, commands), SIZE = sizeof(ambi_graph) - START };
    char kept[SIZE];
    memcpy(kept, (char *)self + START, SIZE);
    memcpy((char *)self + START, (char *)other + START, SIZE);
    memcpy((char *)other + START, kept, SIZE);
    usage_note(&other->base.usage, usage_read(&self->base.usage));
}

/* It works on a copy, so that a failure changes nothing and no step is left with a temporary's old memory. */
static ambi_status stop_sharing_if_needed(ambi_graph *self) {
    if (!self->may_read_old_temporaries) return AMBI_OK;
    ambi_graph *copy;
    TRY(graph_create(self->base.context, &copy));
    ambi_status status = graph_add_graph(copy, self);
    if (status == AMBI_OK) status = temporaries_separate(copy);
    if (status == AMBI_OK) status = complete(copy, &(ambi_graph_desc){.flags = self->fuses ? 0 : AMBI_GRAPH_NO_FUSION});
    if (status == AMBI_OK) exchange_contents(self, copy);
    object_release(&copy->base);
    return status;
}

static ambi_status follow_changes(ambi_graph *self) {
    TRY(updates_follow_parameters(self));
    return stop_sharing_if_needed(self);
}

static ambi_status bring_up_to_date(ambi_graph *self) {
    TRY(follow_changes(self));
    return updates_finish(self);
}

static ambi_status replay(ambi_graph *self, ambi_queue *queue) {
    object_collect(queue->base.context); /* updates retire recordings and fused launches */
    os_lock(&self->lock);
    ambi_status status = bring_up_to_date(self);
    if (status == AMBI_OK) status = graph_replay(self, queue);
    os_unlock(&self->lock);
    return status;
}

static ambi_status record(ambi_graph *self, ambi_graph *open) {
    size_t first = open->count;
    os_lock(&self->lock);
    ambi_status status = follow_changes(self);
    if (status == AMBI_OK) status = graph_add_graph(open, self);
    os_unlock(&self->lock);
    census_count(open, first, true);
    return status;
}

ambi_status ambi_graph_launch(ambi_queue *queue, ambi_graph *graph) {
    TRY(handle_enter(queue, &queue_type));
    TRY(handle_check_in(queue->base.context, graph, &graph_type));
    if (!atomic_load(&queue->open_graph)) return replay(graph, queue);
    os_lock(&queue->graph_lock);
    ambi_graph *open = atomic_load(&queue->open_graph);
    ambi_status status = open ? record(graph, open) : replay(graph, queue);
    os_unlock(&queue->graph_lock);
    return status;
}

ambi_status ambi_graph_set_arg(ambi_graph *graph, size_t launch, size_t index, const ambi_arg *arg) {
    TRY(handle_enter(graph, &graph_type));
    REQUIRE(arg);
    os_lock(&graph->lock);
    ambi_status status = updates_set_arg(graph, launch, index, arg);
    os_unlock(&graph->lock);
    return status;
}

ambi_status ambi_graph_get_launch_count(ambi_graph *graph, size_t *count) {
    TRY(handle_enter(graph, &graph_type));
    REQUIRE(count);
    *count = 0;
    os_lock(&graph->lock);
    ambi_status status = bring_up_to_date(graph);
    FOR_EACH_STEP(step, graph) *count += status == AMBI_OK && (step->merged || graph_command_runs_kernel(step));
    os_unlock(&graph->lock);
    return status;
}

ambi_status ambi_graph_retain(ambi_graph *graph) {
    return handle_retain(graph, &graph_type);
}

ambi_status ambi_graph_release(ambi_graph *graph) {
    return handle_release(graph, &graph_type);
}
