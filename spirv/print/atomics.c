/* Prints atomics and barriers. An atomic is OpenCL 1.2's, which is relaxed, between the fences that its order needs. */
#include "spirv/ir/type_names.h"
#include "spirv/print/printer.h"

enum {
    STRONG = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    RELEASES = SpvMemorySemanticsReleaseMask | STRONG,
    ACQUIRES = SpvMemorySemanticsAcquireMask | STRONG,
    LOCAL = SpvMemorySemanticsWorkgroupMemoryMask,
    IMAGES = SpvMemorySemanticsImageMemoryMask,
    GLOBAL = SpvMemorySemanticsCrossWorkgroupMemoryMask | IMAGES,
};

/* Whatever is known only at run time is taken at its strongest. */
static uint64_t semantics_of(const ir_value *semantics) {
    return semantics->op == SpvOpConstant ? semantics->literal
                                          : STRONG | LOCAL | SpvMemorySemanticsCrossWorkgroupMemoryMask;
}

static bool reaches_other_groups(const ir_value *scope) {
    return scope->op != SpvOpConstant || scope->literal == SpvScopeDevice || scope->literal == SpvScopeCrossDevice;
}

static const char *fence_flags(printer *out, uint64_t semantics) {
    const char *flags = (semantics & LOCAL) && (semantics & GLOBAL) ? "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"
                        : semantics & GLOBAL                        ? "CLK_GLOBAL_MEM_FENCE"
                                                                    : "CLK_LOCAL_MEM_FENCE";
    return (semantics & IMAGES) && out->target->opencl_c_version ? c_format(out, "%s | CLK_IMAGE_MEM_FENCE", flags)
                                                                 : flags;
}

/* Sequential consistency is optional in OpenCL C 3.0. A device without it gets the strongest order that it has. */
static const char *fence_order(printer *out, uint64_t semantics) {
    if (!(semantics & SpvMemorySemanticsSequentiallyConsistentMask)) return "memory_order_acq_rel";
    if (out->target->opencl_c_version >= 300 && c_is_new(out, "memory_order_seq_cst"))
        ir_append_format(out->arena, &out->declarations,
                         "#ifndef __opencl_c_atomic_order_seq_cst\n"
                         "#define memory_order_seq_cst memory_order_acq_rel\n"
                         "#endif\n");
    return "memory_order_seq_cst";
}

/* mem_fence() orders only within a work-group. */
static void fence(printer *out, const ir_value *scope, uint64_t semantics) {
    bool is_wide = reaches_other_groups(scope) && (semantics & GLOBAL);
    if (is_wide && out->hooks->device_fence)
        c_line(out, "%s", out->hooks->device_fence);
    else if (out->target->opencl_c_version && (is_wide || (semantics & IMAGES)))
        c_line(out, "atomic_work_item_fence(%s, %s, memory_scope_%s);", fence_flags(out, semantics),
               fence_order(out, semantics), is_wide ? "device" : "work_group");
    else
        c_line(out, "mem_fence(%s);", fence_flags(out, semantics));
}

static const char *relaxed_atomic(printer *out, const ir_value *atomic) {
    ir_value *const *operands = atomic->operands;
    const ir_type *type = operands[0]->type->element;
    bool is_signed = ir_op_has(atomic->op, IR_OP_SIGNED);
    const char *prefix = type->bits == 64 ? "atom" : "atomic", *operation = ir_describe_op(atomic->op)->spelling;
    const char *pointer = c_format(out, "(volatile %s %s *)%s", ir_address_space_name(operands[0]->type->storage),
                                   (is_signed ? c_signed_type : c_type)(out, type), c_value(out, operands[0]));
    switch (atomic->op) {
    case SpvOpAtomicLoad:
        if (out->hooks->volatile_loads_are_atomic) return c_object(out, operands[0], 0, true);
        return c_format(out, "%s_add(%s, (%s)0)", prefix, pointer, c_type(out, type));
    case SpvOpAtomicStore: return c_format(out, "%s_xchg(%s, %s)", prefix, pointer, c_value(out, operands[3]));
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIDecrement: return c_format(out, "%s_%s(%s)", prefix, operation, pointer);
    case SpvOpAtomicCompareExchange:
        return c_format(out, "%s_cmpxchg(%s, %s, %s)", prefix, pointer, c_value(out, operands[5]),
                        c_value(out, operands[4]));
    default:
        return c_format(out, "%s_%s(%s, %s)", prefix, operation, pointer,
                        (is_signed ? c_signed : c_value)(out, operands[3]));
    }
}

const char *c_atomic(printer *out, const ir_value *atomic) {
    const ir_value *scope = atomic->operands[1];
    uint64_t semantics = semantics_of(atomic->operands[2]);
    if (atomic->op == SpvOpAtomicCompareExchange) semantics |= semantics_of(atomic->operands[3]);
    if (!(semantics & (RELEASES | ACQUIRES))) return relaxed_atomic(out, atomic);

    semantics |= LOCAL | SpvMemorySemanticsCrossWorkgroupMemoryMask; /* producers leave out which memory is ordered */
    if (semantics & RELEASES) fence(out, scope, semantics);
    if (atomic->type->kind == IR_VOID)
        c_line(out, "%s;", relaxed_atomic(out, atomic));
    else
        c_line(out, "%s = %s;", c_name(out, atomic), relaxed_atomic(out, atomic));
    if (semantics & ACQUIRES) fence(out, scope, semantics);
    return NULL;
}

const char *c_barrier(printer *out, const ir_value *barrier) {
    const ir_value *scope = barrier->operands[barrier->operand_count - 2];
    uint64_t semantics = semantics_of(barrier->operands[barrier->operand_count - 1]);
    if (barrier->op == SpvOpMemoryBarrier) {
        fence(out, scope, semantics);
        return NULL;
    }
    bool is_wide = reaches_other_groups(scope) && (semantics & GLOBAL);
    if (is_wide) fence(out, scope, semantics);
    if (barrier->operands[0]->literal != SpvScopeSubgroup)
        c_line(out, "barrier(%s);", fence_flags(out, semantics));
    else
        c_line(out, "sub_group_barrier(%s);", fence_flags(out, semantics));
    if (is_wide) fence(out, scope, semantics);
    return NULL;
}
