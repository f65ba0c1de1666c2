/* PoCL runs LLVM's optimiser on a kernel while its local variables look like ordinary static ones. If every work-item
 * stores to one before it loads it, that takes it for private, and no work-item sees what another has stored. A
 * volatile access that never runs keeps the optimiser off the variable. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/passes/opt/opt.h"

enum { LARGEST_AT_RISK = 256 }; /* in bytes; a variable must first be split into at most 16 numbers or vectors */

static ir_values find_small_locals(const ir_function *kernel) {
    ir_values found = {0};
    uint32_t seen = ir_new_mark(kernel->module);
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *variable = instruction->operands[i];
            if (!(variable->flags & IR_GLOBAL) || !ir_points_to(variable->type, SpvStorageClassWorkgroup)) continue;
            if (variable->mark == seen || variable->type->element->size > LARGEST_AT_RISK) continue;
            variable->mark = seen;
            IR_PUSH(&kernel->module->arena, found, variable);
        }
    }
    return found;
}

/* Only OpenCL C has the fault. There a kernel names all the local variables of its callees too. */
void pocl_keep_locals_shared(ir_module *module) {
    for (uint32_t f = 0; f < module->functions.count; f++) {
        ir_function *kernel = module->functions.items[f];
        ir_values locals =
            kernel->is_kernel && (kernel->uses & IR_USES_BARRIERS) ? find_small_locals(kernel) : (ir_values){0};
        if (!locals.count) continue;
        ir_builder builder = ir_before(ir_first_instruction(kernel));
        ir_block *rest = ir_open_gap(&builder);
        ir_value *zero = pocl_build_opaque_zero(&builder);
        ir_block *after =
            ir_begin_if(&builder, ir_build_compare(&builder, SpvOpINotEqual, zero, ir_constant_u32(module, 0)));
        for (uint32_t i = 0; i < locals.count; i++)
            ir_build_load(&builder, ir_build_pointer_to(&builder, ir_int_type(module, 8), locals.items[i]))->flags =
                IR_VOLATILE;
        ir_continue_in(&builder, after);
        ir_close_gap(&builder, rest);
        ir_order_blocks(kernel);
    }
}
