/* Spells out results for NaN and zero that a module relies on, and that a driver may give differently. */
#include "spirv/ir/fold.h"
#include "spirv/passes/lower/lower.h"

static ir_value *is_nan(ir_builder *builder, ir_value *value) {
    return ir_build_compare(builder, SpvOpFUnordNotEqual, value, value);
}

/* The producer has already replaced FP_ILOGB0 and FP_ILOGBNAN by clang's values. Some drivers have others. */
static ir_value *exponent_of(ir_builder *builder, const ir_value *ilogb) {
    ir_module *module = builder->module;
    ir_value *operand = ilogb->operands[0];
    uint64_t largest = ir_mask(ir_scalar_of(ilogb->type)->bits - 1);
    ir_value *is_zero = ir_build_compare(builder, SpvOpFOrdEqual, operand, ir_null(module, operand->type));
    ir_value *ordinary = ir_build_copy(builder, ilogb);
    ordinary = ir_build_select(builder, is_zero, ir_constant(module, ilogb->type, largest + 1), ordinary);
    return ir_build_select(builder, is_nan(builder, operand), ir_constant(module, ilogb->type, largest), ordinary);
}

/* A NaN is not below the edge, so it gives 1. Some drivers ask instead whether it has reached the edge. */
static ir_value *step_of(ir_builder *builder, const ir_value *step) {
    ir_value *is_below = ir_build_compare(builder, SpvOpFOrdLessThan, step->operands[1], step->operands[0]);
    return ir_build_select(builder, is_below, ir_null(builder->module, step->type),
                           ir_float_constant(builder->module, step->type, 1));
}

static ir_value *rewrite(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (instruction->op == IR_STD(Ilogb)) return exponent_of(builder, instruction);
    if (instruction->op == IR_STD(Step)) return step_of(builder, instruction);

    /* A NaN saturates to 0. Some drivers give the least integer where 64 bits are involved, or the largest. */
    bool is_from_float = instruction->op == SpvOpConvertFToS || instruction->op == SpvOpConvertFToU;
    if (is_from_float && (instruction->flags & IR_SATURATED)) {
        ir_value *operand = instruction->operands[0];
        instruction->operands[0] =
            ir_build_select(builder, is_nan(builder, operand), ir_null(builder->module, operand->type), operand);
    }
    return NULL;
}

void ir_pin_edge_values(ir_module *module) {
    ir_rewrite(module, rewrite, NULL);
}
