/* Describes a graph's launches to spirv/fusion/ and spirv/stages/, which prove what may be fused and merged. */
#include "runtime/graph/merging.h"
#include "runtime/memory/alias.h"

#include <stdlib.h>
#include <string.h>

/* Kept free for the hidden parameters of a padded range and of a gate, and for their alignment. */
enum { HIDDEN_BYTES = 40 };
enum { DRIVERS_LOCAL_BYTES = 1024 }; /* which a launch cannot have of a device's local memory */

static const spirv_memory_kind kind_of_pages[] = {
    [OS_PAGES_PRIVATE] = SPIRV_MEMORY_HOST,
    [OS_PAGES_SHARED] = SPIRV_MEMORY_MAPPED,
    [OS_PAGES_MIXED] = SPIRV_MEMORY_SELF_ALIASED,
};

static spirv_bound_arg describe_arg(const ambi_arg *arg, const void *varies) {
    if (arg->kind == AMBI_ARG_LOCAL) return (spirv_bound_arg){.size = arg->size, .varies = varies};
    if (arg->kind != AMBI_ARG_BUFFER)
        return (spirv_bound_arg){.value = arg_points_to_value(arg) ? arg->as.pointer : &arg->as.bits, .varies = varies};
    const ambi_buffer *buffer = arg->as.pointer;
    if (!buffer) return (spirv_bound_arg){0};
    const ambi_buffer *root = buffer->root;
    spirv_bound_arg described = {.memory = root, .owner = root, .start = buffer->offset, .size = buffer->size};
    described.offset = buffer->offset;
    described.rest_of_owner = root->size - buffer->size;
    described.reach_back = buffer->stands_for_address ? buffer->offset : 0;
    if (buffer->may_mean_another) described.kind = SPIRV_MEMORY_FOREIGN;
    if (root->storage.block || buffer->may_mean_another) return described;

    described.kind = root->wrapped ? kind_of_pages[alias_find_pages(buffer->root).kind] : SPIRV_MEMORY_FOREIGN;
    if (described.kind != SPIRV_MEMORY_HOST) return described;

    static const char host;
    described.memory = &host;
    described.start += (uintptr_t)root->wrapped;
    return described;
}

/* ---- For fusion ---- */

ambi_status fusion_describe_launches(const graph_command *commands, size_t count, spirv_launch *launches,
                                     spirv_bound_arg *args) {
    for (size_t i = 0; i < count; i++) {
        const ambi_kernel *kernel = kernel_of(&commands[i]);
        TRY(fusion_find_summary(kernel, &launches[i].summary));
        launches[i].module_id = kernel->module->serial;
        launches[i].args = args;
        memcpy(launches[i].group, grid_of(&commands[i])->padded.group, sizeof launches[i].group);
        for (uint32_t index = 0; index < kernel->info->arg_count; index++)
            *args++ = describe_arg(&commands[i].args[index], graph_command_parameter(&commands[i], index));
    }
    return AMBI_OK;
}

spirv_sequence fusion_describe_range(const graph_command *first) {
    const ambi_context *context = kernel_of(first)->base.context;
    const backend_device *facts = context->device->facts;
    spirv_sequence sequence = {
        .dimensions = grid_of(first)->padded.dimensions,
        .parameter_bytes = facts->max_parameter_size > HIDDEN_BYTES ? facts->max_parameter_size - HIDDEN_BYTES : 0,
        .buffer_bytes = sizeof(uint64_t) * (context->backend->address ? 1 : 2), /* the second is its offset */
        .constant_bytes = facts->max_constant_size,
        .is_cpu = facts->type == AMBI_DEVICE_CPU,
    };
    memcpy(sequence.size, grid_of(first)->true_size, sizeof sequence.size);
    memcpy(sequence.offset, grid_of(first)->padded.offset, sizeof sequence.offset);
    return sequence;
}

/* ---- For merging ---- */

/* What stands for the argument's changing value, or NULL if the schedule may count on the present one. */
static const void *find_variation(const graph_command *part, uint32_t index) {
    if (part->work.kind != COMMAND_LAUNCH) return NULL;
    if (part->fused) {
        if (index + 1 == part->fused->step.work.launch.kernel->arg_count) return NULL;
        spirv_source source = part->fused->sources[index];
        part += source.launch;
        index = source.argument;
    }
    return argument_varies(part, index) ? &part->args[index] : NULL;
}

/* `args` has room for all of its arguments. */
static ambi_status describe_task(const ambi_graph *graph, const graph_command *part, spirv_task *task,
                                 spirv_bound_arg *args) {
    const launch_command *launch = launch_of(graph, part);
    const ambi_kernel *kernel = launch->kernel;
    const binding *first = atomic_load(&kernel->bindings[0]);
    *task = (spirv_task){
        .ranged = {.launch.args = args, .dimensions = launch->grid.padded.dimensions},
        .range_varies = part->work.kind == COMMAND_LAUNCH && graph_command_range_parameter(part),
        .static_local_bytes = first->limits.local_memory_size,
    };
    TRY(fusion_find_summary(kernel, &task->ranged.launch.summary));
    task->ranged.launch.module_id = kernel->module->serial;
    memcpy(task->ranged.launch.group, launch->grid.padded.group, sizeof task->ranged.launch.group);
    memcpy(task->ranged.size, launch->grid.true_size, sizeof task->ranged.size);
    memcpy(task->ranged.offset, launch->grid.padded.offset, sizeof task->ranged.offset);
    for (uint32_t i = 0; i < kernel->arg_count; i++) args[i] = describe_arg(&launch->args[i], find_variation(part, i));
    return AMBI_OK;
}

/* The gate and the tasks' arguments follow the tasks, in one allocation. */
ambi_status merging_describe(part_run self, spirv_workload *work) {
    const ambi_context *context = self.graph->base.context;
    const backend_device *facts = context->device->facts;

    /* More than the driver gives would take a variant of the merged kernel. */
    size_t local_bytes =
        facts->target.large_local_memory ? facts->target.local_memory : (size_t)facts->local_memory_size;
    bool is_native = launch_of(self.graph, self.first)->kernel->form == AMBI_SPIRV_NATIVE;
    *work = (spirv_workload){
        .target = &facts->target,
        .format = is_native ? SPIRV_FORMAT_BINARY : SPIRV_FORMAT_OPENCL_C,
        .compute_units = facts->compute_units,
        .local_bytes = local_bytes - smaller(local_bytes, DRIVERS_LOCAL_BYTES),
        .parameter_bytes = facts->max_parameter_size,
        .is_cpu = facts->type == AMBI_DEVICE_CPU,
        .takes_large_tasks = context->fusion == FUSION_ALWAYS,
    };
    size_t arg_count = 1;
    FOR_EACH_PART(part, self) {
        work->task_count++;
        arg_count += launch_of(self.graph, part)->kernel->arg_count;
    }
    spirv_task *task = malloc(work->task_count * sizeof *task + arg_count * sizeof(spirv_bound_arg));
    if (!task) return fail_host_memory();
    work->tasks = task;
    spirv_bound_arg *args = (spirv_bound_arg *)(task + work->task_count);
    if (self.first->gate) {
        ambi_arg gate = ambi_arg_buffer(self.first->gate);
        work->gate = args;
        *args++ = describe_arg(&gate, NULL);
    }
    FOR_EACH_PART(part, self) {
        TRY(describe_task(self.graph, part, task++, args));
        args += launch_of(self.graph, part)->kernel->arg_count;
    }
    return AMBI_OK;
}
