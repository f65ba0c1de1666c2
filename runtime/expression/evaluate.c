/* ambi_evaluate(): brings the operands to the device, chooses a form of the kernel and its range, and launches it. */
#include "runtime/expression/operands.h"
#include "runtime/kernel/arguments.h"
#include "runtime/transfer/transfer.h"

enum {
    /* A GPU needs many work-items to be busy. A CPU gains from vectors at once. */
    LEAST_WIDE_ON_GPU = 1 << 18,
    LEAST_WIDE_ON_CPU = 1 << 10,
    /* The wide form has five copies of the text to compile, and a long text is not bound by memory. */
    MOST_WIDE_OPERATIONS = 256,
    /* How a reduction is cut up, in steps of one vector for each work-item of a group. Changing these changes the
     * rounding of sums. */
    MOST_STEPS_ALONE = 8, /* up to here, one group is done sooner than two launches */
    LEAST_STEPS_SHARED = 4,
    MOST_GROUPS = 4096,
};

enum { EXTRA_ARGS = 3 };

typedef struct {
    ambi_queue *queue;
    compiled_expression *compiled;
    const ambi_operand *operands;
    size_t count;
    size_t sizes[EXPRESSION_MAX_OPERANDS];
    ambi_buffer *copies[EXPRESSION_MAX_OPERANDS]; /* of host arrays; these and `partials` have no handle */
    ambi_buffer *partials;
    ambi_arg args[EXPRESSION_MAX_OPERANDS + EXTRA_ARGS];
    uint32_t arg_count; /* of those that stand for operands */
    bool is_aligned;
    bool has_parameters;
} evaluation;

static size_t divide_rounding_up(size_t amount, size_t divisor) {
    return amount / divisor + (amount % divisor != 0);
}

/* ---- Operands ---- */

static ambi_status copy_to_device(evaluation *self, uint32_t index) {
    TRY(queue_enter_unrecorded(self->queue, "an expression with a host array"));
    size_t size = self->sizes[index];
    TRY(buffer_create(self->queue->base.context, AMBI_MEMORY_DEVICE, size, &self->copies[index]));
    if (!self->compiled->summary->uses[index].is_read) return AMBI_OK;
    return transfer_linear(self->queue, self->copies[index], 0, self->operands[index].as.pointer, size,
                           TRANSFER_TO_DEVICE | TRANSFER_BLOCKING);
}

static ambi_status add_arg(evaluation *self, uint32_t index) {
    const ambi_operand *operand = &self->operands[index];
    size_t element = operand_element_size(operand);
    ambi_arg *arg = &self->args[self->arg_count++];
    if (operand->kind == AMBI_OPERAND_SCALAR) {
        bool is_float = expression_types[operand->type].is_float;
        *arg = ambi_arg_scalar_(is_float ? AMBI_NUMBER_FLOAT : AMBI_NUMBER_INT, element, operand->as.bits);
        return AMBI_OK;
    }
    if (operand->kind == AMBI_OPERAND_PARAMETER) {
        self->has_parameters = true;
        *arg = ambi_arg_parameter((ambi_parameter *)operand->as.pointer);
        return AMBI_OK;
    }
    if (operand_is_host_array(operand)) TRY(copy_to_device(self, index));
    ambi_buffer *buffer = operand_is_host_array(operand) ? self->copies[index] : (ambi_buffer *)operand->as.pointer;
    *arg = ambi_arg_buffer(buffer);
    if (self->compiled->summary->uses[index].by_element)
        self->is_aligned &= buffer->start % (element * EXPRESSION_MAX_VECTOR_LENGTH) == 0;
    return AMBI_OK;
}

static ambi_status copy_results_to_host(const evaluation *self) {
    for (uint32_t i = 0; i < self->compiled->operand_count; i++) {
        if (self->copies[i] && self->compiled->summary->uses[i].is_written)
            TRY(transfer_linear(self->queue, self->copies[i], 0, self->operands[i].as.pointer, self->sizes[i],
                                TRANSFER_TO_HOST | TRANSFER_BLOCKING));
    }
    return AMBI_OK;
}

/* ---- Launching ---- */

