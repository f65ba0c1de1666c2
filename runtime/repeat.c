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
    atomic_flag taken;       /* guards the rest; nobody waits for it */
    binding *binding;        /* NULL: there is nothing to repeat */
    uint64_t binding_change; /* while the binding's count is still this, it holds exactly `args` */
    ambi_range range;
    launch_grid grid;
    past_arg args[];
};

#define NO_CHANGE_COUNT UINT64_MAX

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
    self->binding = launch->grid.is_empty ? NULL : launch->binding;
    self->binding_change = NO_CHANGE_COUNT;
    self->range = *range;
    self->grid = launch->grid;
    for (uint32_t i = 0; i < launch->kernel->signature->arg_count; i++) {
        const ambi_arg *arg = &launch->args[i];
        const ambi_buffer *buffer = arg->kind == AMBI_ARG_BUFFER ? arg->as.pointer : NULL;
        self->args[i] = buffer ? (past_arg){*arg, buffer->root->storage.serial, buffer->offset, buffer->size}
                               : (past_arg){.arg = *arg};
        if (arg->kind == AMBI_ARG_IMAGE || arg->kind == AMBI_ARG_SAMPLER) self->binding = NULL;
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
            self->binding_change = NO_CHANGE_COUNT;
        }
    }
    return true;
}

static ambi_status run(repeat *self, lane *runner, ambi_kernel *kernel, const ambi_arg *args, size_t count) {
    usage use = lane_begin(runner);
    usage_note(&kernel->base.usage, use);
    for (const ambi_arg *arg = args; arg < args + count; arg++)
        if (arg->kind == AMBI_ARG_BUFFER && arg->as.pointer)
            usage_note(&((const ambi_buffer *)arg->as.pointer)->root->base.usage, use);
    if (kernel->signature->follows_pointers) usage_note(&runner->context->indirect_usage, use);

    binding *bound = self->binding;
    os_lock(&bound->lock);
    ambi_status status = AMBI_OK;
    if (bound->changes != self->binding_change) {
        status = binding_set(bound, args, self->grid.true_size);
        self->binding_change = status == AMBI_OK ? bound->changes : NO_CHANGE_COUNT;
    }
    if (status == AMBI_OK)
        status = BACKEND(runner->context, launch, runner->queue, bound->handle, &self->grid.padded, NULL);
    os_unlock(&bound->lock);
    if (status != AMBI_OK) kernel_explain_failure(kernel, &self->grid);
    return lane_end(runner, status);
}

bool repeat_launch(lane *runner, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args, size_t arg_count,
                   ambi_status *status) {
    repeat *self = kernel->last_launch;
    if (arg_count != kernel->signature->arg_count || (arg_count > 0 && !args) || !take(self)) return false;
    bool repeats = self->binding && is_same_range(&self->range, range) && takes_args(self, args, arg_count, runner);
    if (repeats) *status = run(self, runner, kernel, args, arg_count);
    give_back(self);
    return repeats;
}
