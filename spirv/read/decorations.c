/* Gathers names and decorations. One that Ambi has no use for is dropped if it is known to change no result, and
 * otherwise refuses what it decorates. */
#include "spirv/analysis/analysis.h"
#include "spirv/ir/fold.h"
#include "spirv/read/reader.h"

#include <string.h>

enum { LARGEST_ALIGNMENT = 1 << 16 };

static uint32_t flag_of_attribute(uint32_t attribute) {
    switch (attribute) {
    case SpvFunctionParameterAttributeByVal: return IR_BY_VALUE;
    case SpvFunctionParameterAttributeNoAlias: return IR_RESTRICT;
    case SpvFunctionParameterAttributeNoWrite: return IR_READ_ONLY;
    default: return 0;
    }
}

static bool is_harmless(uint32_t decoration) {
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {SpvDecorationRelaxedPrecision, SpvDecorationRelaxedPrecision},
        {SpvDecorationBlock, SpvDecorationBufferBlock},
        {SpvDecorationAliased, SpvDecorationAliased},
        {SpvDecorationNonWritable, SpvDecorationUniformId},
        {SpvDecorationBinding, SpvDecorationDescriptorSet},
        {SpvDecorationMaxByteOffset, SpvDecorationMaxByteOffset},
        {SpvDecorationMaxByteOffsetId, SpvDecorationMaxByteOffsetId},
        {5145, 5145}, /* UTFEncodedKHR */
        {SpvDecorationNonUniform, SpvDecorationNonUniform},
        {SpvDecorationRestrictPointer, SpvDecorationAliasedPointer},
        {SpvDecorationReferencedIndirectlyINTEL, SpvDecorationReferencedIndirectlyINTEL},
        {SpvDecorationStackCallINTEL, SpvDecorationStackCallINTEL},
        {SpvDecorationUserSemantic, SpvDecorationUserTypeGOOGLE},
        {SpvDecorationRegisterINTEL, SpvDecorationForcePow2DepthINTEL},      /* an FPGA's memories */
        {5883, 5885},                                                        /* more of those */
        {SpvDecorationBurstCoalesceINTEL, SpvDecorationBufferLocationINTEL}, /* its accesses and loops; alias scopes */
        {5940, 5940},                                                        /* RuntimeAlignedINTEL */
        {6147, 6151}, /* DPC++'s own numbers for the host's access to a variable; StallFreeINTEL */
        {6172, 6191}, /* an FPGA's latencies and interfaces; the host's access to a variable */
        {6409, 6409}, /* ArgumentAttributeINTEL, which repeats at a call what the callee's parameter has */
        {6442, 6443}, /* cache controls */
    };
    for (size_t i = 0; i < IR_LENGTH(ranges); i++) {
        if (decoration >= ranges[i].first && decoration <= ranges[i].last) return true;
    }
    return false;
}

/* OpenCL promises 2.5 ulp for a quotient, which is the least that DPC++ asks for unless it is told to be accurate. */
static bool is_loose_error_bound(const reader *in, cursor *at, uint32_t decoration) {
    return decoration == IR_NEWER(DecorationFPMaxErrorINTEL) && ir_float_value(read_word(in, at), 32) >= 2.5;
}

static void drop_or_refuse(reader *in, cursor *at, details *target, uint32_t decoration) {
    if (target->refusal || is_harmless(decoration) || is_loose_error_bound(in, at, decoration)) return;
    target->refusal =
        ir_format(&in->module->arena,
                  "uses decoration %u, which could change its results and which Ambi does not support", decoration);
}

static void decorate_member(reader *in, cursor *at, details *target) {
    uint32_t member = read_word(in, at), decoration = read_word(in, at);
    if (decoration == SpvDecorationOffset)
        IR_PUSH(&in->module->arena, target->offsets, ((stated_offset){member, read_word(in, at)}));
    else
        drop_or_refuse(in, at, target, decoration);
}

/* `Fast` includes all the others. Reassociation alone has no use without its successor, AllowTransform. */
uint32_t read_fast_math(uint64_t mask) {
    if (mask & SpvFPFastMathModeFastMask) return IR_FAST_MATH;
    return ((uint32_t)mask & IR_FAST_MATH_MASK) << IR_FAST_MATH_SHIFT |
           (mask & IR_NEWER(FPFastMathModeAllowContractMask) ? IR_MAY_CONTRACT : 0) |
           (mask & IR_NEWER(FPFastMathModeAllowTransformMask) ? IR_MAY_TRANSFORM : 0);
}

