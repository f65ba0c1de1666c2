/* For a target without doubles: turns into floats the doubles that the source did not ask for. Those are the ones that
 * literals such as 0.1 bring into a marked function, and those that any function only prints. */
#include "spirv/ir/fold.h"
#include "spirv/passes/lower/lower.h"

#include <math.h>

static bool is_double(const ir_type *type) {
    return type->kind == IR_FLOAT && type->bits == 64;
}

/* Of an OpConstant, an OpConstantNull or an OpUndef. */
static ir_value *float_constant(ir_module *module, const ir_value *constant) {
    return ir_float_constant(module, ir_float_type(module, 32), ir_float_value(constant->literal, 64));
}

static bool overflows_float(const ir_value *constant) {
    double number = ir_float_value(constant->literal, 64);
    return isfinite(number) && isinf((float)number);
}

static void narrow_printed(ir_value *print) {
    ir_builder builder = ir_before(print);
    for (uint32_t i = 1; i < print->operand_count; i++) {
        const ir_value *printed = print->operands[i];
        if (!is_double(printed->type)) continue;
        if (printed->op == SpvOpConstant && !overflows_float(printed))
            print->operands[i] = float_constant(builder.module, printed);
        else if (printed->op == SpvOpFConvert)
            print->operands[i] =
                IR_BUILD(&builder, SpvOpFConvert, ir_float_type(builder.module, 32), printed->operands[0]);
    }
}

/* A double's size matters in memory, in a call and in its bits. Literals alone seldom put one there. */
static bool depends_on_size(const ir_value *instruction) {
    ir_op op = instruction->op;
    if (op == SpvOpFunctionCall || op == SpvOpReturnValue || op == SpvOpBitcast || op == IR_STD(Select) ||
        op == IR_STD(Nan))
        return ir_instruction_uses(instruction) & IR_USES_DOUBLE;
    for (uint32_t i = 0; i <= instruction->operand_count; i++) {
        const ir_value *value = i < instruction->operand_count ? instruction->operands[i] : instruction;
        bool is_plain = is_double(value->type) && value->op != SpvOpFunctionParameter;
        if ((value->type->uses & IR_USES_DOUBLE) && !is_plain) return true;
    }
    return false;
}

static bool can_narrow(const ir_function *function) {
    if (!function->has_literal_doubles) return false;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (depends_on_size(instruction)) return false;
    }
    return true;
}

/* Constants may be shared with other functions, so they are replaced and not changed. */
static void narrow(ir_module *module, ir_value *instruction) {
    if (is_double(instruction->type)) instruction->type = ir_float_type(module, 32);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (is_double(operand->type) && !operand->block) instruction->operands[i] = float_constant(module, operand);
    }
}

void ir_narrow_doubles(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        if (!(function->uses & IR_USES_DOUBLE) || !function->blocks.count) continue;
        bool narrows_all = can_narrow(function);
        IR_FOR_INSTRUCTIONS (instruction, function) {
            if (narrows_all)
                narrow(module, instruction);
            else if (instruction->op == IR_STD(Printf))
                narrow_printed(instruction);
        }
        ir_simplify(function);
    }
    ir_order_functions(module);
}
