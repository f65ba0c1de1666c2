#include "runtime/repeat.h"

#include <stdlib.h>

typedef struct {
    ambi_arg arg;
    /* All of a buffer that checks and bindings depend on. A new buffer may have an old one's address. */
    uint64_t serial;
    size_t offset;
    size_t size;
} past_arg;

struct repeat {
    atomic_flag taken; /* guards the rest; nobody waits for it */
    uint64_t held_at;  /* for launch_issue() */
    ambi_range range;
    launch_command launch; /* with no binding, there is nothing to repeat */
    past_arg args[];
};

repeat *repeat_create(uint32_t arg_count) {
    repeat *self = calloc(1, sizeof *self + arg_count * sizeof *self->args);
    if (self) atomic_flag_clear(&self->taken);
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
    self->held_at = BINDING_UNKNOWN;
    self->range = *range;
    for (uint32_t i = 0; i < launch->kernel->signature->arg_count; i++) {
        const ambi_arg *arg = &launch->args[i];
        const ambi_buffer *buffer = arg->kind == AMBI_ARG_BUFFER ? arg->as.pointer : NULL;
        self->args[i] = buffer ? (past_arg){*arg, buffer->root->storage.serial, buffer->offset, buffer->size}
                               : (past_arg){.arg = *arg};
        if (arg->kind == AMBI_ARG_IMAGE || arg->kind == AMBI_ARG_SAMPLER) self->launch.binding = NULL;
    }
    give_back(self);
}

static bool is_same_range(const ambi_range *a, const ambi_range *b) {
    if (a->dimensions != b->dimensions) return false;
    for (uint32_t axis = 0; axis < a->dimensions; axis++)
        if (a->global[axis] != b->global[axis] || a->group[axis] != b->group[axis] ||
            a->offset[axis] != b->offset[axis])
            return false;
    return true;
}

/* Also that the lane has nothing to wait for before it uses the buffer. */
static bool is_same_buffer(const past_arg *past, const ambi_buffer *buffer, const lane *runner) {
    if (!buffer) return !past->arg.as.pointer;
    return past->arg.as.pointer && handle_is_live(buffer, &buffer_type) && buffer->base.context == runner->context &&
           buffer->root->storage.serial == past->serial && buffer->offset == past->offset &&
           buffer->size == past->size && buffer_is_ordered(buffer, runner);
}

/* Takes over new values, and then forgets what the binding holds. */
static bool takes_args(repeat *self, const ambi_arg *args, size_t count, const lane *runner) {
    for (size_t i = 0; i < count; i++) {
        const ambi_arg *arg = &args[i];
        past_arg *past = &self->args[i];
        if (arg->kind != past->arg.kind || arg->number != past->arg.number || arg->size != past->arg.size) return false;
        if (arg->kind == AMBI_ARG_BUFFER) {
            if (!is_same_buffer(past, arg->as.pointer, runner)) return false;
        } else if (arg_points_to_value(arg) || arg->as.bits != past->arg.as.bits) {
            if (arg_points_to_value(arg) && !arg->as.pointer) return false;
            past->arg.as = arg->as;
            self->held_at = BINDING_UNKNOWN;
        }
    }
    return true;
}

static ambi_status run(repeat *self, lane *runner, const ambi_arg *args) {
    self->launch.args = args;
    launch_note_usage(&self->launch, lane_begin_launch(runner));
    return lane_end(runner, launch_issue(&self->launch, runner->context, runner->queue, NULL, &self->held_at));
}

bool repeat_launch(lane *runner, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args, size_t arg_count,
                   ambi_status *status) {
    repeat *self = kernel->last_launch;
    if (arg_count != kernel->signature->arg_count || (arg_count > 0 && !args) || !take(self)) return false;
    bool repeats =
        self->launch.binding && is_same_range(&self->range, range) && takes_args(self, args, arg_count, runner);
    if (repeats) *status = run(self, runner, args);
    give_back(self);
    return repeats;
}
