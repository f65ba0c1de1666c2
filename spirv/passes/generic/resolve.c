/* Finds the address space behind each generic pointer, and gives the pointer that space. A function that takes generic
 * pointers is copied for each combination of spaces that it is called with. What stays generic is left to
 * tags.c. */
#include "spirv/ir/clone.h"
#include "spirv/ir/limits.h"
#include "spirv/passes/generic/generic.h"

#include <string.h>

/* A lattice: NOWHERE, which only null pointers keep, is below the three spaces, and ANYWHERE is above them. */
typedef enum { NOWHERE, PRIVATE, LOCAL, GLOBAL, ANYWHERE } space;

static const SpvStorageClass storage_of[] = {SpvStorageClassGeneric, SpvStorageClassFunction, SpvStorageClassWorkgroup,
                                             SpvStorageClassCrossWorkgroup, SpvStorageClassGeneric};

/* The `scratch` of a generic pointer, or of a plain variable that holds one. */
typedef struct {
    space space;
    ir_values receivers;
} fact;

typedef struct {
    ir_function *function;
    space result;
} instance;

typedef struct {
    ir_module *module;
    ir_table instances;
    uint64_t budget; /* instructions and parameters that may still be copied */
} resolver;

typedef struct {
    resolver *shared;
    uint32_t mark; /* of the values that have a fact */
    ir_values changed;
} inference;

static const instance *instantiate(resolver *shared, ir_function *function, const uint8_t *spaces);

static space join(space a, space b) {
    return a == NOWHERE || a == b ? b : b == NOWHERE ? a : ANYWHERE;
}

static fact *fact_of(const inference *self, const ir_value *value) {
    return value->mark == self->mark ? value->scratch : NULL;
}

static space space_of_type(const ir_type *type) {
    for (space named = PRIVATE; named <= GLOBAL; named++) {
        if (ir_points_to(type, storage_of[named])) return named;
    }
    return ANYWHERE;
}

/* Variables are private pointers: their facts are about what they hold. */
static space space_of(const inference *self, const ir_value *value) {
    if (!ir_is_generic(value->type)) return space_of_type(value->type);
    const fact *known = fact_of(self, value);
    return known ? known->space : NOWHERE;
}

static void raise_to(inference *self, ir_value *value, space at_least) {
    fact *known = value->scratch;
    if (join(known->space, at_least) == known->space) return;
    known->space = join(known->space, at_least);
    IR_PUSH(&self->shared->module->arena, self->changed, value);
}

static const instance *instance_for_call(inference *self, const ir_value *call) {
    uint8_t *spaces = IR_NEW(&self->shared->module->arena, uint8_t, call->operand_count);
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (ir_is_generic(call->operands[i]->type)) spaces[i] = (uint8_t)space_of(self, call->operands[i]);
    }
    return instantiate(self->shared, call->callee, spaces);
}

static void propagate(inference *self) {
    while (self->changed.count) {
        const fact *known = self->changed.items[--self->changed.count]->scratch;
        for (uint32_t i = 0; i < known->receivers.count; i++) {
            ir_value *receiver = known->receivers.items[i];
            bool is_call = receiver->op == SpvOpFunctionCall;
            raise_to(self, receiver, is_call ? instance_for_call(self, receiver)->result : known->space);
        }
    }
}

static void track(inference *self, ir_value *value) {
    value->mark = self->mark;
    value->scratch = IR_NEW(&self->shared->module->arena, fact, 1);
}

static void connect(inference *self, const ir_value *from, ir_value *to) {
    fact *known = fact_of(self, from);
    if (known) IR_PUSH(&self->shared->module->arena, known->receivers, to);
    if (to->op != SpvOpFunctionCall) raise_to(self, to, known ? known->space : space_of(self, from));
}

static void connect_instruction(inference *self, ir_value *instruction) {
    ir_op op = instruction->op;
    ir_value **operands = instruction->operands;
    bool is_variable_access =
        (op == SpvOpLoad || op == SpvOpStore) && operands[0]->op == SpvOpVariable && fact_of(self, operands[0]);
    if (is_variable_access && op == SpvOpStore) connect(self, operands[1], operands[0]);
    if (!ir_is_generic(instruction->type)) return;

    if (op == SpvOpPhi || op == SpvOpSelect || op == SpvOpFunctionCall) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (ir_is_generic(operands[i]->type)) connect(self, operands[i], instruction);
        }
        if (op == SpvOpFunctionCall) raise_to(self, instruction, instance_for_call(self, instruction)->result);
    } else if (is_variable_access || ir_op_is_access_chain(op) || ir_op_is_pointer_cast(op)) {
        connect(self, operands[0], instruction);
    } else {
        raise_to(self, instruction, ANYWHERE);
    }
}

static void infer(inference *self, ir_function *function, const uint8_t *spaces) {
    uint32_t plain = ir_mark_plain_variables(function);
    for (uint32_t i = 0; i < function->variables.count; i++) {
        ir_value *variable = function->variables.items[i];
        if (variable->mark == plain && ir_is_generic(variable->type->element)) track(self, variable);
    }
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (!ir_is_generic(function->parameters.items[i]->type)) continue;
        track(self, function->parameters.items[i]);
        raise_to(self, function->parameters.items[i], (space)spaces[i]);
    }
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (ir_is_generic(instruction->type)) track(self, instruction);
    }
    IR_FOR_INSTRUCTIONS (instruction, function) {
        connect_instruction(self, instruction);
        propagate(self);
    }
    IR_FOR_INSTRUCTIONS (instruction, function) { /* an offset from null is not null */
        if (!ir_op_is_access_chain(instruction->op) || space_of(self, instruction) != NOWHERE) continue;
        raise_to(self, instruction, GLOBAL);
        propagate(self);
    }
}

