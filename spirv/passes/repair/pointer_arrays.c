/* LLVM's own backend declares a private array of pointers as one pointer, and a pointer as whatever some access takes
 * it for. The size of the variable's lifetime is still right. */
#include "spirv/passes/repair/repair.h"

static ir_value *enlarge(ir_builder *builder, ir_value *start, void *has_changed) {
    if (start->op != SpvOpLifetimeStart) return NULL;
    int64_t offset = 0;
    ir_value *small = ir_base_pointer(start->operands[0], &offset);
    const ir_type *element = small->type->element;
    if (small->op != SpvOpVariable || (small->flags & IR_GLOBAL) || offset || !element->size) return NULL;
    if (!element->holds_pointer && start->literal != ir_size_type(builder->module)->size) return NULL;
    if (start->literal <= element->size || start->literal % element->size) return NULL;

    ir_function *function = builder->block->function;
    ir_value *large =
        ir_add_variable(function, ir_array_type(builder->module, element, start->literal / element->size));
    large->alignment = small->alignment;
    ir_builder entry = ir_before(ir_first_instruction(function));
    ir_replace(small, ir_build_bitcast(&entry, small->type, large));
    *(bool *)has_changed = true;
    return NULL;
}

void ir_size_pointer_arrays(ir_function *function) {
    bool has_changed = false;
    if (function->variables.count) ir_rewrite_function(function, enlarge, &has_changed);
    if (has_changed) ir_update_function(function);
}
