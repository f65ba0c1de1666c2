/* Walks the call graph from the kernels: order, refusals, and what each function uses. */
#include "spirv/ir/limits.h"
#include "spirv/ir/order.h"

/* What a function refers to, so that it is walked only once. */
typedef struct {
    ir_function *function;
    ir_functions callees; /* one for each call */
    ir_values globals;    /* and constants that mention them */
} references;

typedef struct {
    ir_module *module;
    uint32_t open, done, kept; /* marks */
    IR_LIST(references) order;
} walk;

static bool names_a_level(const ir_value *instruction) {
    ir_op op = instruction->op;
    uint32_t first = op == SpvOpImageQuerySizeLod ? 1 : op == SpvOpImageWrite ? 3 : 2;
    if (op != SpvOpImageQuerySizeLod && (op < SpvOpImageSampleExplicitLod || op > SpvOpImageWrite)) return false;
    if (instruction->operand_count <= first) return false;
    return instruction->operand_count > first + 1 || !ir_is_zero(instruction->operands[first]);
}

bool ir_touches_local_memory(const ir_value *instruction) {
    if (!ir_op_has(instruction->op, IR_OP_READS | IR_OP_WRITES)) return false;
    for (uint32_t i = 0; i < (instruction->op == SpvOpStore ? 1 : instruction->operand_count); i++) {
        const ir_type *type = instruction->operands[i]->type;
        if (ir_points_to(type, SpvStorageClassWorkgroup) || ir_points_to(type, SpvStorageClassGeneric)) return true;
    }
    return false;
}

/* An instruction with a scope is of sub-groups or of work-groups as that says. */
static ir_uses with_scope(ir_uses uses, const ir_value *instruction, const ir_op_info *info) {
    if (instruction->op == SpvOpGroupAsyncCopy || instruction->op == SpvOpGroupWaitEvents)
        uses |= IR_USES_ASYNCHRONOUS_COPIES;
    if (instruction->operands[0]->literal == SpvScopeSubgroup) return uses | IR_USES_SUB_GROUPS;
    return (uses & ~(ir_uses)IR_USES_SUB_GROUPS) | (info->traits & IR_OP_COLLECTIVE ? IR_USES_WORK_GROUP_FUNCTIONS : 0);
}

ir_uses ir_instruction_uses(const ir_value *instruction) {
    const ir_op_info *info = ir_describe_op(instruction->op);
    ir_uses uses = info->uses | instruction->type->uses;
    if (instruction->op == IR_OP_BUILT_IN) uses |= ir_describe_built_in(instruction->literal)->uses;
    if (instruction->flags & IR_NO_CONTRACTION) uses |= IR_USES_NO_CONTRACTION;
    if (instruction->op == SpvOpControlBarrier) uses |= IR_USES_BARRIERS;
    if (instruction->op == SpvOpImageWrite && instruction->operands[0]->type->dimension == SpvDim3D)
        uses |= IR_USES_3D_IMAGE_WRITES;
    if (names_a_level(instruction)) uses |= IR_USES_MIPMAPS;
    if (info->traits & IR_OP_ATOMIC)
        uses |= IR_USES_ATOMICS | (instruction->operands[0]->type->element->size == 8 ? IR_USES_INT64_ATOMICS : 0);
    if ((instruction->flags & IR_VOLATILE) && ir_touches_local_memory(instruction)) uses |= IR_USES_LOCAL_VOLATILES;
    if ((info->uses & IR_USES_GROUPS) && info->signature[2] == 'k') uses = with_scope(uses, instruction, info);

    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        uses |= operand->type->uses;
        if (!(operand->flags & IR_GLOBAL)) continue;
        if (operand->type->storage == SpvStorageClassWorkgroup) uses |= IR_USES_GROUPS;
        if (operand->type->storage == SpvStorageClassCrossWorkgroup) uses |= IR_USES_VARIABLES;
    }
    return uses;
}

ir_values ir_list_instructions(const ir_function *function, ir_uses uses) {
    ir_values found = {0};
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (ir_instruction_uses(instruction) & uses) IR_PUSH(&function->module->arena, found, instruction);
    }
    return found;
}

static bool mentions_global(const ir_value *value) {
    return value->flags & (IR_GLOBAL | IR_HAS_ADDRESS);
}

static void visit(walk *self, ir_function *function, uint32_t depth);

static void visit_call(walk *self, ir_function *caller, ir_function *callee, uint32_t depth) {
    if (callee->mark == self->open) {
        ir_refuse(caller, "uses recursion (through function '%.100s'), which OpenCL does not allow",
                  callee->name ? callee->name : "");
        return;
    }
    if (callee->mark != self->done && depth < IR_MAX_CALL_DEPTH) visit(self, callee, depth + 1);
    if (callee->mark != self->done || depth + callee->call_depth >= IR_MAX_CALL_DEPTH)
        ir_fail(&self->module->arena, SPIRV_UNSUPPORTED, "calls are nested deeper than the limit of %d",
                IR_MAX_CALL_DEPTH);
    if (!caller->refusal) caller->refusal = callee->refusal;
    if (callee->call_depth >= caller->call_depth) caller->call_depth = callee->call_depth + 1;
    caller->uses |= callee->uses;
    caller->math = ir_join_math(caller->math, callee->math);
}

