/* CUDA's `extern __shared__` arrays. All are one block of local memory, whose size a launch gives as one more argument
 * after the kernel's own. Only a kernel that uses one has that argument. */
#include "spirv/passes/abi/abi.h"

enum { LEAST_ALIGNMENT = 16 }; /* sources count on it, whatever type they declare */

static bool is_dynamic(const ir_value *value) {
    return value->flags & IR_DYNAMIC;
}

static ir_value *view_argument(ir_function *kernel, ir_value *array) {
    uint32_t count = kernel->parameters.count;
    ir_value *block = count ? kernel->parameters.items[count - 1] : NULL;
    if (!block || !is_dynamic(block)) {
        block = ir_add_parameter(kernel, ir_byte_pointer_type(kernel->module, SpvStorageClassWorkgroup));
        block->flags = IR_DYNAMIC;
        block->name = "extern_shared";
        block->alignment = LEAST_ALIGNMENT;
    }
    if (array->alignment > block->alignment) block->alignment = array->alignment;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    return ir_build_bitcast(&builder, array->type, block);
}

void ir_add_dynamic_locals(ir_module *module) {
    if (!module->stays_linkable && ir_has_global(module, is_dynamic))
        ir_pass_down(module, (ir_handover){is_dynamic, view_argument});
}
