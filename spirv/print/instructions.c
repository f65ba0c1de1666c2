/* Prints arithmetic, conversions and composites, and hands other instructions to their files. */
#include "spirv/ir/type_names.h"
#include "spirv/print/printer.h"

#include <inttypes.h>
#include <string.h>

static const char *signed_argument(printer *out, const ir_value *operand) {
    if (operand->type->kind != IR_POINTER || !ir_is(operand->type->element, IR_INT)) return c_signed(out, operand);
    return c_format(out, "(%s %s *)%s", ir_address_space_name(operand->type->storage),
                    c_signed_type(out, operand->type->element), c_value(out, operand));
}

static const char *expand_operand(printer *out, char style, const ir_value *operand) {
    if (style == '@') return c_signed(out, operand);
    bool would_become_signed = operand->type->kind == IR_INT && operand->type->bits < 32;
    return c_format(out, style == '`' && would_become_signed ? "(uint)%s" : "%s", c_value(out, operand));
}

static const char *expand_spelling(printer *out, const ir_value *instruction, const char *spelling) {
    ir_buffer text = {0};
    if (!strpbrk(spelling, "$@`")) {
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            c_add_item(
                out, &text,
                (ir_op_has(instruction->op, IR_OP_SIGNED) ? signed_argument : c_value)(out, instruction->operands[i]));
        return c_format(out, "%s(%s)", spelling, c_list(&text));
    }
    for (const char *at = spelling;; at += 2) {
        size_t plain = strcspn(at, "$@`");
        ir_append(out->arena, &text, at, plain);
        at += plain;
        if (!*at) return text.data;
        const char *part = at[1] == 'T' ? c_type(out, instruction->type)
                                        : expand_operand(out, *at, instruction->operands[at[1] - '0']);
        ir_append(out->arena, &text, part, strlen(part));
    }
}

static const char *from_table(printer *out, const ir_value *instruction) {
    const ir_op_info *info = ir_describe_op(instruction->op);
    if (!info->spelling) ir_fail(out->arena, SPIRV_UNSUPPORTED, "opcode %u has no form in OpenCL C", instruction->op);
    const char *text = expand_spelling(out, instruction, info->spelling);
    const ir_type *type = instruction->type, *given = instruction->operands[0]->type;
    if (type->kind == IR_VECTOR && type->holds_bool && !given->holds_bool && ir_scalar_of(given)->bits != 32)
        return c_format(out, "convert_%s(%s)", c_type(out, type), text);
    return info->traits & IR_OP_SIGNED ? c_from_signed(out, type, text) : text;
}

/* Signed arithmetic is how C says that a result does not wrap, which lets the driver widen loop counters. */
static const char *without_wrap(printer *out, const ir_value *instruction) {
    const ir_type *type = instruction->type;
    if (!(instruction->flags & IR_NO_SIGNED_WRAP) || type->kind != IR_INT || type->bits < 32)
        return from_table(out, instruction);
    if (instruction->op != SpvOpShiftLeftLogical)
        return expand_spelling(out, instruction,
                               instruction->op == SpvOpIAdd   ? "@0 + @1"
                               : instruction->op == SpvOpISub ? "@0 - @1"
                                                              : "@0 * @1");
    const ir_value *count = instruction->operands[1];
    if (count->op != SpvOpConstant || count->literal >= type->bits - 1) return from_table(out, instruction);
    const ir_value *factor = ir_constant(out->module, type, UINT64_C(1) << count->literal);
    return c_format(out, "%s * %s", c_signed(out, instruction->operands[0]), c_signed(out, factor));
}

/* Producers write mad() for an `a * b + c` that may be contracted, and the expression says the same. */
static const char *multiply_and_add(printer *out, const ir_value *mad) {
    if (mad->literal || !spirv_has_fault(out->target, SPIRV_FAULT_UNFUSED_MAD)) return from_table(out, mad);
    c_line(out, "{\n#pragma OPENCL FP_CONTRACT ON\n        %s = %s;\n    }", c_name(out, mad),
           expand_spelling(out, mad, "$0 * $1 + $2"));
    return NULL;
}

