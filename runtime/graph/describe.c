/* Describes a graph's launches to spirv/fusion/, which proves what may be fused. */
#include "runtime/graph/fusion.h"
#include "runtime/memory/alias.h"

#include <string.h>

/* Kept free for the hidden parameters of a padded range and of a gate, and for their alignment. */
enum { HIDDEN_BYTES = 40 };

static const spirv_memory_kind kind_of_pages[] = {
    [OS_PAGES_PRIVATE] = SPIRV_MEMORY_HOST,
    [OS_PAGES_SHARED] = SPIRV_MEMORY_MAPPED,
    [OS_PAGES_MIXED] = SPIRV_MEMORY_SELF_ALIASED,
};

spirv_bound_arg fusion_describe_arg(const ambi_arg *arg, const void *varies) {
    if (arg->kind == AMBI_ARG_LOCAL) return (spirv_bound_arg){.size = arg->size};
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

ambi_status fusion_describe_launches(const graph_command *commands, size_t count, spirv_launch *launches,
                                     spirv_bound_arg *args) {
    for (size_t i = 0; i < count; i++) {
        const ambi_kernel *kernel = kernel_of(&commands[i]);
        TRY(fusion_find_summary(kernel, &launches[i].summary));
        launches[i].module_id = kernel->module->serial;
        launches[i].args = args;
        memcpy(launches[i].group, grid_of(&commands[i])->padded.group, sizeof launches[i].group);
        for (uint32_t index = 0; index < kernel->info->arg_count; index++)
            *args++ = fusion_describe_arg(&commands[i].args[index], graph_command_parameter(&commands[i], index));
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
