/* Makes a graph into a loop. Its commands are then
 *
 *     enter, [ body..., next ]
 *
 * of which the part in brackets is a turn. `enter` and `next` are launches of one work-item, which count the turns and
 * say in the loop's state whether there is to be another. Every command of a turn has that state for its gate. The body
 * never writes to it, so a turn that has begun is completed, and an inner loop stays closed when an outer one is. */
#include "runtime/graph/graph.h"
#include "runtime/memory/pinned.h"
#include "spirv/turn_kernel.h"

#define WRONG(...) fail(AMBI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static ambi_status check_word(const ambi_context *context, const ambi_buffer *buffer, const char *field) {
    if (buffer_check_range(context, buffer, 0, sizeof(uint32_t)) != AMBI_OK)
        return WRONG("the graph's `%s`: %s", field, ambi_error_message());
    return buffer->start % sizeof(uint32_t) == 0 ? AMBI_OK
                                                 : WRONG("the graph's `%s` must be aligned to 4 bytes", field);
}

ambi_status loop_check(const ambi_context *context, const ambi_graph_desc *desc) {
    if (!desc->repeat_while)
        return desc->turns || desc->max_turns ? WRONG("a graph with `turns` or `max_turns` needs `repeat_while`")
                                              : AMBI_OK;
    if (desc->max_turns == 0 || desc->max_turns > UINT32_MAX)
        return WRONG("the graph's `max_turns` is %llu; it must be from 1 to %u", (unsigned long long)desc->max_turns,
                     UINT32_MAX);
    TRY(check_word(context, desc->repeat_while, "repeat_while"));
    if (!desc->turns) return AMBI_OK;
    TRY(check_word(context, desc->turns, "turns"));
    bool is_shared = bytes_overlap(buffer_bytes(desc->repeat_while, 0, sizeof(uint32_t)),
                                   buffer_bytes(desc->turns, 0, sizeof(uint32_t)));
    return is_shared ? WRONG("the graph's `repeat_while` and `turns` are the same bytes") : AMBI_OK;
}

/* ---- The state ---- */

static void loop_destroy(object *base) {
    graph_loop *self = (graph_loop *)base;
    if (self->seen.host) pinned_release(base->context, self->seen);
    object_release((object *)self->state);
}

static const object_type loop_type = {"loop", sizeof(graph_loop), loop_destroy, NULL};

static ambi_status loop_allocate(graph_loop *self) {
    ambi_context *context = self->base.context;
    backend_pinned seen;
    TRY(BACKEND(context, pin, context->driver, sizeof(spirv_loop_state), &seen));
    self->seen = seen;
    return buffer_create(context, AMBI_MEMORY_DEVICE, sizeof(spirv_loop_state), &self->state);
}

ambi_status loops_before_replay(const ambi_graph *self, stream *runner) {
    for (size_t i = 0; i < self->count; i++) {
        graph_loop *loop = self->commands[i].loop;
        if (!loop) continue;
        TRY(stream_follow(runner, usage_read(&loop->state->base.usage)));
        if (atomic_load(&loop->is_left_closed)) continue;
        fill_command close = {.buffer = loop->state, .size = loop->state->size, .pattern_size = sizeof(uint32_t)};
        TRY(command_run(runner, &(command){.kind = COMMAND_FILL, .fill = close}));
        atomic_store(&loop->is_left_closed, true);
    }
    return AMBI_OK;
}

void loops_note_failure(const ambi_graph *self) {
    for (size_t i = 0; i < self->count; i++)
        if (self->commands[i].loop) atomic_store(&self->commands[i].loop->is_left_closed, false);
}

ambi_status loop_peek(graph_loop *self, stream *runner, ambi_event **marker) {
    size_t size = sizeof(spirv_loop_state);
    command work;
    command_set_transfer(&work, self->state, buffer_place(self->state, (ambi_layout){0, size, size}),
                         (backend_place){NULL, self->seen.host, 0, size, size}, (ambi_extent){size, 1, 1}, false);
    work.copy.is_staged = true;
    ambi_status status = command_run(runner, &work);
    usage_note(&self->base.usage, stream_so_far(runner));
    return status == AMBI_OK ? stream_add_marker(runner, marker) : status;
}

/* ---- The commands ---- */

static ambi_status add_test(ambi_graph *self, const graph_loop *loop, const ambi_graph_desc *desc, bool enters) {
    ambi_arg args[] = {ambi_arg_buffer(loop->state), ambi_arg_buffer(desc->repeat_while),
                       ambi_arg_buffer(desc->turns ? desc->turns : loop->state),
                       ambi_arg_int(loop->max_turns, sizeof(uint32_t)), ambi_arg_int(enters, sizeof(uint32_t))};
    return graph_add_turn(self, args);
}

/* A driver's copy or fill has no gate. */
static ambi_status add_to_body(ambi_graph *self, const graph_command *original) {
    const command *work = &original->work;
    if (work->kind == COMMAND_LAUNCH) return graph_add_copy(self, original);
    if (work->kind == COMMAND_COPY && !(work->copy.buffers[0] && work->copy.buffers[1]))
        return WRONG("a loop cannot hold a transfer to or from the host; record the loop by itself, and then into a "
                     "graph that has the transfer before or after it");
    return graph_add_as_launches(self, work);
}

static ambi_status add_commands(ambi_graph *self, const ambi_graph *body, const ambi_graph_desc *desc,
                                graph_loop *loop) {
    TRY(add_test(self, loop, desc, true));
    for (size_t i = 0; i < body->count; i++) TRY(add_to_body(self, &body->commands[i]));
    TRY(add_test(self, loop, desc, false));
    for (size_t i = 1; i < self->count; i++)
        if (!self->commands[i].gate) self->commands[i].gate = loop->state;
    self->commands[1].loop = loop;
    self->commands[1].loop_length = self->count - 1;
    object_retain(&loop->base);
    self->has_loops = true;
    self->has_temporaries = body->has_temporaries;
    return AMBI_OK;
}

ambi_status loop_record(ambi_graph *self, const ambi_graph *body, const ambi_graph_desc *desc) {
    graph_loop *loop = object_create(&loop_type, self->base.context);
    if (!loop) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    loop->max_turns = (uint32_t)desc->max_turns;
    ambi_status status = loop_allocate(loop);
    if (status == AMBI_OK) status = add_commands(self, body, desc, loop);
    object_release(&loop->base);
    return status;
}

static ambi_status gate_launch(launch_command *launch, ambi_arg *args, own_bindings *own, ambi_buffer *gate) {
    if (launch->binding->variant & VARIANT_GATED) return AMBI_OK;
    args[launch->kernel->arg_count] = ambi_arg_buffer(gate);
    return launch_replan(launch, NULL, own);
}

ambi_status loops_gate_steps(ambi_graph *self) {
    for (graph_command *step = self->commands; step < self->commands + self->count; step += step_span(step)) {
        fused_launch *fused = step->fused;
        if (!step->gate || step->merged) continue;
        TRY(fused ? gate_launch(&fused->step.work.launch, fused->step.args, &fused->step.own, step->gate)
                  : gate_launch(&step->work.launch, step->args, &step->own, step->gate));
    }
    return AMBI_OK;
}
