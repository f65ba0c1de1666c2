/* Intel's CPU runtime runs neighbouring work-items as the lanes of a vector. That goes wrong where they take different
 * ways to one barrier, so such kernels are kept from it. The others keep its speed. */
#include "spirv/drivers/intel/intel.h"
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/ir/clone.h"
#include "spirv/ir/order.h"

void intel_keep_from_vectoriser(ir_module *module) {
    if (!(ir_module_uses(module) & IR_USES_BARRIERS)) return;
    uint32_t budget = ir_copying_budget(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal) continue;
        kernel->claims_vectors =
            kernel->function->emulates_warps || pocl_may_part_before_barrier(kernel->function, &budget);
    }
    ir_order_functions(module);
}
