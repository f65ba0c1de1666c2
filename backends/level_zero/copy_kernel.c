/* A copying kernel with 64-bit addresses.
 *
 * Intel's drivers copy and fill with kernels of their own, and take the 64-bit ones only for a transfer of 4 GiB or
 * more. A smaller transfer inside a larger allocation would have its offset cut to 32 bits. So for such an
 * allocation the kernel of spirv/copy_kernel.h is launched instead.
 */
#include "backends/level_zero/objects.h"

#include "spirv/copy_kernel.h"

enum { VECTOR_SIZE = COPY_KERNEL_VECTOR_SIZE, WIDE_GROUP = 256, NARROW_GROUP = 16 };

static ambi_status build(level_zero_context *context, size_t element_size, backend_program **program) {
    spirv_output *output;
    spirv_error error;
    TRY(status_from_spirv(
        spirv_emit_copy_kernel(&context->description->target, element_size == VECTOR_SIZE, &output, &error), &error));
    backend_code code = {BACKEND_CODE_SPIRV, output->code, output->size, output->build_options, .large_buffers = true};
    ambi_status status = level_zero_program_build((backend_context *)context, &code, program);
    spirv_output_free(output);
    return status;
}

static ambi_status prepare(level_zero_context *context, level_zero_copy_kernel *copy_kernel, size_t element_size) {
    if (!copy_kernel->program) TRY(build(context, element_size, &copy_kernel->program));
    if (copy_kernel->kernel) return AMBI_OK;
    return level_zero_kernel_create((backend_context *)context, copy_kernel->program, COPY_KERNEL_NAME, NULL,
                                    &copy_kernel->kernel, &copy_kernel->limits);
}

static ambi_status set_number(backend_kernel *kernel, uint32_t index, uint64_t number) {
    backend_argument argument = {.kind = AMBI_ARG_VALUE, .size = sizeof number, .object = &number};
    return level_zero_set_argument(kernel, index, &argument);
}

static ambi_status set_side(backend_kernel *kernel, uint32_t index, const backend_place *side, size_t element_size) {
    backend_argument buffer = {.kind = AMBI_ARG_BUFFER, .offset = side->offset, .object = side->memory};
    TRY(level_zero_set_argument(kernel, index, &buffer));
    TRY(set_number(kernel, index + 1, side->row_pitch / element_size));
    return set_number(kernel, index + 2, side->slice_pitch / element_size);
}

/* copy_kernel_lock is held. */
static ambi_status launch(level_zero_queue *queue, const backend_copy *copy, size_t element_size) {
    level_zero_copy_kernel *copy_kernel = &queue->context->copy_kernels[element_size == VECTOR_SIZE];
    size_t width = copy->extent.row_size / element_size;
    TRY(prepare(queue->context, copy_kernel, element_size));
    TRY(set_side(copy_kernel->kernel, 0, &copy->to, element_size));
    TRY(set_side(copy_kernel->kernel, 3, &copy->from, element_size));
    TRY(set_number(copy_kernel->kernel, 6, width));

    size_t group = width >= WIDE_GROUP ? WIDE_GROUP : NARROW_GROUP;
    if (group > copy_kernel->limits.max_group_size) group = copy_kernel->limits.max_group_size;
    backend_grid grid = {.dimensions = 3,
                         .global = {(width + group - 1) / group * group, copy->extent.rows, copy->extent.slices},
                         .group = {group, 1, 1}};
    return level_zero_launch((backend_queue *)queue, copy_kernel->kernel, &grid, NULL);
}

static bool takes_vectors(const backend_place *side, ambi_extent extent) {
    size_t steps = (size_t)(level_zero_address(side->memory) + side->offset) | extent.row_size;
    if (extent.rows > 1) steps |= side->row_pitch;
    if (extent.slices > 1) steps |= side->slice_pitch;
    return steps % VECTOR_SIZE == 0;
}

ambi_status level_zero_copy_by_kernel(level_zero_queue *queue, const backend_copy *copy) {
    bool vectors = takes_vectors(&copy->to, copy->extent) && takes_vectors(&copy->from, copy->extent);
    os_lock(&queue->context->copy_kernel_lock);
    ambi_status status = launch(queue, copy, vectors ? VECTOR_SIZE : 1);
    os_unlock(&queue->context->copy_kernel_lock);
    return status;
}

void level_zero_copy_kernels_destroy(level_zero_context *context) {
    for (size_t i = 0; i < COUNT_OF(context->copy_kernels); i++) {
        const level_zero_copy_kernel *copy_kernel = &context->copy_kernels[i];
        if (copy_kernel->kernel) level_zero_kernel_destroy((backend_context *)context, copy_kernel->kernel);
        if (copy_kernel->program) level_zero_program_destroy((backend_context *)context, copy_kernel->program);
    }
}
