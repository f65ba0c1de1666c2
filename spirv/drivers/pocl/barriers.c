/* A kernel whose work-items may take different ways to one barrier becomes one loop with one barrier. That is slower,
 * so the other kernels are left alone. */
#include "spirv/drivers/parting.h"
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/ir/clone.h"
#include "spirv/passes/opt/opt.h"

void pocl_unify_barriers(ir_module *module) {
    if (!(ir_module_uses(module) & IR_USES_BARRIERS)) return;
    uint32_t budget = ir_copying_budget(module);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *kernel = module->functions.items[i];
        if (kernel->is_kernel && ir_may_part_before_barrier(kernel, &budget)) ir_use_one_barrier(kernel);
    }
    ir_order_functions(module);
}
