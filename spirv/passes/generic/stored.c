/* A generic pointer that comes from memory or from an integer is global, unless the same launch has put a local or a
 * private one there. Few kernels do, so pointers in structs, trees and arrays seldom need a tag. */
#include "spirv/passes/generic/generic.h"

/* What becomes of a generic pointer. It is lost when it goes into memory, a composite or an integer. */
enum { LOST = 1, RETURNED = 2 };

/* A function's `scratch`. */
typedef struct {
    uint8_t *of_parameters;
    uint8_t of_own; /* the pointers that it, or a callee, makes generic from local or private ones */
} fates;

/* A value with this mark has its fates in its `scratch`. */
typedef struct {
    ir_arena *arena;
    uint32_t mark;
    ir_values changed;
} search;

static uint8_t *fate_of(search *self, ir_value *value) {
    if (value->mark != self->mark) value->scratch = IR_NEW(self->arena, uint8_t, 1);
    value->mark = self->mark;
    return value->scratch;
}

static void add_fate(search *self, ir_value *pointer, uint8_t fate) {
    if (!ir_is_generic(pointer->type) || !(fate & ~*fate_of(self, pointer))) return;
    *fate_of(self, pointer) |= fate;
    IR_PUSH(self->arena, self->changed, pointer);
}

static bool passes_on(const ir_value *instruction) {
    ir_op op = instruction->op;
    return ir_is_generic(instruction->type) &&
           (op == SpvOpPhi || op == SpvOpSelect || ir_op_is_access_chain(op) || ir_op_is_pointer_cast(op));
}

/* A comparison, a distance or the low bits cannot give the pointer back. */
static bool forgets_address(const ir_value *use) {
    if (use->type->kind == IR_BOOL) return true;
    if (use->op == SpvOpISub)
        return use->operands[0]->op == SpvOpConvertPtrToU && use->operands[1]->op == SpvOpConvertPtrToU;
    return use->op == SpvOpBitwiseAnd && use->operands[1]->op == SpvOpConstant &&
           use->operands[1]->literal <= UINT16_MAX;
}

static uint8_t fate_by(const ir_value *use, uint32_t index) {
    if (use->op == SpvOpFunctionCall) return ((const fates *)use->callee->scratch)->of_parameters[index] & LOST;
    if (use->op == SpvOpReturnValue) return RETURNED;
    if (use->op == SpvOpStore) return index == 1 ? LOST : 0;
    if (use->op == SpvOpConvertPtrToU || passes_on(use)) return 0; /* their own uses decide */
    return ir_op_has(use->op, IR_OP_MOVES) && !ir_op_has(use->op, IR_OP_READS | IR_OP_WRITES) ? LOST : 0;
}

static void note_uses(search *self, const ir_value *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        ir_value *operand = instruction->operands[i];
        if (ir_is_generic(operand->type)) add_fate(self, operand, fate_by(instruction, i));
        if (operand->op == SpvOpConvertPtrToU && !forgets_address(instruction))
            add_fate(self, operand->operands[0], LOST);
    }
}

/* Hands a pointer's fates to those that it comes from. Returns them if it may be local or private for another reason.
 */
static uint8_t follow_back(search *self, ir_value *pointer) {
    uint8_t fate = *fate_of(self, pointer);
    if (pointer->op == SpvOpPtrCastToGeneric)
        return ir_points_to(pointer->operands[0]->type, SpvStorageClassCrossWorkgroup) ? 0 : fate;
    const fates *callee = pointer->op == SpvOpFunctionCall ? pointer->callee->scratch : NULL;
    for (uint32_t i = 0; i < pointer->operand_count; i++)
        if (callee ? callee->of_parameters[i] & RETURNED : passes_on(pointer))
            add_fate(self, pointer->operands[i], fate);
    return callee && (callee->of_own & RETURNED) ? fate : 0;
}

static void find_fates(ir_function *function) {
    search self = {.arena = &function->module->arena, .mark = ir_new_mark(function->module)};
    fates *found = function->scratch = IR_NEW(self.arena, fates, 1);
    IR_FOR_INSTRUCTIONS (instruction, function) {
        note_uses(&self, instruction);
        if (instruction->op == SpvOpFunctionCall)
            found->of_own |= ((const fates *)instruction->callee->scratch)->of_own & LOST;
    }
    while (self.changed.count) found->of_own |= follow_back(&self, self.changed.items[--self.changed.count]);
    found->of_parameters = IR_NEW(self.arena, uint8_t, function->parameters.count);
    for (uint32_t i = 0; i < function->parameters.count; i++)
        found->of_parameters[i] = *fate_of(&self, function->parameters.items[i]);
}

static ir_value *narrow(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    ir_op op = instruction->op;
    bool is_found = op == SpvOpLoad || op == SpvOpCompositeExtract || op == SpvOpConvertUToPtr;
    if (!is_found || !ir_is_generic(instruction->type)) return NULL;
    const ir_type *global = ir_pointer_type(builder->module, SpvStorageClassCrossWorkgroup, instruction->type->element);
    ir_value *narrowed = IR_BUILD(builder, SpvOpGenericCastToPtr, global, ir_build_copy(builder, instruction));
    return IR_BUILD(builder, SpvOpPtrCastToGeneric, instruction->type, narrowed);
}

void ir_narrow_stored_pointers(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) find_fates(module->functions.items[i]);
    for (uint32_t i = module->functions.count; i-- > 0;) { /* callers first, whose losses their callees may find */
        ir_function *function = module->functions.items[i];
        if (!(((const fates *)function->scratch)->of_own & LOST)) {
            ir_rewrite_function(function, narrow, NULL);
            continue;
        }
        IR_FOR_INSTRUCTIONS (call, function)
            if (call->op == SpvOpFunctionCall) ((fates *)call->callee->scratch)->of_own |= LOST;
    }
}
