/* Gathers names and decorations. Those that only permit an optimisation, or mean nothing to a kernel, are dropped. */
#include "spirv/read/reader.h"

enum { LARGEST_ALIGNMENT = 1 << 16 };

static uint32_t flag_of_attribute(uint32_t attribute) {
    switch (attribute) {
    case SpvFunctionParameterAttributeByVal: return IR_BY_VALUE;
    case SpvFunctionParameterAttributeNoAlias: return IR_RESTRICT;
    case SpvFunctionParameterAttributeNoWrite: return IR_READ_ONLY;
    default: return 0;
    }
}

static void decorate(reader *in, cursor *at, details *target) {
    uint32_t decoration = read_word(in, at);
    switch (decoration) {
    case SpvDecorationNoSignedWrap: target->flags |= IR_NO_SIGNED_WRAP; break;
    case SpvDecorationNoUnsignedWrap: target->flags |= IR_NO_UNSIGNED_WRAP; break;
    case SpvDecorationNoContraction: target->flags |= IR_NO_CONTRACTION; break;
    case SpvDecorationFPFastMathMode: /* that nothing is allowed is how a valid kernel says NoContraction */
        if (read_word(in, at) == SpvFPFastMathModeMaskNone) target->flags |= IR_NO_CONTRACTION;
        break;
    case SpvDecorationSaturatedConversion: target->flags |= IR_SATURATED; break;
    case SpvDecorationVolatile: target->flags |= IR_VOLATILE; break;
    case SpvDecorationRestrict: target->flags |= IR_RESTRICT; break;
    case SpvDecorationConstant: target->flags |= IR_READ_ONLY; break;
    case SpvDecorationFuncParamAttr: target->flags |= flag_of_attribute(read_word(in, at)); break;
    case SpvDecorationCPacked: target->is_packed = true; break;
    case SpvDecorationAlignment: target->alignment = read_word(in, at); break;
    case SpvDecorationAlignmentId: target->alignment_id = read_word(in, at); break;
    case SpvDecorationFPRoundingMode:
    case SpvDecorationBuiltIn:
        target->flags |= decoration == SpvDecorationBuiltIn ? IR_BUILT_IN : IR_ROUNDED;
        target->literal = read_word(in, at);
        break;
    case SpvDecorationSpecId:
        target->has_spec_id = true;
        target->spec_id = read_word(in, at);
        break;
    case SpvDecorationLinkageAttributes:
        target->link_name = read_string(in, at);
        target->linkage = (SpvLinkageType)read_word(in, at);
        break;
    default: break;
    }
}

static void copy_group(const details *group, details *target) {
    target->flags |= group->flags;
    target->is_packed |= group->is_packed;
    if (group->flags & (IR_BUILT_IN | IR_ROUNDED)) target->literal = group->literal;
    if (group->alignment) target->alignment = group->alignment;
    if (group->alignment_id) target->alignment_id = group->alignment_id;
    if (group->has_spec_id) {
        target->has_spec_id = true;
        target->spec_id = group->spec_id;
    }
    if (group->link_name) {
        target->link_name = group->link_name;
        target->linkage = group->linkage;
    }
}

void read_annotation(reader *in, cursor at) {
    details *first = read_details(in, read_id(in, &at));
    switch (at.op) {
    case SpvOpName: first->name = read_string(in, &at); break;
    case SpvOpGroupDecorate:
        while (read_has_more(&at)) copy_group(first, read_details(in, read_id(in, &at)));
        break;
    default: decorate(in, &at, first); break;
    }
}

static uint32_t flags_that_apply(const ir_value *value) {
    switch (value->op) {
    case SpvOpFunctionParameter:
        return value->type->kind == IR_POINTER ? IR_BY_VALUE | IR_RESTRICT | IR_READ_ONLY | IR_VOLATILE : 0;
    case SpvOpVariable: return value->flags & IR_GLOBAL ? IR_READ_ONLY | IR_BUILT_IN | IR_VOLATILE : IR_VOLATILE;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpShiftLeftLogical: return IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP;
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul: return IR_NO_CONTRACTION | IR_ROUNDED;
    case SpvOpVectorTimesScalar: return IR_NO_CONTRACTION;
    case SpvOpConvertFToU:
    case SpvOpConvertFToS: return IR_SATURATED | IR_ROUNDED;
    case SpvOpUConvert:
    case SpvOpSConvert: return IR_SATURATED;
    case SpvOpConvertUToF:
    case SpvOpConvertSToF:
    case SpvOpFConvert:
    case SpvOpFDiv:
    case IR_STD(Sqrt): return IR_ROUNDED;
    default: return 0;
    }
}

/* Sums and products are correctly rounded anyway, unless they are fused. */
static void round_arithmetic(reader *in, ir_value *operation) {
    if (operation->literal != SpvFPRoundingModeRTE)
        read_refuse(in, "has arithmetic that rounds other than to the nearest, which Ambi does not support");
    if (flags_that_apply(operation) & IR_NO_CONTRACTION)
        operation->flags = (operation->flags & ~(uint32_t)IR_ROUNDED) | IR_NO_CONTRACTION;
}

void read_apply_decorations(reader *in, const cursor *at, const definition *from, ir_value *to) {
    to->flags |= from->about->flags & flags_that_apply(to);
    if (to->flags & (IR_BUILT_IN | IR_ROUNDED)) to->literal = from->about->literal;
    if ((to->flags & IR_ROUNDED) && to->literal > SpvFPRoundingModeRTN) read_fail(in, at, "has an unknown rounding");
    if ((to->flags & IR_ROUNDED) && !ir_op_has(to->op, IR_OP_CONVERTS)) round_arithmetic(in, to);
    if (to->block || to->type->kind != IR_POINTER) return;

    uint64_t alignment = from->about->alignment;
    if (from->about->alignment_id) {
        cursor id = {at->start, &from->about->alignment_id, &from->about->alignment_id + 1, at->op};
        alignment = read_constant_number(in, &id, NULL);
    }
    alignment &= ~alignment + 1; /* a multiple of any number is a multiple of its lowest bit */
    to->alignment = alignment < LARGEST_ALIGNMENT ? (uint32_t)alignment : LARGEST_ALIGNMENT;
}
