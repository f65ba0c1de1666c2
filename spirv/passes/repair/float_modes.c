/* ContractionOff and DenormFlushToZero are a kernel's modes. On instructions and functions they survive any moving of
 * code. Producers write the first almost everywhere, so it gives way to an instruction that allows contraction. */
#include "spirv/passes/repair/repair.h"

bool ir_hand_down_float_modes(ir_module *module) {
    bool has_changed = false;
    uint32_t strict = ir_new_mark(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->forbids_contraction) kernel->function->mark = strict;
        if (kernel->flushes_denormals && kernel->function->math) kernel->function->math |= IR_MATH_MUST_FLUSH;
    }
    for (uint32_t i = module->functions.count; i-- > 0;) {
        if (module->functions.items[i]->mark != strict) continue;
        has_changed = true;
        IR_FOR_INSTRUCTIONS (instruction, module->functions.items[i]) {
            ir_op op = instruction->op;
            if (op == SpvOpFunctionCall) instruction->callee->mark = strict;
            if (instruction->flags & IR_MAY_CONTRACT) continue;
            if (op == SpvOpFMul || op == SpvOpFAdd || op == SpvOpFSub) instruction->flags |= IR_NO_CONTRACTION;
        }
    }
    return has_changed;
}