static void visit(walk *self, ir_function *function, uint32_t depth) {
    function->mark = self->open;
    function->uses = function->result->uses | (function->is_cuda ? IR_USES_CUDA : 0);
    function->call_depth = function->caller_count = 0;
    function->is_kernel = false;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const ir_type *type = function->parameters.items[i]->type;
        function->uses |= type->uses | (ir_points_to(type, SpvStorageClassWorkgroup) ? IR_USES_GROUPS : 0);
    }
    ir_arena *arena = &self->module->arena;
    references found = {.function = function};
    IR_FOR_INSTRUCTIONS (instruction, function) {
        function->uses |= ir_instruction_uses(instruction);
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (mentions_global(instruction->operands[i])) IR_PUSH(arena, found.globals, instruction->operands[i]);
        }
        if (instruction->op != SpvOpFunctionCall) continue;
        IR_PUSH(arena, found.callees, instruction->callee);
        visit_call(self, function, instruction->callee, depth);
    }
    function->mark = self->done;
    IR_PUSH(arena, self->order, found);
}

static void keep_globals_in(walk *self, ir_value *value, ir_values *globals) {
    if (value->mark == self->kept || !mentions_global(value)) return;
    value->mark = self->kept;
    if (value->flags & IR_GLOBAL) {
        IR_PUSH(&self->module->arena, *globals, value);
        return;
    }
    for (uint32_t i = 0; i < value->operand_count; i++) keep_globals_in(self, value->operands[i], globals);
}

/* Callers come last in the order, so going backwards sees each function after all that call it. */
static void keep_what_is_needed(walk *self) {
    ir_module *module = self->module;
    ir_values globals = {0};
    for (uint32_t i = self->order.count; i-- > 0;) {
        const references *found = &self->order.items[i];
        if (found->function->mark != self->kept) continue;
        for (uint32_t g = 0; g < found->globals.count; g++) keep_globals_in(self, found->globals.items[g], &globals);
        for (uint32_t c = 0; c < found->callees.count; c++) {
            found->callees.items[c]->mark = self->kept;
            found->callees.items[c]->caller_count++;
        }
    }
    for (uint32_t i = 0; i < globals.count; i++) {
        if (globals.items[i]->operand_count) keep_globals_in(self, globals.items[i]->operands[0], &globals);
    }
    module->globals = globals;
    module->functions.count = 0;
    for (uint32_t i = 0; i < self->order.count; i++) {
        ir_function *function = self->order.items[i].function;
        if (function->mark == self->kept) IR_PUSH(&module->arena, module->functions, function);
    }
}

void ir_order_functions(ir_module *module) {
    walk self = {.module = module};
    self.open = ir_new_mark(module);
    self.done = ir_new_mark(module);
    self.kept = ir_new_mark(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal) continue;
        if (kernel->function->mark != self.done) visit(&self, kernel->function, 0);
        kernel->refusal = kernel->function->refusal;
    }
    for (uint32_t i = 0; i < module->exports.count; i++) {
        if (module->exports.items[i]->mark != self.done) visit(&self, module->exports.items[i], 0);
    }
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal) continue;
        kernel->function->mark = self.kept;
        kernel->function->is_kernel = true;
    }
    for (uint32_t i = 0; i < module->exports.count; i++) {
        ir_function *function = module->exports.items[i];
        function->caller_count++; /* in some other module */
        if (!function->refusal) function->mark = self.kept;
    }
    keep_what_is_needed(&self);
}

void ir_drop_refused(ir_module *module) {
    uint32_t kept = 0, accepted = 0;
    bool has_refusal = false;
    for (uint32_t i = 0; i < module->kernels.count; i++) accepted += !module->kernels.items[i]->refusal;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        kept += module->functions.items[i]->is_kernel;
        has_refusal |= module->functions.items[i]->refusal != NULL;
    }
    if (has_refusal || kept != accepted) ir_order_functions(module);
}

ir_uses ir_module_uses(const ir_module *module) {
    ir_uses uses = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) uses |= module->functions.items[i]->uses;
    for (uint32_t i = 0; i < module->globals.count; i++) uses |= module->globals.items[i]->type->uses;
    return uses;
}

uint32_t ir_mark_functions_with(ir_module *module, ir_instruction_test *test, const void *context) {
    uint32_t mark = ir_new_mark(module), found = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        IR_FOR_INSTRUCTIONS (at, function)
            if ((at->op == SpvOpFunctionCall && at->callee->mark == mark) || test(at, context))
                function->mark = found = mark;
    }
    return found;
}
