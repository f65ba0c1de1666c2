/* The launch path. It allocates nothing and makes no event. */
#include "runtime/graph/graph.h"
#include "runtime/queue/repeat.h"

static inline bool repeats(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args,
                           size_t arg_count, ambi_status *status) {
    bool may_repeat = !atomic_load(&queue->open_graph) && !queue->stream->trace;
    return LIKELY(may_repeat) && repeat_launch(queue->stream, kernel, range, args, arg_count, status);
}

static ambi_status launch_anew(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args) {
    command work;
    work.kind = COMMAND_LAUNCH;
    work.launch.kernel = kernel;
    work.launch.args = args;
    TRY(kernel_plan(kernel, range, args, &work.launch.grid, &work.launch.binding));
    repeat_remember(&work.launch, range);
    if (context_checks_access(queue->base.context) && !atomic_load(&queue->open_graph))
        TRY(command_check_access(&work));
    return queue_submit(queue, &work);
}

ambi_status kernel_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args) {
    ambi_status status;
    if (repeats(queue, kernel, range, args, kernel->signature->arg_count, &status)) return status;
    return launch_anew(queue, kernel, range, args);
}

HOT ambi_status ambi_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args,
                            size_t arg_count) {
    TRY(handle_enter(queue, &queue_type));
    TRY(handle_check_in(queue->base.context, kernel, &kernel_type));
    REQUIRE(range);
    ambi_status status;
    if (LIKELY(repeats(queue, kernel, range, args, arg_count, &status))) return status;
    TRY(arguments_check(kernel, args, arg_count));
    return launch_anew(queue, kernel, range, args);
}