static const ir_type *in_space(ir_module *module, const ir_type *pointer, space where) {
    return ir_pointer_type(module, storage_of[where], pointer->element);
}

static void apply_fact(const inference *self, ir_value *value) {
    ir_module *module = self->shared->module;
    const fact *known = fact_of(self, value);
    if (!known) return;
    if (value->op == SpvOpVariable)
        value->type =
            ir_pointer_type(module, SpvStorageClassFunction, in_space(module, value->type->element, known->space));
    else
        value->type = in_space(module, value->type, known->space);
}

/* Answers the questions about a pointer that now has a space. Casts for everything else come from the check. */
static ir_value *answer_query(ir_builder *builder, ir_value *query, void *context) {
    (void)context;
    if (query->op != SpvOpGenericCastToPtrExplicit && query->op != SpvOpGenericPtrMemSemantics) return NULL;
    ir_value *pointer = query->operands[0];
    SpvStorageClass storage = pointer->type->storage;
    if (storage == SpvStorageClassGeneric) return NULL;
    if (query->op == SpvOpGenericCastToPtrExplicit)
        return storage == query->type->storage ? pointer : ir_null(builder->module, query->type);
    bool is_local = storage == SpvStorageClassWorkgroup;
    return ir_constant(builder->module, query->type,
                       is_local ? SpvMemorySemanticsWorkgroupMemoryMask : SpvMemorySemanticsCrossWorkgroupMemoryMask);
}

/* While types are still generic: picks callees, and deals with the uses that must not follow their operand's space. */
static space resolve_uses(inference *self, ir_function *function) {
    ir_module *module = function->module;
    space result = NOWHERE;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (instruction->op == SpvOpFunctionCall) instruction->callee = instance_for_call(self, instruction)->function;
        if (instruction->op == SpvOpReturnValue) result = join(result, space_of(self, instruction->operands[0]));
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value **operand = &instruction->operands[i];
            if (!ir_is_generic((*operand)->type)) continue;
            if (space_of(self, *operand) == NOWHERE) {
                *operand = ir_null(module, (*operand)->type);
            } else if (instruction->op == SpvOpConvertPtrToU) { /* the integer may become a generic pointer again */
                ir_builder builder = ir_before(instruction);
                *operand = IR_BUILD(&builder, SpvOpCopyObject, (*operand)->type, *operand);
            }
        }
    }
    return result;
}

static void resolve(resolver *shared, instance *target, const uint8_t *spaces) {
    ir_function *function = target->function;
    inference self = {.shared = shared, .mark = ir_new_mark(shared->module)};
    infer(&self, function, spaces);
    target->result = resolve_uses(&self, function);

    if (ir_is_generic(function->result)) function->result = in_space(shared->module, function->result, target->result);
    for (uint32_t i = 0; i < function->parameters.count; i++) apply_fact(&self, function->parameters.items[i]);
    for (uint32_t i = 0; i < function->variables.count; i++) apply_fact(&self, function->variables.items[i]);
    IR_FOR_INSTRUCTIONS (instruction, function) apply_fact(&self, instruction);
    ir_rewrite_function(function, answer_query, NULL);
}

static void **find_instance(resolver *shared, const ir_function *function, const uint8_t *spaces) {
    ir_buffer key = {0};
    ir_append(&shared->module->arena, &key, &function->id, sizeof function->id);
    ir_append(&shared->module->arena, &key, spaces, function->parameters.count);
    return ir_table_slot(&shared->module->arena, &shared->instances, key.data, key.size);
}

static uint32_t cost_of_copy(ir_function *function) {
    return ir_count_instructions(function) + function->parameters.count;
}

/* Once the budget is spent, all further calls of a function share one copy that assumes nothing. */
static const instance *instantiate(resolver *shared, ir_function *function, const uint8_t *spaces) {
    void **slot = find_instance(shared, function, spaces);
    if (*slot) return *slot;

    uint8_t *general = IR_NEW(&shared->module->arena, uint8_t, function->parameters.count);
    bool takes_generic = false;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (ir_is_generic(function->parameters.items[i]->type)) general[i] = ANYWHERE;
        takes_generic |= general[i] == ANYWHERE;
    }
    if (takes_generic && memcmp(spaces, general, function->parameters.count) != 0) {
        uint32_t cost = shared->budget ? cost_of_copy(function) : 1;
        shared->budget = cost < shared->budget ? shared->budget - cost : 0;
        if (!shared->budget) return *slot = (void *)instantiate(shared, function, general);
    }
    instance *made = IR_NEW(&shared->module->arena, instance, 1);
    made->function = takes_generic ? ir_clone_function(function) : function;
    *slot = made;
    if (function->uses & IR_USES_GENERIC) resolve(shared, made, spaces);
    return made;
}

void ir_resolve_generic_pointers(ir_module *module) {
    resolver shared = {.module = module, .budget = IR_COPYING_ALLOWANCE};
    for (uint32_t i = 0; i < module->functions.count; i++)
        shared.budget += (uint64_t)IR_COPYING_FACTOR * cost_of_copy(module->functions.items[i]);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->refusal)
            instantiate(&shared, kernel->function, IR_NEW(&module->arena, uint8_t, kernel->function->parameters.count));
    }
    ir_order_functions(module);
    ir_clean_up(module);
}
