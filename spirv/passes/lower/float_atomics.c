/* Emulates atomic addition, minimum and maximum of floats with a compare-and-exchange loop on their bits. */
#include "spirv/passes/lower/lower.h"

static ir_op arithmetic_of(ir_op atomic) {
    switch (atomic) {
    case SpvOpAtomicFAddEXT: return SpvOpFAdd;
    case SpvOpAtomicFMinEXT: return IR_STD(Fmin);
    case SpvOpAtomicFMaxEXT: return IR_STD(Fmax);
    default: return SpvOpNop;
    }
}

/* Scopes and orders are constants where they can be, so they are copied in, not passed. */
static ir_value *constant_or(ir_module *module, ir_value *value, uint32_t strongest) {
    return value->op == SpvOpConstant ? value : ir_constant_u32(module, strongest);
}

static ir_function *make_loop(ir_module *module, const ir_value *atomic) {
    const ir_type *type = atomic->type, *integer = ir_int_type(module, type->bits);
    ir_function *function = ir_new_function(module, type);
    ir_value *pointer = ir_add_parameter(function, atomic->operands[0]->type),
             *operand = ir_add_parameter(function, type);
    ir_value *scope = constant_or(module, atomic->operands[1], SpvScopeDevice), *relaxed = ir_constant_u32(module, 0);
    ir_value *order = constant_or(module, atomic->operands[2], SpvMemorySemanticsSequentiallyConsistentMask);
    ir_block *entry = ir_add_block(function), *loop = ir_add_block(function), *exit = ir_add_block(function);

    ir_builder builder = ir_at_end(entry);
    pointer = ir_build_pointer_to(&builder, integer, pointer);
    ir_value *first = IR_BUILD(&builder, SpvOpAtomicLoad, integer, pointer, scope, relaxed);
    ir_build_branch(&builder, loop);

    builder = ir_at_end(loop);
    ir_value *expected = ir_build_phi(&builder, 2, (ir_value *[]){first, first}, (ir_block *[]){entry, loop});
    ir_value *old = ir_build_bitcast(&builder, type, expected);
    ir_value *desired =
        ir_build_bitcast(&builder, integer, ir_build_binary(&builder, arithmetic_of(atomic->op), old, operand));
    ir_value *found =
        IR_BUILD(&builder, SpvOpAtomicCompareExchange, integer, pointer, scope, order, relaxed, desired, expected);
    expected->operands[1] = found;
    ir_build_branch_if(&builder, ir_build_compare(&builder, SpvOpIEqual, found, expected), exit, loop);

    builder = ir_at_end(exit);
    ir_build_return(&builder, old);
    ir_order_blocks(function);
    return function;
}

static ir_value *rewrite(ir_builder *builder, ir_value *atomic, void *context) {
    (void)context;
    if (arithmetic_of(atomic->op) == SpvOpNop) return NULL;
    return ir_build_call(builder, make_loop(builder->module, atomic),
                         (ir_value *[]){atomic->operands[0], atomic->operands[3]});
}

void ir_emulate_float_atomics(ir_module *module) {
    uint32_t count = module->functions.count;
    ir_rewrite(module, rewrite, NULL);
    if (module->functions.count != count) ir_order_functions(module);
}