static void decorate(reader *in, cursor *at, details *target) {
    uint32_t decoration = read_word(in, at);
    switch (decoration) {
    case SpvDecorationNoSignedWrap: target->flags |= IR_NO_SIGNED_WRAP; break;
    case SpvDecorationNoUnsignedWrap: target->flags |= IR_NO_UNSIGNED_WRAP; break;
    case SpvDecorationNoContraction: target->flags |= IR_NO_CONTRACTION; break;
    case SpvDecorationFPFastMathMode: { /* that nothing is allowed is how a valid kernel says NoContraction */
        uint32_t mask = read_word(in, at);
        target->flags |= mask == SpvFPFastMathModeMaskNone ? IR_NO_CONTRACTION : read_fast_math(mask);
        target->has_fast_math = true;
        break;
    }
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
    case SpvDecorationArrayStride:
        IR_PUSH(&in->module->arena, target->offsets, ((stated_offset){1, read_word(in, at)}));
        break;
    default: drop_or_refuse(in, at, target, decoration); break;
    }
}

static void copy_group(const details *group, details *target) {
    if (group->refusal) target->refusal = group->refusal;
    if (group->offsets.count) target->offsets = group->offsets;
    target->flags |= group->flags;
    target->is_packed |= group->is_packed;
    target->has_fast_math |= group->has_fast_math;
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

/* The mark of a math mode leaves room for another name. */
static void give_name(details *target, const char *name) {
    if (read_after_prefix(name, IR_MATH_PREFIX))
        target->math = spirv_parse_math(name);
    else
        target->name = name;
}

void read_annotation(reader *in, cursor at) {
    details *first = read_details(in, read_id(in, &at));
    switch (at.op) {
    case SpvOpName: give_name(first, read_string(in, &at)); break;
    case SpvOpGroupDecorate:
        while (read_has_more(&at)) copy_group(first, read_details(in, read_id(in, &at)));
        break;
    case SpvOpGroupMemberDecorate:
        for (; read_has_more(&at); read_word(in, &at))
            copy_group(&(details){.refusal = first->refusal}, read_details(in, read_id(in, &at)));
        break;
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString: decorate_member(in, &at, first); break;
    default: decorate(in, &at, first); break;
    }
}

void read_check_layout(reader *in, const definition *declared) {
    const ir_type *type = declared->about->type;
    for (uint32_t i = 0; i < declared->about->offsets.count; i++) {
        stated_offset stated = declared->about->offsets.items[i];
        bool is_right = type->kind == IR_STRUCT
                            ? stated.part < type->length && type->offsets[stated.part] == stated.bytes
                            : type->element && type->element->size == stated.bytes;
        if (!is_right) read_refuse(in, "uses a type whose Offset or ArrayStride differs from OpenCL C's layout");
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

/* A decoration takes the place of the kernels' default, so it can also forbid the contraction that this allows. */
void read_apply_fast_math(const reader *in, const definition *from, ir_value *to) {
    const ir_type *type = ir_float_type_of(to);
    if (!type) return;
    uint32_t usual = in->default_fast_math[type->bits / 32], own = from->about->flags & IR_FAST_MATH;
    to->flags |= from->about->has_fast_math ? own : usual;
    if (usual & ~to->flags & IR_MAY_CONTRACT) to->flags |= flags_that_apply(to) & IR_NO_CONTRACTION;
}

void read_apply_decorations(reader *in, const cursor *at, const definition *from, ir_value *to) {
    if (!in->refusal) in->refusal = from->about->refusal;
    to->flags |= from->about->flags & flags_that_apply(to);
    if (to->flags & (IR_BUILT_IN | IR_ROUNDED)) to->literal = from->about->literal;
    if ((to->flags & IR_ROUNDED) && to->literal > SpvFPRoundingModeRTN) read_fail(in, at, "has an unknown rounding");
    if ((to->flags & IR_ROUNDED) && !ir_op_has(to->op, IR_OP_CONVERTS)) round_arithmetic(in, to);
    if (to->op == IR_STD(Mad) && from->about->name) to->literal = strcmp(from->about->name, IR_CALLED_MAD) == 0;
    if (to->block || to->type->kind != IR_POINTER) return;

    uint64_t alignment = from->about->alignment;
    if (from->about->alignment_id) {
        cursor id = {at->start, &from->about->alignment_id, &from->about->alignment_id + 1, at->op};
        alignment = read_constant_number(in, &id, NULL);
    }
    alignment &= ~alignment + 1; /* a multiple of any number is a multiple of its lowest bit */
    to->alignment = alignment < LARGEST_ALIGNMENT ? (uint32_t)alignment : LARGEST_ALIGNMENT;
}
