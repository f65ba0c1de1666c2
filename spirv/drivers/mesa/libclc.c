/* Rusticl takes its mathematics from libclc. In LLVM 22's, as distributions ship it, the software fma() calls a
 * function that the library lacks, and sin(), cos(), tan() and remquo() use that fma(). Rusticl looks for a function in
 * the program first, so the program brings it along. */
#include "spirv/drivers/denormals.h"
#include "spirv/drivers/mesa/mesa.h"
#include "spirv/ir/order.h"

static bool uses_software_fma(const ir_module *module) {
    static const ir_op users[] = {IR_STD(Fma), IR_STD(Sin), IR_STD(Cos), IR_STD(Sincos), IR_STD(Tan), IR_STD(Remquo)};
    for (uint32_t f = 0; f < module->functions.count; f++) {
        IR_FOR_INSTRUCTIONS (instruction, module->functions.items[f]) {
            for (size_t i = 0; i < IR_LENGTH(users); i++)
                if (instruction->op == users[i]) return true;
        }
    }
    return false;
}

/* The function turns a denormal into a zero of its sign, since that fma() cannot take one. */
static ir_function *add_flush(ir_module *module) {
    const ir_type *real = ir_float_type(module, 32);
    ir_function *flush = ir_new_function(module, real);
    flush->name = "_Z37__clc_flush_denormal_if_not_supportedf";
    flush->keeps_name = true;
    ir_builder builder = ir_at_end(ir_add_block(flush));
    ir_build_return(&builder, ir_build_flushed(&builder, ir_add_parameter(flush, real)));
    ir_order_blocks(flush);
    return flush;
}

/* Every kernel must call it: Rusticl leaves the body out for one that does not, and fma() then gives NaN. */
void mesa_complete_libclc(ir_module *module) {
    if (!uses_software_fma(module)) return;
    ir_function *flush = add_flush(module);
    ir_value *zero = ir_null(module, flush->result);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (!module->functions.items[i]->is_kernel) continue;
        ir_builder builder = ir_before(ir_first_instruction(module->functions.items[i]));
        ir_build_call(&builder, flush, &zero);
    }
    ir_order_functions(module);
}
