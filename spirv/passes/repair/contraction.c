/* ContractionOff is a kernel's mode, but as a flag on instructions it survives any moving of code. */
#include "spirv/passes/repair/repair.h"

bool ir_forbid_contraction(ir_module *module) {
    bool has_changed = false;
    uint32_t strict = ir_new_mark(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (module->kernels.items[i]->forbids_contraction) module->kernels.items[i]->function->mark = strict;
    }
    for (uint32_t i = module->functions.count; i-- > 0;) {
        if (module->functions.items[i]->mark != strict) continue;
        has_changed = true;
        IR_FOR_INSTRUCTIONS (instruction, module->functions.items[i]) {
            ir_op op = instruction->op;
            if (op == SpvOpFunctionCall) instruction->callee->mark = strict;
            if (op == SpvOpFMul || op == SpvOpFAdd || op == SpvOpFSub) instruction->flags |= IR_NO_CONTRACTION;
        }
    }
    return has_changed;
}
