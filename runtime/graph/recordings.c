#include "runtime/graph/recordings.h"

#include <stdlib.h>

static void recording_destroy(object *base) {
    recording *self = (recording *)base;
    if (self->handle) base->context->backend->queue_destroy(self->handle);
    free(self->names);
}

static size_t recording_on_last_release(object *base) {
    return BYTES_OF_A_RECORDING + ((recording *)base)->steps * BYTES_OF_A_STEP;
}

static const object_type recording_type = {"recording", sizeof(recording), recording_destroy,
                                           recording_on_last_release};

/* ---- Values that change ---- */

static bool can_change_values(const ambi_graph *graph) {
    return graph->base.context->device->facts->has_mutable_recordings && !graph->is_immutable;
}

/* The graph's count of value changes at the step's last one; 0 if it has had none, or launches nothing. */
static uint64_t last_value_change(const graph_command *step) {
    uint64_t last = 0;
    for (const graph_command *member = step; member < step + step_span(step); member++)
        if (member->last_value_change > last) last = member->last_value_change;
    return graph_command_runs_kernel(step) ? last : 0;
}

static ambi_status set_values(recording *self, uint64_t name, const launch_command *launch) {
    for (const driver_parameter *slot = launch->binding->parameters; slot < launch->binding->end; slot++) {
        if (slot->form != PARAMETER_VALUE) continue;
        const ambi_arg *arg = &launch->args[slot->meaning.source];
        const void *value = arg_points_to_value(arg) ? arg->as.pointer : &arg->as.bits;
        TRY(BACKEND(self->base.context, recording_set_value, self->handle, name, slot->index, value, arg->size));
    }
    return AMBI_OK;
}

/* It is not running. After a failure, the next call starts again. */
static ambi_status catch_up(recording *self, const ambi_graph *graph) {
    if (!self->names || self->value_changes == graph->value_changes) return AMBI_OK;
    FOR_EACH_STEP(step, graph) {
        if (last_value_change(step) > self->value_changes)
            TRY(set_values(self, self->names[step - graph->commands], &step_work(step)->launch));
    }
    TRY(BACKEND(self->base.context, recording_close, self->handle));
    self->value_changes = graph->value_changes;
    return AMBI_OK;
}

/* Only the launches whose values have changed before are recorded so that they can change again. */
void recordings_note_update(ambi_graph *self, graph_command *changed, size_t index) {
    ambi_arg_kind kind = index < kernel_of(changed)->arg_count ? changed->args[index].kind : AMBI_ARG_BUFFER;
    bool keeps_steps = !self->fuses || changed->change == CHANGE_OF_VALUE;
    bool is_mutation = (kind == AMBI_ARG_VALUE || kind == AMBI_ARG_STRUCT) && keeps_steps && can_change_values(self);
    if (!is_mutation || !changed->last_value_change) recordings_drop(self);
    if (is_mutation) changed->last_value_change = ++self->value_changes;
}

/* ---- Making and choosing ---- */

static ambi_status recording_fill(recording *self, const ambi_graph *graph) {
    ambi_context *context = graph->base.context;
    bool is_mutable = graph->value_changes > 0 && can_change_values(graph);
    if (is_mutable && !(self->names = calloc(graph->count, sizeof *self->names))) return fail_host_memory();
    backend_queue *handle;
    TRY(BACKEND(context, recording_create, context->driver, is_mutable, &handle));
    self->handle = handle;
    self->steps = graph->count;
    self->value_changes = graph->value_changes;
    FOR_EACH_STEP(step, graph) {
        if (is_mutable && last_value_change(step))
            TRY(BACKEND(context, recording_name_launch, handle, &self->names[step - graph->commands]));
        TRY(command_record(step_work(step), context, handle));
    }
    return BACKEND(context, recording_close, handle);
}

/* Leaves `made` NULL if the backend refuses one of the kernels in a mutable recording. */
static ambi_status recording_create(ambi_graph *graph, recording **made) {
    recording *self = object_create(&recording_type, graph->base.context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    ambi_status status = recording_fill(self, graph);
    bool is_refused = status == AMBI_ERROR_UNSUPPORTED && self->names;
    graph->is_immutable |= is_refused;
    if (status == AMBI_OK)
        *made = self;
    else
        object_release(&self->base);
    return is_refused ? AMBI_OK : status;
}

static bool is_running(recording *self) {
    return self && usage_first_pending(self->base.context, usage_read(&self->base.usage));
}

/* A single step costs no more by itself. A driver prints only what a launch of its own wrote, and a kernel that may
 * fault takes the record of the stream that runs it. */
static bool is_worth_recording(const ambi_graph *graph) {
    if (graph->base.context->checks_bounds) return false;
    size_t steps = 0;
    FOR_EACH_STEP(step, graph) {
        const command *work = step_work(step);
        const spirv_kernel *signature = work->kind == COMMAND_LAUNCH ? work->launch.kernel->signature : NULL;
        if (signature && (signature->prints || signature->may_fault)) return false;
        steps++;
    }
    return steps > 1;
}

ambi_status recordings_find(ambi_graph *self, const stream *runner, recording **found) {
    ambi_context *context = self->base.context;
    *found = NULL;
    /* A recording has no times for its single commands, and may not suit the engine of an application's queue. */
    if (!context->device->facts->has_recordings || runner->trace || runner->adopted) return AMBI_OK;
    /* A graph whose recordings go stale before each replay would use each recording once. */
    bool was_updated = self->was_updated;
    self->was_updated = false;
    if (was_updated || !is_worth_recording(self)) return AMBI_OK;

    if (is_running(self->recordings[self->current_recording]))
        self->current_recording = (self->current_recording + 1) % RECORDINGS;
    recording *next = self->recordings[self->current_recording];
    if (is_running(next)) TRY(usage_poll(context, usage_read(&next->base.usage)));
    if (is_running(next)) return AMBI_OK;
    if (next) {
        *found = next;
        return catch_up(next, self);
    }

    /* Each takes a megabyte or two, so those from before an update have to end before more are made. */
    TRY(usage_poll(context, self->dropped));
    self->dropped = usage_pending(context, self->dropped);
    if (self->dropped.streams) return AMBI_OK;
    object_sweep(context);
    TRY(recording_create(self, &self->recordings[self->current_recording]));
    *found = self->recordings[self->current_recording];
    return AMBI_OK;
}

void recordings_drop(ambi_graph *self) {
    self->was_updated = true;
    for (int i = 0; i < RECORDINGS; i++) {
        if (!self->recordings[i]) continue;
        self->dropped = usage_merge(self->dropped, usage_read(&self->recordings[i]->base.usage));
        object_release(&self->recordings[i]->base);
        self->recordings[i] = NULL;
    }
}
