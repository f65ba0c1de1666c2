#include "tests/unit/fusion/interpreter.h"

#include "tests/unit/fusion/arithmetic.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/* A pointer's upper half has the bit of the parameter that it comes from, or none for a private variable. */
enum { ORIGIN_SHIFT = 32, STACK_SIZE = 4096 };

typedef struct {
    uint8_t bytes[16];
} datum;

typedef struct {
    const chain_range *range;
    size_t group_width, item[2];
    datum *values, *incoming; /* by id; the second for phis, which all change at once */
    uint8_t *memory;
    uint8_t stack[STACK_SIZE];
    size_t stack_used;
    uint32_t users[MEMORY_SIZE]; /* a bit for each parameter */
    bool is_written[MEMORY_SIZE];
} machine;

/* ---- Values ---- */

static uint64_t component_of(datum vector, const ir_type *type, uint64_t index) {
    uint64_t bits = 0, size = ir_scalar_of(type)->size;
    memcpy(&bits, vector.bytes + (type->kind == IR_VECTOR ? index * size : 0), size);
    return bits;
}

static void set_component(datum *vector, const ir_type *type, uint64_t index, uint64_t bits) {
    const ir_type *scalar = ir_scalar_of(type);
    if (scalar->kind == IR_INT) bits &= ir_mask(scalar->bits);
    memcpy(vector->bytes + index * scalar->size, &bits, scalar->size);
}

static datum datum_of(uint64_t bits) {
    datum made = {{0}};
    memcpy(made.bytes, &bits, sizeof bits);
    return made;
}

static datum value_of(const machine *self, const ir_value *value) {
    if (value->op == SpvOpConstant) return datum_of(value->literal);
    if (value->op != SpvOpConstantComposite) return self->values[value->id]; /* zeros for a null or an undefined one */
    datum made = {{0}};
    for (uint32_t i = 0; i < value->operand_count; i++)
        set_component(&made, value->type, i, value->operands[i]->literal);
    return made;
}

static uint64_t operand(const machine *self, const ir_value *instruction, uint32_t index, uint64_t component) {
    const ir_value *value = instruction->operands[index];
    return component_of(value_of(self, value), value->type, component);
}

static uint64_t calculate_component(const machine *self, const ir_value *instruction, ir_op op, uint64_t component) {
    uint64_t operands[3] = {0}, result = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++) operands[i] = operand(self, instruction, i, component);
    const ir_type *type = ir_scalar_of(instruction->operands[0]->type);
    if (!calculate(op, type->kind == IR_INT ? type->bits : 64, operands, &result))
        cr_assert_fail("the result of instruction 0x%x is undefined", op);
    return result;
}

static uint64_t compose_component(const machine *self, const ir_value *instruction, uint64_t component) {
    switch (instruction->op) {
    case SpvOpCompositeConstruct: return operand(self, instruction, (uint32_t)component, 0);
    case SpvOpCompositeExtract: return operand(self, instruction, 0, instruction->indices[0]);
    case SpvOpCompositeInsert: return operand(self, instruction, component != instruction->indices[0], component);
    case SpvOpVectorShuffle: {
        uint64_t index = instruction->indices[component], first_count = instruction->operands[0]->type->length;
        return index == UINT32_MAX ? 0 : operand(self, instruction, index >= first_count, index % first_count);
    }
    default: return calculate_component(self, instruction, instruction->op, component);
    }
}

static uint64_t read_built_in(const machine *self, const ir_value *instruction) {
    uint64_t axis = instruction->operands[0]->literal, group = axis == 0 ? self->group_width : 1;
    size_t item = axis < 2 ? self->item[axis] : 0;
    switch (instruction->literal) {
    case SpvBuiltInGlobalInvocationId: return axis < 2 ? self->range->offset[axis] + item : 0;
    case SpvBuiltInGlobalSize: return axis < 2 ? self->range->size[axis] : 1;
    case SpvBuiltInWorkgroupId: return item / group;
    case SpvBuiltInLocalInvocationId: return item % group;
    case SpvBuiltInWorkgroupSize: return group;
    default: cr_assert_fail("the interpreter has no built-in %d", (int)instruction->literal); return 0;
    }
}

/* ---- Memory ---- */

static uint8_t *reach(machine *self, uint64_t pointer, uint64_t size, bool writes) {
    uint32_t origin = (uint32_t)(pointer >> ORIGIN_SHIFT), at = (uint32_t)pointer;
    if (at + size > (origin ? MEMORY_SIZE : STACK_SIZE)) cr_assert_fail("an access at %u is outside the memory", at);
    if (!origin) return self->stack + at;
    for (uint64_t byte = at; byte < at + size; byte++) {
        self->users[byte] |= origin;
        self->is_written[byte] |= writes;
    }
    return self->memory + at;
}

static datum load(machine *self, uint64_t pointer, uint64_t size) {
    datum found = {{0}};
    memcpy(found.bytes, reach(self, pointer, size, false), size);
    return found;
}

static void store(machine *self, uint64_t pointer, uint64_t size, datum value) {
    memcpy(reach(self, pointer, size, true), value.bytes, size);
}

static uint64_t follow_chain(const machine *self, const ir_value *access) {
    uint64_t pointer = operand(self, access, 0, 0);
    const ir_type *type = access->operands[0]->type->element;
    for (uint32_t i = 1; i < access->operand_count; i++) {
        if (i > 1 || !ir_op_is_pointer_chain(access->op)) type = type->element; /* the kernels have no structs */
        pointer += (uint64_t)as_signed(operand(self, access, i, 0), access->operands[i]->type->bits) * type->size;
    }
    return pointer;
}

