/* In a function that takes two images, Rusticl can read the one in place of the other. In a kernel it does not. */
#include "spirv/drivers/mesa/mesa.h"
#include "spirv/ir/clone.h"
#include "spirv/passes/opt/opt.h"

static bool takes_several_handles(const ir_function *function) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        count += function->parameters.items[i]->type->holds_handle;
    return count > 1;
}

void mesa_inline_image_functions(ir_module *module) {
    bool is_affected = false;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const ir_function *function = module->functions.items[i];
        is_affected |= !function->is_kernel && (function->uses & IR_USES_IMAGES) && takes_several_handles(function);
    }
    if (!is_affected) return;
    uint32_t budget = ir_copying_budget(module);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *kernel = module->functions.items[i];
        if (kernel->is_kernel && !ir_inline_calls_that_use(kernel, IR_USES_IMAGES, &budget))
            ir_refuse(kernel, "passes images through more calls than Ambi can inline, which this driver needs");
    }
    ir_order_functions(module);
}
