/* Copies and fills with the kernels of spirv/copy_kernel.h.
 *
 * Intel's drivers copy and fill with kernels of their own, and take the 64-bit ones only for a transfer of 4 GiB or
 * more. A smaller transfer inside a larger allocation would have its offset cut to 32 bits. They also keep the pattern
 * of each fill, which here is an argument.
 */
#include "backends/level_zero/objects.h"

#include "spirv/copy_kernel.h"

#include <string.h>

enum { WIDE_GROUP = 256, NARROW_GROUP = 16 };

static const struct {
    const char *name;
    __typeof__(spirv_emit_copy_kernel) *emit;
    size_t element_size;
} kinds[COPY_KERNEL_KINDS] = {
    [COPY_OF_BYTES] = {COPY_KERNEL_NAME, spirv_emit_copy_kernel, 1},
    [COPY_OF_VECTORS] = {COPY_KERNEL_NAME, spirv_emit_copy_kernel, COPY_KERNEL_VECTOR_SIZE},
    [FILL_OF_BYTES] = {FILL_KERNEL_NAME, spirv_emit_fill_kernel, 1},
    [FILL_OF_WORDS] = {FILL_KERNEL_NAME, spirv_emit_fill_kernel, FILL_KERNEL_WORD_SIZE},
};

/* ---- Either kernel. copy_kernel_lock is held ---- */

static ambi_status build(level_zero_context *context, copy_kernel_kind kind, backend_program **program) {
    spirv_output *output;
    spirv_error error;
    bool is_wide = kinds[kind].element_size > 1;
    TRY(status_from_spirv(kinds[kind].emit(&context->description->target, is_wide, &output, &error), &error));
    backend_code code = {BACKEND_CODE_SPIRV, output->code, output->size, output->build_options, .large_buffers = true};
    ambi_status status = level_zero_program_build((backend_context *)context, &code, program);
    spirv_output_free(output);
    return status;
}

static ambi_status prepare(level_zero_context *context, copy_kernel_kind kind, backend_kernel **kernel) {
    level_zero_copy_kernel *own = &context->copy_kernels[kind];
    if (!own->program) TRY(build(context, kind, &own->program));
    if (!own->kernel)
        TRY(level_zero_kernel_create((backend_context *)context, own->program, kinds[kind].name, NULL, &own->kernel,
                                     &own->limits));
    *kernel = own->kernel;
    return AMBI_OK;
}

static ambi_status set_number(backend_kernel *kernel, uint32_t index, uint64_t number) {
    backend_argument argument = {.kind = AMBI_ARG_VALUE, .size = sizeof number, .object = &number};
    return level_zero_set_argument(kernel, index, &argument);
}

static ambi_status set_start(backend_kernel *kernel, uint32_t index, const backend_place *place) {
    backend_argument buffer = {.kind = AMBI_ARG_BUFFER, .offset = place->offset, .object = place->memory};
    return level_zero_set_argument(kernel, index, &buffer);
}

static ambi_status launch(level_zero_queue *queue, copy_kernel_kind kind, uint32_t index_of_width, ambi_extent extent) {
    const level_zero_copy_kernel *own = &queue->context->copy_kernels[kind];
    size_t width = extent.row_size / kinds[kind].element_size;
    TRY(set_number(own->kernel, index_of_width, width));
    size_t group = smaller(width >= WIDE_GROUP ? WIDE_GROUP : NARROW_GROUP, own->limits.max_group_size);
    backend_grid grid = {.dimensions = 3,
                         .global = {(width + group - 1) / group * group, extent.rows, extent.slices},
                         .group = {group, 1, 1}};
    return level_zero_launch((backend_queue *)queue, own->kernel, &grid, NULL);
}

/* ---- Copies ---- */

static ambi_status set_side(backend_kernel *kernel, uint32_t index, const backend_place *side, size_t element_size) {
    TRY(set_start(kernel, index, side));
    TRY(set_number(kernel, index + 1, side->row_pitch / element_size));
    return set_number(kernel, index + 2, side->slice_pitch / element_size);
}

static ambi_status launch_copy(level_zero_queue *queue, copy_kernel_kind kind, const backend_copy *copy) {
    backend_kernel *kernel;
    TRY(prepare(queue->context, kind, &kernel));
    TRY(set_side(kernel, 0, &copy->to, kinds[kind].element_size));
    TRY(set_side(kernel, 3, &copy->from, kinds[kind].element_size));
    return launch(queue, kind, 6, copy->extent);
}

static bool takes_vectors(const backend_place *side, ambi_extent extent) {
    size_t steps = (size_t)(level_zero_address(side->memory) + side->offset) | extent.row_size;
    if (extent.rows > 1) steps |= side->row_pitch;
    if (extent.slices > 1) steps |= side->slice_pitch;
    return steps % COPY_KERNEL_VECTOR_SIZE == 0;
}

ambi_status level_zero_copy_by_kernel(level_zero_queue *queue, const backend_copy *copy) {
    bool vectors = takes_vectors(&copy->to, copy->extent) && takes_vectors(&copy->from, copy->extent);
    os_lock(&queue->context->copy_kernel_lock);
    ambi_status status = launch_copy(queue, vectors ? COPY_OF_VECTORS : COPY_OF_BYTES, copy);
    os_unlock(&queue->context->copy_kernel_lock);
    return status;
}

/* ---- Fills ---- */

/* Moves `to` past what it fills. */
static ambi_status launch_fill(level_zero_queue *queue, copy_kernel_kind kind, backend_place *to, size_t size,
                               const uint64_t words[FILL_KERNEL_WORDS]) {
    backend_kernel *kernel;
    if (size == 0) return AMBI_OK;
    TRY(prepare(queue->context, kind, &kernel));
    TRY(set_start(kernel, 0, to));
    for (uint32_t i = 0; i < FILL_KERNEL_WORDS; i++) TRY(set_number(kernel, 2 + i, words[i]));
    to->offset += size;
    return launch(queue, kind, 1, (ambi_extent){size, 1, 1});
}

/* Only a pattern that is shorter than a word leaves ragged ends, so each part starts with the pattern's first byte. */
ambi_status level_zero_fill_by_kernel(level_zero_queue *queue, backend_place to, size_t size, const char *pattern,
                                      size_t pattern_size) {
    uint64_t words[FILL_KERNEL_WORDS];
    for (size_t at = 0; at < sizeof words; at += pattern_size) memcpy((char *)words + at, pattern, pattern_size);
    size_t head = smaller(size, -(level_zero_address(to.memory) + to.offset) % FILL_KERNEL_WORD_SIZE);
    size_t tail = (size - head) % FILL_KERNEL_WORD_SIZE;
    os_lock(&queue->context->copy_kernel_lock);
    ambi_status status = launch_fill(queue, FILL_OF_BYTES, &to, head, words);
    if (status == AMBI_OK) status = launch_fill(queue, FILL_OF_WORDS, &to, size - head - tail, words);
    if (status == AMBI_OK) status = launch_fill(queue, FILL_OF_BYTES, &to, tail, words);
    os_unlock(&queue->context->copy_kernel_lock);
    return status;
}

void level_zero_copy_kernels_destroy(level_zero_context *context) {
    for (size_t i = 0; i < COUNT_OF(context->copy_kernels); i++) {
        const level_zero_copy_kernel *own = &context->copy_kernels[i];
        if (own->kernel) level_zero_kernel_destroy((backend_context *)context, own->kernel);
        if (own->program) level_zero_program_destroy((backend_context *)context, own->program);
    }
}
