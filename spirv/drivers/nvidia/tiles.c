/* In CUDA the assembler knows where a local array lies, and joins the accesses to neighbouring elements. In OpenCL
 * they are joined only as far as the array's declared alignment allows. */
#include "spirv/drivers/nvidia/nvidia.h"

enum { WIDEST_ACCESS = 16, LOCAL_MEMORY_SIZE = 48 << 10 };

static bool is_local(const ir_value *value) {
    return ir_points_to(value->type, SpvStorageClassWorkgroup);
}

/* Marks the kernel's local variables. Returns the most that they take when aligned. */
static uint64_t mark_locals(ir_function *kernel, uint32_t mark) {
    uint64_t total = WIDEST_ACCESS; /* the driver keeps a little for itself */
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *variable = instruction->operands[i];
            if (!(variable->flags & IR_GLOBAL) || !is_local(variable) || variable->mark == mark) continue;
            variable->mark = mark;
            total += variable->type->element->size + WIDEST_ACCESS + variable->alignment;
        }
    }
    return total;
}

/* The gaps must not make a kernel too large, and its arguments may take all that is left. */
static bool has_room_for_gaps(ir_function *kernel) {
    for (uint32_t i = 0; i < kernel->parameters.count; i++)
        if (is_local(kernel->parameters.items[i])) return false;
    return mark_locals(kernel, ir_new_mark(kernel->module)) <= LOCAL_MEMORY_SIZE;
}

void nvidia_align_tiles(ir_module *module) {
    IR_LIST(ir_function *) crowded = {0};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        if (function->is_kernel && !has_room_for_gaps(function)) IR_PUSH(&module->arena, crowded, function);
    }
    uint32_t stays = ir_new_mark(module);
    for (uint32_t i = 0; i < crowded.count; i++) mark_locals(crowded.items[i], stays);

    for (uint32_t i = 0; i < module->globals.count; i++) {
        ir_value *variable = module->globals.items[i];
        bool is_tile = is_local(variable) && variable->type->element->size >= WIDEST_ACCESS;
        if (is_tile && variable->mark != stays && variable->alignment < WIDEST_ACCESS)
            variable->alignment = WIDEST_ACCESS;
    }
}
