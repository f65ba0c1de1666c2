/* PoCL's abs() and abs_diff() work in signed numbers, so a result beyond the largest of those is undefined. */
#include "spirv/drivers/pocl/pocl.h"

ir_value *pocl_subtract_unsigned(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (instruction->op != IR_STD(SAbs) && instruction->op != IR_STD(SAbs_diff)) return NULL;
    ir_value *a = instruction->operands[0];
    ir_value *b = instruction->op == IR_STD(SAbs) ? ir_null(builder->module, a->type) : instruction->operands[1];
    ir_value *a_is_less = ir_build_compare(builder, SpvOpSLessThan, a, b);
    ir_value *up = ir_build_binary(builder, SpvOpISub, b, a), *down = ir_build_binary(builder, SpvOpISub, a, b);
    return ir_build_select(builder, a_is_less, up, down);
}