/* A 3-vector takes the room of three here. */
static uint64_t packed_size(const ir_type *type) {
    return ir_components(type) * ir_scalar_of(type)->size;
}

static datum access_memory(machine *self, const ir_value *access) {
    ir_value *const *operands = access->operands;
    uint64_t size = packed_size(access->type), first = operand(self, access, 0, 0);
    datum result = {{0}};
    switch (access->op) {
    case SpvOpLoad: return load(self, first, size);
    case IR_STD(Vloadn): return load(self, operand(self, access, 1, 0) + first * size, size);
    case SpvOpStore: store(self, first, packed_size(operands[1]->type), value_of(self, operands[1])); break;
    case IR_STD(Vstoren):
        size = packed_size(operands[0]->type);
        store(self, operand(self, access, 2, 0) + operand(self, access, 1, 0) * size, size,
              value_of(self, operands[0]));
        break;
    case IR_STD(Fract): /* no kernel uses the fraction itself */
        store(self, operand(self, access, 1, 0), size, datum_of(calculate_component(self, access, IR_STD(Floor), 0)));
        break;
    case SpvOpAtomicIAdd:
        result = load(self, first, size);
        store(self, first, size, datum_of(component_of(result, access->type, 0) + operand(self, access, 3, 0)));
        break;
    default: cr_assert_fail("the interpreter has no instruction 0x%x", access->op);
    }
    return result;
}

/* ---- Control ---- */

static datum call(machine *self, const ir_function *function);

static datum execute(machine *self, const ir_value *instruction) {
    ir_op op = instruction->op;
    datum result = {{0}};
    if (op == SpvOpFunctionCall) {
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            self->values[instruction->callee->parameters.items[i]->id] = value_of(self, instruction->operands[i]);
        return call(self, instruction->callee);
    }
    if (op == SpvOpPhi) return self->incoming[instruction->id];
    if (op == IR_OP_BUILT_IN) return datum_of(read_built_in(self, instruction));
    if (op == SpvOpBitcast || ir_op_is_pointer_cast(op)) return value_of(self, instruction->operands[0]);
    if (ir_op_is_access_chain(op)) return datum_of(follow_chain(self, instruction));
    if (ir_op_has(op, IR_OP_READS | IR_OP_WRITES)) return access_memory(self, instruction);
    for (uint32_t component = 0; component < ir_components(instruction->type); component++)
        set_component(&result, instruction->type, component, compose_component(self, instruction, component));
    return result;
}

static const ir_block *choose_target(const machine *self, const ir_value *branch) {
    for (uint32_t i = 0; branch->op == SpvOpSwitch && i < branch->index_count; i++)
        if (branch->indices[i] == operand(self, branch, 0, 0)) return branch->targets[i + 1];
    return branch->targets[branch->op == SpvOpBranchConditional && !operand(self, branch, 0, 0)];
}

static const ir_block *take_branch(machine *self, const ir_value *branch) {
    const ir_block *next = choose_target(self, branch);
    for (const ir_value *phi = next->first; phi->op == SpvOpPhi; phi = phi->next) {
        uint32_t edge = 0;
        while (phi->targets[edge] != branch->block) edge++;
        self->incoming[phi->id] = value_of(self, phi->operands[edge]);
    }
    return next;
}

/* Variables last until the work-item ends. */
static datum call(machine *self, const ir_function *function) {
    for (uint32_t i = 0; i < function->variables.count; i++) {
        const ir_value *variable = function->variables.items[i];
        self->values[variable->id] = datum_of(self->stack_used);
        self->stack_used += variable->type->element->size;
    }
    for (const ir_block *block = function->blocks.items[0];; block = take_branch(self, block->last)) {
        for (const ir_value *instruction = block->first; instruction != block->last; instruction = instruction->next)
            self->values[instruction->id] = execute(self, instruction);
        if (block->last->op == SpvOpReturnValue) return value_of(self, block->last->operands[0]);
        if (block->last->op == SpvOpReturn) return datum_of(0);
    }
}

bool interpret(const ir_function *kernel, const uint64_t *args, const chain_range *range, size_t group_width,
               uint8_t memory[MEMORY_SIZE]) {
    size_t ids = kernel->module->last_id + 1;
    machine self = {range, group_width, .values = calloc(2 * ids, sizeof(datum)), .memory = memory};
    self.incoming = self.values + ids;
    uint32_t restricted = 0;
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        const ir_value *parameter = kernel->parameters.items[i];
        uint64_t origin = parameter->type->kind == IR_POINTER ? UINT64_C(1) << (ORIGIN_SHIFT + i) : 0;
        self.values[parameter->id] = datum_of(args[i] | origin);
        if (parameter->flags & IR_RESTRICT) restricted |= 1U << i;
    }
    for (size_t item = 0; item < range->size[0] * range->size[1]; item++) {
        self.item[0] = item % range->size[0];
        self.item[1] = item / range->size[0];
        self.stack_used = 0;
        call(&self, kernel);
    }
    free(self.values);

    for (size_t byte = 0; byte < MEMORY_SIZE; byte++) {
        uint32_t users = self.users[byte];
        if (self.is_written[byte] && (users & restricted) && (users & (users - 1))) return false;
    }
    return true;
}
