/* The launch path: check the arguments, plan the grid, set the parameters that changed, and call the backend.
 * It allocates nothing, makes no event, and takes two light locks. Its steps are inline, to run in a straight line. */
#include "runtime/kernel/arguments.h"
#include "runtime/queue/queue.h"

static COLD ambi_status explain_failure(const launch_command *launch, ambi_status status) {
    error_set("kernel \"%s\": %s", launch->kernel->info->source_name, ambi_error_message());
    size_t items = volume(launch->grid.padded.group), limit = launch->binding->limits.max_group_size;
    if (items > limit)
        error_append("; its groups have %zu work-items, and the driver promises this kernel only %zu%s", items, limit,
                     limit < launch->kernel->rules.limits.max_group_size ? " with these buffers and this range" : "");
    return status;
}

/* Such a driver does not tell how many registers a build takes, except by refusing a launch. */
static bool lacks_registers(const launch_command *launch, ambi_status status) {
    const binding *refused = launch->binding;
    size_t items = volume(launch->grid.padded.group);
    return spirv_has_fault(&launch->kernel->rules.facts->target, SPIRV_FAULT_GREEDY_REGISTERS) &&
           (status == AMBI_ERROR_OUT_OF_DEVICE_MEMORY || status == AMBI_ERROR_INVALID_ARGUMENT) &&
           items > refused->limits.max_group_size && items > refused->variant / VARIANT_GROUP_UNIT;
}

static COLD ambi_status retry_or_explain(const launch_command *launch, ambi_status status, backend_queue *queue,
                                         const stream *runner, backend_event **timed) {
    if (!lacks_registers(launch, status)) return explain_failure(launch, status);
    launch_command again = *launch;
    TRY(binding_get(&launch->binding->fitted, launch->kernel->module, launch->kernel->info->index,
                    variant_fitted_to(launch->binding->variant, volume(launch->grid.padded.group)), &again.binding));
    return launch_issue(&again, queue, runner, timed);
}

static inline void note_kernel(ambi_kernel *kernel, const stream *runner) {
    stream_note_use(runner, &kernel->base.usage);
    if (UNLIKELY(kernel->follows_pointers)) stream_note_use(runner, &runner->context->indirect_usage);
}

void launch_note_usage(const launch_command *launch, const stream *runner) {
    note_kernel(launch->kernel, runner);
    for (uint32_t i = 0; i < launch->kernel->arg_count; i++) {
        object *used = arg_object(&launch->args[i]);
        if (used && launch->args[i].kind == AMBI_ARG_BUFFER) used = &((ambi_buffer *)used)->root->base;
        if (used) stream_note_use(runner, &used->usage);
    }
}

static ALWAYS_INLINE ambi_status issue(const launch_command *launch, backend_queue *queue, const stream *runner,
                                       backend_event **timed) {
    if (UNLIKELY(launch->grid.is_empty)) return AMBI_OK;
    binding *bound = launch->binding;
    if (runner) note_kernel(launch->kernel, runner);
    light_lock_take(&bound->lock);
    ambi_status status = binding_set(bound, launch->args, &launch->grid, runner);
    if (LIKELY(status == AMBI_OK))
        status = UNLIKELY(launch->kernel->follows_pointers)
                     ? binding_launch_with_pointers(bound, queue, &launch->grid.padded, timed)
                     : BACKEND(bound->context, launch, queue, bound->handle, &launch->grid.padded, timed);
    light_lock_release(&bound->lock);
    return LIKELY(status == AMBI_OK) ? AMBI_OK : retry_or_explain(launch, status, queue, runner, timed);
}

HOT ambi_status launch_issue(const launch_command *launch, backend_queue *queue, const stream *runner,
                             backend_event **timed) {
    return issue(launch, queue, runner, timed);
}

static ALWAYS_INLINE ambi_status submit(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range,
                                        const ambi_arg *args, ambi_parameter **parameters, argument_needs needs) {
    command work;
    work.kind = COMMAND_LAUNCH;
    work.launch.kernel = kernel;
    work.launch.args = args;
    TRY(kernel_plan(kernel, range, needs.variant, &work.launch.grid, &work.launch.binding));
    if (UNLIKELY(atomic_load(&queue->open_graph))) {
        work.launch.parameters = parameters;
        return queue_submit(queue, &work);
    }

    stream *runner = queue->stream;
    if (context_checks_access(queue->base.context)) TRY(command_check_access(&work));
    if (UNLIKELY(needs.needs_ordering)) TRY(command_order(&work, runner));
    stream_begin_launch(runner);
    return stream_end(runner, UNLIKELY(runner->trace) ? command_issue(&work, runner)
                                                      : issue(&work.launch, runner->queue, runner, NULL));
}

ambi_status queue_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args,
                         ambi_parameter **parameters) {
    return submit(queue, kernel, range, args, parameters,
                  (argument_needs){arguments_variant(kernel, args), .needs_ordering = true});
}

HOT ambi_status ambi_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args,
                            size_t arg_count) {
    TRY(handle_check(queue, &queue_type));
    TRY(context_check(queue->base.context));
    TRY(handle_check_in(queue->base.context, kernel, &kernel_type));
    REQUIRE(range);
    argument_needs needs = {0};
    TRY(arguments_check(kernel, args, arg_count, queue->stream, &needs));
    if (UNLIKELY(needs.has_stand_ins || range->dimensions == AMBI_RANGE_OF_PARAMETER_))
        return queue_launch_with_stand_ins(queue, kernel, range, args);
    return submit(queue, kernel, range, args, NULL, needs);
}
