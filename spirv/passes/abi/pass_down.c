/* Turns what only a kernel can declare or receive into parameters of the functions below it. */
#include "spirv/passes/abi/abi.h"

typedef struct {
    ir_handover handover;
    ir_function *function;
    ir_values *needed; /* the function's `scratch`: the globals that it takes as extra parameters */
    uint32_t mark;
} passing;

static ir_value *stand_in(passing *self, ir_value *global) {
    if (global->mark == self->mark) return global->scratch;
    ir_function *function = self->function;
    ir_value *value =
        function->is_kernel ? self->handover.provide(function, global) : ir_add_parameter(function, global->type);
    global->mark = self->mark;
    global->scratch = value;
    IR_PUSH(&function->module->arena, *self->needed, global);
    return value;
}

static void pass_down_in(ir_function *function, ir_handover handover) {
    ir_module *module = function->module;
    passing self = {handover, function, IR_NEW(&module->arena, ir_values, 1), ir_new_mark(module)};
    function->scratch = self.needed;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (instruction->op == SpvOpFunctionCall) {
            const ir_values *extra = instruction->callee->scratch;
            if (extra->count) ir_add_operands(module, instruction, extra->count, extra->items);
        }
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *operand = instruction->operands[i];
            if ((operand->flags & IR_GLOBAL) && handover.selects(operand))
                instruction->operands[i] = stand_in(&self, operand);
        }
    }
}

void ir_pass_down(ir_module *module, ir_handover handover) {
    for (uint32_t i = 0; i < module->functions.count; i++) pass_down_in(module->functions.items[i], handover);
}

bool ir_has_global(const ir_module *module, bool (*selects)(const ir_value *global)) {
    for (uint32_t i = 0; i < module->globals.count; i++) {
        if (selects(module->globals.items[i])) return true;
    }
    return false;
}

static bool is_local(const ir_value *global) {
    return ir_points_to(global->type, SpvStorageClassWorkgroup);
}

static ir_value *keep_global(ir_function *kernel, ir_value *global) {
    (void)kernel;
    return global;
}

/* OpenCL C declares local variables only in kernels. */
void ir_pass_down_locals(ir_module *module) {
    if (ir_has_global(module, is_local)) ir_pass_down(module, (ir_handover){is_local, keep_global});
}

static bool is_private(const ir_value *global) {
    return ir_points_to(global->type, SpvStorageClassFunction);
}

static ir_value *make_private_copy(ir_function *kernel, ir_value *global) {
    ir_value *variable = ir_add_variable(kernel, global->type->element);
    variable->alignment = global->alignment;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    if (global->operand_count) ir_build_store(&builder, variable, global->operands[0]);
    return variable;
}

/* An export can get no further parameter, so each function gets its own copy. That will do only for a table that is
 * never written, and whose address does not outlive the function. */
void ir_copy_private_tables(ir_module *module) {
    if (!ir_has_global(module, is_private)) return;
    for (uint32_t f = 0; f < module->functions.count; f++) {
        ir_function *function = module->functions.items[f];
        if (function->result->holds_pointer) continue;
        uint32_t copied = ir_new_mark(module);
        IR_FOR_INSTRUCTIONS (instruction, function) {
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                ir_value *table = instruction->operands[i];
                if (!(table->flags & IR_GLOBAL) || !(table->flags & IR_READ_ONLY) || !is_private(table)) continue;
                if (table->mark != copied) table->scratch = make_private_copy(function, table);
                table->mark = copied;
                instruction->operands[i] = table->scratch;
            }
        }
    }
    ir_clean_up(module);
}

/* LLVM puts tables of its own making in the private address space, where OpenCL has no globals. */
void ir_localize_private_globals(ir_module *module) {
    if (!ir_has_global(module, is_private)) return;
    ir_pass_down(module, (ir_handover){is_private, make_private_copy});
    ir_clean_up(module);
}