static ambi_status launch(evaluation *self, ambi_kernel *kernel, size_t groups, size_t group_size, size_t count) {
    self->args[self->arg_count] = ambi_arg_int(count, sizeof(uint64_t));
    ambi_range range = ambi_range_grouped(ambi_range_1d(groups * group_size), group_size, 1, 1);
    return self->has_parameters ? queue_launch_with_stand_ins(self->queue, kernel, &range, self->args)
                                : queue_launch(self->queue, kernel, &range, self->args, NULL);
}

static ambi_status run_without_results(evaluation *self) {
    if (self->count == 0 && !atomic_load(&self->queue->open_graph))
        return AMBI_OK; /* a graph counts even an empty launch */
    const expression_kernels *kernels;
    bool is_cpu = self->queue->base.context->device->info.type == AMBI_DEVICE_CPU;
    bool is_wide = self->is_aligned && self->count >= (is_cpu ? LEAST_WIDE_ON_CPU : LEAST_WIDE_ON_GPU) &&
                   self->compiled->summary->operation_count <= MOST_WIDE_OPERATIONS;
    TRY(compiled_expression_kernels(self->compiled, is_wide ? FORM_WIDE : FORM_NARROW, &kernels));
    size_t group_size = kernels->layout.group_size;
    while (group_size > 1 && group_size > kernels->first->rules.limits.max_group_size) group_size /= 2;
    size_t groups = divide_rounding_up(self->count, group_size * kernels->layout.vector_length);
    return launch(self, kernels->first, groups, group_size, self->count);
}

static size_t steps_for_each_group(size_t steps) {
    if (steps <= MOST_STEPS_ALONE) return MOST_STEPS_ALONE;
    size_t share = divide_rounding_up(steps, MOST_GROUPS);
    return share > LEAST_STEPS_SHARED ? share : LEAST_STEPS_SHARED;
}

static ambi_status run_with_results(evaluation *self) {
    const expression_kernels *kernels;
    TRY(compiled_expression_kernels(self->compiled, self->is_aligned ? FORM_WIDE : FORM_UNALIGNED, &kernels));
    size_t group_size = kernels->layout.group_size, step = group_size * kernels->layout.vector_length;
    size_t span = step * steps_for_each_group(divide_rounding_up(self->count, step));
    size_t groups = self->count ? divide_rounding_up(self->count, span) : 1;
    if (groups > 1) {
        size_t size = groups * self->compiled->summary->reduction_count * EXPRESSION_PARTIAL_SIZE;
        TRY(buffer_create(self->queue->base.context, AMBI_MEMORY_DEVICE, size, &self->partials));
    }
    self->args[self->arg_count + 1] = ambi_arg_int(span, sizeof(uint64_t));
    self->args[self->arg_count + 2] = ambi_arg_buffer(self->partials);
    TRY(arguments_check_local_memory(kernels->first, self->args));
    TRY(launch(self, kernels->first, groups, group_size, self->count));
    return groups > 1 ? launch(self, kernels->finish, 1, group_size, groups) : AMBI_OK;
}

static ambi_status run(evaluation *self) {
    const expression_summary *summary = self->compiled->summary;
    TRY(operands_check_arrays(self->compiled, self->operands, self->count, self->sizes));
    for (uint32_t i = 0; i < self->compiled->operand_count; i++) {
        if (summary->uses[i].is_used) TRY(add_arg(self, i));
    }
    TRY(summary->has_results ? run_with_results(self) : run_without_results(self));
    return copy_results_to_host(self);
}

ambi_status ambi_evaluate(ambi_queue *queue, const char *text, size_t count, const ambi_operand *operands,
                          size_t operand_count) {
    TRY(handle_enter(queue, &queue_type));
    REQUIRE(text);
    if (operand_count > 0) REQUIRE(operands);
    if (count > PTRDIFF_MAX)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "an expression cannot have %zu elements; is the count negative?",
                    count);
    TRY(operands_check_list(queue->base.context, operands, operand_count));

    evaluation self = {.queue = queue, .operands = operands, .count = count, .is_aligned = true};
    TRY(compiled_expression_find(queue->base.context, text, operands, (uint32_t)operand_count, &self.compiled));
    ambi_status status = run(&self);
    for (size_t i = 0; i < operand_count; i++) object_release((object *)self.copies[i]);
    object_release((object *)self.partials);
    object_release(&self.compiled->base);
    return status;
}
