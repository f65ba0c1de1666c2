#include "runtime/queue/repeat.h"

#include <stdlib.h>

typedef struct {
    ambi_arg arg;
    uint64_t birth; /* of a buffer, since a new one may have an old one's address */
    /* All of a buffer that checks and bindings depend on. */
    uint64_t serial;
    size_t offset;
    size_t size;
} past_arg;

struct repeat {
    atomic_flag taken; /* guards the rest; nobody waits for it */
    uint32_t arg_count;
    const stream *ordered_on; /* has nothing to wait for before it uses the buffers in `args`; may be NULL */
    uint64_t noted_at;        /* the time that the usage of the kernel and of `args` has */
    uint64_t held_at;         /* for launch_issue() */
    ambi_range range;
    launch_command launch; /* with no binding, there is nothing to repeat */
    past_arg args[];
};

repeat *repeat_create(uint32_t arg_count) {
    repeat *self = calloc(1, sizeof *self + arg_count * sizeof *self->args);
    if (!self) return NULL;
    atomic_flag_clear(&self->taken);
    self->arg_count = arg_count;
    return self;
}

static bool take(repeat *self) {
    return !atomic_flag_test_and_set_explicit(&self->taken, memory_order_acquire);
}

static void give_back(repeat *self) {
    atomic_flag_clear_explicit(&self->taken, memory_order_release);
}

void repeat_remember(const launch_command *launch, const ambi_range *range) {
    repeat *self = launch->kernel->last_launch;
    if (!take(self)) return;
    self->launch = *launch;
    if (launch->grid.is_empty) self->launch.binding = NULL;
    self->ordered_on = NULL;
    self->noted_at = 0;
    self->held_at = BINDING_UNKNOWN;
    self->range = *range;
    for (uint32_t i = 0; i < self->arg_count; i++) {
        const ambi_arg *arg = &launch->args[i];
        const ambi_buffer *buffer = arg->kind == AMBI_ARG_BUFFER ? arg->as.pointer : NULL;
        self->args[i] =
            buffer ? (past_arg){*arg, buffer->birth, buffer->root->storage.serial, buffer->offset, buffer->size}
                   : (past_arg){.arg = *arg};
        if (arg->kind == AMBI_ARG_IMAGE || arg->kind == AMBI_ARG_SAMPLER) self->launch.binding = NULL;
    }
    give_back(self);
}

static bool is_same_range(const ambi_range *a, const ambi_range *b) {
    size_t differences = a->dimensions ^ b->dimensions;
    uint32_t axis = 0;
    do {
        differences |= (a->global[axis] ^ b->global[axis]) | (a->group[axis] ^ b->group[axis]) |
                       (a->offset[axis] ^ b->offset[axis]);
    } while (++axis < a->dimensions);
    return !differences;
}

/* The same object as last time, which has been checked and ordered for this stream. */
static bool is_same_buffer(const repeat *self, const past_arg *past, const ambi_buffer *buffer, const stream *runner) {
    return LIKELY(self->ordered_on == runner) && handle_is_in(runner->context, buffer, &buffer_type) &&
           LIKELY(buffer->birth == past->birth);
}

/* Another buffer will do if it has the same memory, and the stream has nothing to wait for before it uses it. */
static bool takes_buffer(repeat *self, past_arg *past, const ambi_buffer *buffer, const stream *runner) {
    if (!buffer) return !past->arg.as.pointer;
    if (!past->arg.as.pointer || !handle_is_in(runner->context, buffer, &buffer_type) ||
        buffer->root->storage.serial != past->serial || buffer->offset != past->offset || buffer->size != past->size ||
        !buffer_is_ordered(buffer, runner))
        return false;
    past->birth = buffer->birth;
    self->noted_at = 0;
    return true;
}

static bool takes_arg(repeat *self, past_arg *past, const ambi_arg *arg, const stream *runner) {
    if (UNLIKELY(arg->kind != past->arg.kind || arg->number != past->arg.number || arg->size != past->arg.size))
        return false;
    if (arg->kind == AMBI_ARG_BUFFER)
        return is_same_buffer(self, past, arg->as.pointer, runner) || takes_buffer(self, past, arg->as.pointer, runner);
    if (UNLIKELY(arg_points_to_value(arg)) && !arg->as.pointer) return false;
    if (arg_points_to_value(arg) || arg->as.bits != past->arg.as.bits) self->held_at = BINDING_UNKNOWN;
    past->arg.as = arg->as;
    return true;
}

static bool takes_args(repeat *self, const ambi_arg *args, size_t count, const stream *runner) {
    bool takes = true;
    for (size_t i = 0; i < count && LIKELY(takes); i++) takes = takes_arg(self, &self->args[i], &args[i], runner);
    self->ordered_on = takes ? runner : NULL;
    return takes;
}

__attribute__((cold, noinline)) static ambi_status check_access(const launch_command *launch) {
    return command_check_access(&(command){.kind = COMMAND_LAUNCH, .launch = *launch});
}

static ambi_status run(repeat *self, stream *runner, const ambi_arg *args) {
    self->launch.args = args;
    if (context_checks_access(runner->context)) TRY(check_access(&self->launch));
    usage use = stream_begin_launch(runner);
    if (UNLIKELY(use.time != self->noted_at)) {
        launch_note_usage(&self->launch, use);
        self->noted_at = use.time;
    }
    return stream_end(runner, launch_issue(&self->launch, runner->context, runner->queue, NULL, &self->held_at));
}

HOT bool repeat_launch(stream *runner, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args,
                       size_t arg_count, ambi_status *status) {
    repeat *self = kernel->last_launch;
    if (UNLIKELY(arg_count != self->arg_count || (!args && arg_count > 0) || !take(self))) return false;
    bool repeats = LIKELY(self->launch.binding) && LIKELY(is_same_range(&self->range, range)) &&
                   takes_args(self, args, arg_count, runner);
    if (LIKELY(repeats)) *status = run(self, runner, args);
    give_back(self);
    return repeats;
}
