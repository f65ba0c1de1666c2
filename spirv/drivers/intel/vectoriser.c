/* Intel's CPU runtime runs neighbouring work-items as the lanes of a vector. That goes wrong where they take different
 * ways to one barrier, or where it loses track of a private address. Such kernels are kept from it, and the others
 * keep its speed. */
#include "spirv/drivers/intel/intel.h"
#include "spirv/drivers/parting.h"
#include "spirv/ir/clone.h"
#include "spirv/ir/order.h"

static bool converts_private(const ir_value *value, SpvOp conversion) {
    return value->op == conversion && ir_points_to(value->operands[0]->type, SpvStorageClassFunction);
}

/* Whether it makes an integer of a private address, or chooses between such an address and another. */
static bool hides_private_address(const ir_value *instruction, const void *context) {
    (void)context;
    if (instruction->op != SpvOpPhi && instruction->op != SpvOpSelect)
        return converts_private(instruction, SpvOpConvertPtrToU);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (converts_private(instruction->operands[i], SpvOpPtrCastToGeneric)) return true;
    return false;
}

void intel_keep_from_vectoriser(ir_module *module) {
    uint32_t hides = ir_mark_functions_with(module, hides_private_address, NULL);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        kernel->claims_vectors =
            !kernel->refusal && ((hides && kernel->function->mark == hides) || kernel->function->emulates_warps);
    }
    if (!(ir_module_uses(module) & IR_USES_BARRIERS)) return;
    uint32_t budget = ir_copying_budget(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->refusal && !kernel->claims_vectors)
            kernel->claims_vectors = ir_may_part_before_barrier(kernel->function, &budget);
    }
    ir_order_functions(module);
}
