/* No other work-item can see private memory and no driver has atomics for it, so there they become plain accesses. */
#include "spirv/passes/lower/lower.h"

static const ir_op operations[][2] = {
    {SpvOpAtomicIIncrement, SpvOpIAdd}, {SpvOpAtomicIDecrement, SpvOpISub}, {SpvOpAtomicIAdd, SpvOpIAdd},
    {SpvOpAtomicISub, SpvOpISub},       {SpvOpAtomicSMin, IR_STD(SMin)},    {SpvOpAtomicUMin, IR_STD(UMin)},
    {SpvOpAtomicSMax, IR_STD(SMax)},    {SpvOpAtomicUMax, IR_STD(UMax)},    {SpvOpAtomicAnd, SpvOpBitwiseAnd},
    {SpvOpAtomicOr, SpvOpBitwiseOr},    {SpvOpAtomicXor, SpvOpBitwiseXor},  {SpvOpAtomicFAddEXT, SpvOpFAdd},
    {SpvOpAtomicFMinEXT, IR_STD(Fmin)}, {SpvOpAtomicFMaxEXT, IR_STD(Fmax)},
};

static ir_value *new_value(ir_builder *builder, const ir_value *atomic, ir_value *old) {
    ir_value *const *operands = atomic->operands;
    if (atomic->op == SpvOpAtomicCompareExchange)
        return ir_build_select(builder, ir_build_compare(builder, SpvOpIEqual, old, operands[5]), operands[4], old);
    ir_value *given = atomic->operand_count > 3 ? operands[3] : ir_constant(builder->module, old->type, 1);
    for (size_t i = 0; i < IR_LENGTH(operations); i++) {
        if (operations[i][0] == atomic->op) return ir_build_binary(builder, operations[i][1], old, given);
    }
    return given;
}

static ir_value *rewrite(ir_builder *builder, ir_value *atomic, void *context) {
    (void)context;
    if (!ir_op_has(atomic->op, IR_OP_ATOMIC) || atomic->operands[0]->type->storage != SpvStorageClassFunction)
        return NULL;
    ir_value *old = ir_build_load(builder, atomic->operands[0]);
    if (atomic->op == SpvOpAtomicLoad) return old;
    ir_value *store = ir_build_store(builder, atomic->operands[0], new_value(builder, atomic, old));
    return atomic->op == SpvOpAtomicStore ? store : old;
}

void ir_lower_private_atomics(ir_module *module) {
    ir_rewrite(module, rewrite, NULL);
}
