/* A copying kernel with 64-bit addresses.
 *
 * Intel's drivers copy and fill with kernels of their own, and take the 64-bit ones only for a transfer of 4 GiB or
 * more. A smaller transfer inside a larger allocation would have its offset cut to 32 bits. This kernel stands in:
 *
 *     kernel void run(global T *to, ulong to_row, ulong to_slice,
 *                     global T *from, ulong from_row, ulong from_slice, ulong width) {
 *         if (x < width) to[z * to_slice + y * to_row + x] = from[z * from_slice + y * from_row + x];
 *     }
 */
#include "backends/level_zero/objects.h"

#include <spirv/unified1/spirv.h>

enum { VECTOR_SIZE = 16, WIDE_GROUP = 256, NARROW_GROUP = 16 };

/* clang-format off */
enum {
    VOID = 1, BOOL, UCHAR, UINT, ULONG, UINT4, ULONG3, ID_POINTER, POINTER, SIGNATURE, GLOBAL_ID, KERNEL,
    TO, TO_ROW, TO_SLICE, FROM, FROM_ROW, FROM_SLICE, WIDTH, ENTRY, BODY, EXIT, XYZ, X, Y, Z, IS_INSIDE, VALUE,
    TO_Y, TO_Z, TO_START, TO_INDEX, TO_ADDRESS, FROM_Y, FROM_Z, FROM_START, FROM_INDEX, FROM_ADDRESS, ID_BOUND,
};

#define OP0(name) (1u << SpvWordCountShift | SpvOp##name)
#define OP(name, ...)                                                                                                  \
    (uint32_t)((1 + sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)) << SpvWordCountShift | SpvOp##name), __VA_ARGS__

/* Computes SIDE_ADDRESS. */
#define ADDRESS(side)                                                                                                  \
    OP(IMul, ULONG, side##_Y, Y, side##_ROW),                                                                          \
    OP(IMul, ULONG, side##_Z, Z, side##_SLICE),                                                                        \
    OP(IAdd, ULONG, side##_START, side##_Y, side##_Z),                                                                 \
    OP(IAdd, ULONG, side##_INDEX, side##_START, X),                                                                    \
    OP(InBoundsPtrAccessChain, POINTER, side##_ADDRESS, side, side##_INDEX)

static ambi_status build(level_zero_context *context, size_t element_size, backend_program **program) {
    uint32_t element = element_size == VECTOR_SIZE ? UINT4 : UCHAR;
    const uint32_t words[] = {
        SpvMagicNumber, SPIRV_VERSION(1, 0), 0, ID_BOUND, 0,
        OP(Capability, SpvCapabilityAddresses),
        OP(Capability, SpvCapabilityKernel),
        OP(Capability, SpvCapabilityInt8),
        OP(Capability, SpvCapabilityInt64),
        OP(MemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL),
        OP(EntryPoint, SpvExecutionModelKernel, KERNEL, 'r' | 'u' << 8 | 'n' << 16, GLOBAL_ID),
        OP(Decorate, GLOBAL_ID, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId),
        OP(Decorate, GLOBAL_ID, SpvDecorationConstant),
        OP(TypeVoid, VOID),
        OP(TypeBool, BOOL),
        OP(TypeInt, UCHAR, 8, 0),
        OP(TypeInt, UINT, 32, 0),
        OP(TypeInt, ULONG, 64, 0),
        OP(TypeVector, UINT4, UINT, 4),
        OP(TypeVector, ULONG3, ULONG, 3),
        OP(TypePointer, ID_POINTER, SpvStorageClassInput, ULONG3),
        OP(TypePointer, POINTER, SpvStorageClassCrossWorkgroup, element),
        OP(TypeFunction, SIGNATURE, VOID, POINTER, ULONG, ULONG, POINTER, ULONG, ULONG, ULONG),
        OP(Variable, ID_POINTER, GLOBAL_ID, SpvStorageClassInput),

        OP(Function, VOID, KERNEL, SpvFunctionControlMaskNone, SIGNATURE),
        OP(FunctionParameter, POINTER, TO),
        OP(FunctionParameter, ULONG, TO_ROW),
        OP(FunctionParameter, ULONG, TO_SLICE),
        OP(FunctionParameter, POINTER, FROM),
        OP(FunctionParameter, ULONG, FROM_ROW),
        OP(FunctionParameter, ULONG, FROM_SLICE),
        OP(FunctionParameter, ULONG, WIDTH),
        OP(Label, ENTRY),
        OP(Load, ULONG3, XYZ, GLOBAL_ID),
        OP(CompositeExtract, ULONG, X, XYZ, 0),
        OP(CompositeExtract, ULONG, Y, XYZ, 1),
        OP(CompositeExtract, ULONG, Z, XYZ, 2),
        OP(ULessThan, BOOL, IS_INSIDE, X, WIDTH),
        OP(BranchConditional, IS_INSIDE, BODY, EXIT),
        OP(Label, BODY),
        ADDRESS(FROM),
        ADDRESS(TO),
        OP(Load, element, VALUE, FROM_ADDRESS, SpvMemoryAccessAlignedMask, (uint32_t)element_size),
        OP(Store, TO_ADDRESS, VALUE, SpvMemoryAccessAlignedMask, (uint32_t)element_size),
        OP(Branch, EXIT),
        OP(Label, EXIT),
        OP0(Return),
        OP0(FunctionEnd),
    };
    backend_code code = {.format = BACKEND_CODE_SPIRV, .bytes = words, .size = sizeof words, .large_buffers = true};
    return level_zero_program_build((backend_context *)context, &code, program);
}
/* clang-format on */

static ambi_status prepare(level_zero_context *context, level_zero_copy_kernel *copy_kernel, size_t element_size) {
    if (!copy_kernel->program) TRY(build(context, element_size, &copy_kernel->program));
    if (copy_kernel->kernel) return AMBI_OK;
    return level_zero_kernel_create((backend_context *)context, copy_kernel->program, "run", NULL, &copy_kernel->kernel,
                                    &copy_kernel->limits);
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

/* The copy kernel lock is held. */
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
