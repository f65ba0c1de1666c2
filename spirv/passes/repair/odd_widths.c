/* Holds integers of odd widths, which LLVM makes when it optimises, in the next standard width with the spare bits
 * zero. */
#include "spirv/passes/repair/repair.h"

static bool is_odd(const ir_type *type) {
    return ir_is(type, IR_INT) && (type->uses & IR_USES_ODD_WIDTHS);
}

static const ir_type *widen_type(ir_module *module, const ir_type *type) {
    if (!is_odd(type)) return type;
    return ir_shaped_like(module, ir_int_type(module, ir_standard_width(ir_scalar_of(type)->bits)), type);
}

/* The casts between the two widths go away when the types become one. */
static ir_value *widen(ir_builder *builder, ir_value *value, bool is_signed) {
    if (!is_odd(value->type)) return value;
    ir_value *wide = ir_build_bitcast(builder, widen_type(builder->module, value->type), value);
    if (!is_signed) return wide;
    uint32_t spare = ir_scalar_of(wide->type)->bits - ir_scalar_of(value->type)->bits;
    wide = ir_build_with_constant(builder, SpvOpShiftLeftLogical, wide, spare);
    return ir_build_with_constant(builder, SpvOpShiftRightArithmetic, wide, spare);
}

static ir_value *narrow(ir_builder *builder, const ir_type *type, ir_value *wide) {
    if (!is_odd(type)) return wide;
    wide = ir_build_with_constant(builder, SpvOpBitwiseAnd, wide, ir_mask(ir_scalar_of(type)->bits));
    return ir_build_bitcast(builder, type, wide);
}

/* An access touches only the bytes that hold bits. */
static ir_value *access_bytes(ir_builder *builder, ir_value *access, const ir_type *type) {
    ir_module *module = builder->module;
    const ir_type *byte = ir_int_type(module, 8), *wide_type = widen_type(module, type);
    bool is_load = access->op == SpvOpLoad;
    ir_value *whole = is_load ? ir_null(module, wide_type) : widen(builder, access->operands[1], false), *last = NULL;
    for (uint64_t bit = 0; bit < type->bits; bit += 8) {
        ir_value *pointer =
            ir_build_offset(builder, byte, access->operands[0], ir_constant(module, ir_size_type(module), bit / 8));
        if (is_load) {
            last = ir_build_load(builder, pointer);
            ir_value *part = ir_build_resize(builder, wide_type, last, false);
            part = ir_build_with_constant(builder, SpvOpShiftLeftLogical, part, bit);
            whole = ir_build_binary(builder, SpvOpBitwiseOr, whole, part);
        } else {
            ir_value *part = ir_build_with_constant(builder, SpvOpShiftRightLogical, whole, bit);
            last = ir_build_store(builder, pointer, ir_build_resize(builder, byte, part, false));
        }
        last->flags = access->flags;
    }
    return is_load ? narrow(builder, type, whole) : last;
}

static bool depends_on_width(const ir_value *instruction) {
    switch (instruction->op) {
    case IR_STD(SAbs):
    case IR_STD(UAbs):
    case IR_STD(SMax):
    case IR_STD(UMax):
    case IR_STD(SMin):
    case IR_STD(UMin):
    case IR_STD(SClamp):
    case IR_STD(UClamp):
    case IR_STD(Popcount): return false;
    case SpvOpSatConvertSToU:
    case SpvOpSatConvertUToS: return true;
    default:
        return instruction->op >= IR_OP_FIRST_STD || (instruction->flags & IR_SATURATED) ||
               ir_op_has(instruction->op, IR_OP_ATOMIC | IR_OP_COLLECTIVE);
    }
}

static ir_value *rewrite(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    bool has_odd = is_odd(instruction->type);
    for (uint32_t i = 0; i < instruction->operand_count; i++) has_odd |= is_odd(instruction->operands[i]->type);
    if (!has_odd) return NULL;

    if (instruction->op == SpvOpLoad || instruction->op == SpvOpStore) {
        const ir_type *type = instruction->operands[0]->type->element;
        if (type->kind == IR_INT) return access_bytes(builder, instruction, type);
        ir_refuse(builder->block->function,
                  "keeps a vector of odd-sized integers in memory, which Ambi does not support");
    }
    if (depends_on_width(instruction))
        ir_refuse(builder->block->function, "gives an odd-sized integer to a function that OpenCL has only for 8, 16, "
                                            "32 and 64 bits");
    if (ir_op_has(instruction->op, IR_OP_MOVES)) return NULL;

    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        bool is_signed = ir_op_has(instruction->op, IR_OP_SIGNED);
        ir_value *operand = instruction->operands[i];
        if (operand->op == SpvOpConstant && is_odd(operand->type))
            instruction->operands[i] =
                ir_build_resize(builder, widen_type(builder->module, operand->type), operand, is_signed);
        else
            instruction->operands[i] = widen(builder, operand, is_signed);
    }
    if (!is_odd(instruction->type)) return NULL;
    ir_value *wide = ir_build_copy(builder, instruction);
    wide->type = widen_type(builder->module, instruction->type);
    wide->flags &= ~(uint32_t)(IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP);
    return narrow(builder, instruction->type, wide);
}

void ir_widen_odd_integers(ir_module *module) {
    ir_rewrite(module, rewrite, NULL);
    ir_retype(module, widen_type);
    ir_clean_up(module);
}