static const char *call_intrinsic(printer *out, const ir_value *call) {
    const ir_intrinsic *intrinsic = call->intrinsic;
    if (c_is_new(out, intrinsic->name))
        ir_append_format(out->arena, &out->declarations, "__attribute__((always_inline)) static %s",
                         intrinsic->definition);
    return expand_spelling(out, call, intrinsic->name);
}

const char *c_rounding_suffix(uint64_t mode) {
    static const char *const suffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    return suffixes[mode];
}

static const char *convert(printer *out, const ir_value *conversion) {
    ir_op op = conversion->op;
    bool from_signed = op == SpvOpConvertSToF || op == SpvOpSConvert || op == SpvOpSatConvertSToU;
    bool to_signed = op == SpvOpConvertFToS || op == SpvOpSConvert || op == SpvOpSatConvertUToS;
    bool saturates = (conversion->flags & IR_SATURATED) || op == SpvOpSatConvertSToU || op == SpvOpSatConvertUToS;
    const char *operand = (from_signed ? c_signed : c_value)(out, conversion->operands[0]);
    const char *type = (to_signed ? c_signed_type : c_type)(out, conversion->type);
    if (conversion->type->kind != IR_VECTOR && !saturates && !(conversion->flags & IR_ROUNDED))
        return c_format(out, "(%s)%s", type, operand);
    const char *text = c_format(out, "convert_%s%s%s(%s)", type, saturates ? "_sat" : "",
                                conversion->flags & IR_ROUNDED ? c_rounding_suffix(conversion->literal) : "", operand);
    return to_signed ? c_from_signed(out, conversion->type, text) : text;
}

/* A vector's condition must be as wide as what it chooses. */
static const char *choose(printer *out, const ir_value *select) {
    const ir_type *type = select->type;
    const char *condition = c_value(out, select->operands[0]);
    if (type->kind == IR_VECTOR && !type->holds_bool && type->element->bits != 32) {
        const ir_type *mask = ir_shaped_like(out->module, ir_int_type(out->module, type->element->bits), type);
        condition = c_format(out, "convert_%s(%s)", c_signed_type(out, mask), condition);
    }
    return c_format(out, "%s ? %s : %s", condition, c_value(out, select->operands[1]),
                    c_value(out, select->operands[2]));
}

static const char *as_part_of(printer *out, const ir_type *whole, const ir_value *part) {
    bool is_mask = whole->kind == IR_VECTOR && part->type->kind == IR_BOOL;
    return c_format(out, is_mask ? "-(int)%s" : "%s", c_value(out, part));
}

static const char *construct(printer *out, const ir_value *whole) {
    ir_buffer parts = {0};
    for (uint32_t i = 0; i < whole->operand_count; i++)
        c_add_item(out, &parts, as_part_of(out, whole->type, whole->operands[i]));
    ir_type_kind kind = whole->type->kind;
    return c_format(out,
                    kind == IR_VECTOR  ? "(%s)(%s)"
                    : kind == IR_ARRAY ? "(%s){{%s}}"
                                       : "(%s){%s}",
                    c_type(out, whole->type), c_list(&parts));
}

/* Leaves in `*type` the composite that holds the part. */
static const char *path_to_part(printer *out, const ir_value *instruction, const ir_type **type) {
    ir_buffer path = {0};
    for (uint32_t i = 0; i < instruction->index_count; i++) {
        if (i) *type = ir_part_type(*type, instruction->indices[i - 1]);
        ir_type_kind kind = (*type)->kind;
        ir_append_format(out->arena, &path,
                         kind == IR_VECTOR  ? ".s%" PRIx64
                         : kind == IR_ARRAY ? ".e[%" PRIu64 "]"
                                            : ".m%" PRIu64,
                         instruction->indices[i]);
    }
    return path.data;
}

static const char *extract(printer *out, const ir_value *instruction) {
    const ir_type *holder = instruction->operands[0]->type;
    return c_format(out, "%s%s", c_value(out, instruction->operands[0]), path_to_part(out, instruction, &holder));
}

static const char *insert(printer *out, const ir_value *instruction) {
    bool is_dynamic = instruction->op == SpvOpVectorInsertDynamic;
    const ir_type *holder = instruction->type;
    const char *name = c_name(out, instruction);
    const char *path = is_dynamic ? c_format(out, "[%s]", c_value(out, instruction->operands[2]))
                                  : path_to_part(out, instruction, &holder);
    c_line(out, "%s = %s;", name, c_value(out, instruction->operands[!is_dynamic]));
    c_line(out, "%s%s = %s;", name, path, as_part_of(out, holder, instruction->operands[is_dynamic]));
    return NULL;
}

static const char *shuffle(printer *out, const ir_value *instruction) {
    uint32_t split = ir_components(instruction->operands[0]->type);
    ir_buffer parts = {0};
    for (uint32_t i = 0; i < instruction->index_count; i++) {
        uint32_t index = instruction->indices[i] == UINT32_MAX ? 0 : (uint32_t)instruction->indices[i];
        c_add_item(out, &parts,
                   c_component(out, instruction->operands[index >= split], index >= split ? index - split : index));
    }
    return c_format(out, "(%s)(%s)", c_type(out, instruction->type), c_list(&parts));
}

static const char *call(printer *out, const ir_value *instruction) {
    ir_buffer arguments = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *parameter = instruction->callee->parameters.items[i], *argument = instruction->operands[i];
        c_add_item(out, &arguments,
                   parameter->flags & IR_BY_VALUE ? c_object(out, argument, parameter->alignment, false)
                                                  : c_value(out, argument));
    }
    return c_format(out, "%s(%s)", c_function_name(out, instruction->callee), c_list(&arguments));
}

const char *c_instruction(printer *out, const ir_value *instruction) {
    ir_op op = instruction->op;
    switch (op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpShiftLeftLogical: return without_wrap(out, instruction);
    case SpvOpBitcast:
        return expand_spelling(out, instruction, instruction->type->kind == IR_POINTER ? "($T)$0" : "as_$T($0)");
    case SpvOpSelect: return choose(out, instruction);
    case SpvOpCompositeConstruct: return construct(out, instruction);
    case SpvOpCompositeExtract: return extract(out, instruction);
    case SpvOpCompositeInsert:
    case SpvOpVectorInsertDynamic: return insert(out, instruction);
    case SpvOpVectorShuffle: return shuffle(out, instruction);
    case SpvOpFunctionCall: return call(out, instruction);
    case IR_STD(Mad): return multiply_and_add(out, instruction);
    case IR_STD(Printf): return c_printf(out, instruction);
    case IR_OP_BUILT_IN: return c_built_in(out, instruction);
    case IR_OP_INTRINSIC:
    case IR_OP_INTRINSIC_EFFECT: return call_intrinsic(out, instruction);
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier: return c_barrier(out, instruction);
    case SpvOpSampledImage: return NULL; /* its users name the image and the sampler */
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageRead:
    case SpvOpImageWrite:
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod: return c_image_access(out, instruction);
    default: break;
    }
    if (ir_op_is_access_chain(op)) return c_access_chain(out, instruction);
    if (ir_op_has(op, IR_OP_CONVERTS)) return convert(out, instruction);
    if (ir_op_has(op, IR_OP_ATOMIC)) return c_atomic(out, instruction);
    if (ir_op_has(op, IR_OP_COLLECTIVE)) return c_collective(out, instruction);
    if (ir_op_has(op, IR_OP_READS | IR_OP_WRITES) && !ir_describe_op(op)->spelling)
        return c_memory_access(out, instruction);
    return from_table(out, instruction);
}
