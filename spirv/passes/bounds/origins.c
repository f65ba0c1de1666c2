/* Follows pointers back to their objects. A first walk finds the pointers whose bounds matter, and a second builds
 * those. A pointer that comes from memory has lost its bounds, and is looked up by its address. */
#include "spirv/passes/bounds/bounds.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 32,           /* back through the arithmetic on an address */
    MOST_LISTED_PRIVATES = 64, /* in a chain of calls */
    ANY_ALIGNMENT = 1 << 30,
};

/* A function's `scratch`. Sets of spaces have a bit for each SpvStorageClass. */
typedef struct {
    uint32_t looks_up;         /* the spaces of the pointers that it or a callee looks up */
    uint32_t lists;            /* those of its kernels: its objects in them must be listed */
    ir_values objects;         /* which are these */
    uint32_t slot;             /* of the first of them, after those of its callers */
    uint32_t callers_privates; /* how many of those are private */
} function_plan;

static bool is_pointer(const ir_value *value) {
    return value->type->kind == IR_POINTER;
}

/* ---- Where a pointer comes from ---- */

/* Adds the conversions from pointers that an integer is made of, and gives their count: 2 also if it cannot tell. */
static uint32_t find_addresses(ir_value *integer, uint32_t *steps, ir_value **found) {
    if (++*steps > MOST_STEPS) return 2;
    if (integer->op == SpvOpConvertPtrToU) {
        *found = integer;
        return 8 * integer->type->size == integer->block->function->module->address_bits ? 1 : 2;
    }
    ir_op op = integer->op;
    if (op != SpvOpIAdd && op != SpvOpISub && op != SpvOpBitwiseAnd && op != SpvOpBitwiseOr) return 0;
    uint32_t left = find_addresses(integer->operands[0], steps, found);
    uint32_t right = find_addresses(integer->operands[1], steps, found);
    return op == SpvOpISub && right ? 2 : left + right;
}

/* For a pointer that is made by moving or rounding the address of just one other: that address. Otherwise NULL. */
static ir_value *address_behind(const ir_value *pointer) {
    ir_value *found = NULL;
    uint32_t steps = 0;
    return pointer->op == SpvOpConvertUToPtr && find_addresses(pointer->operands[0], &steps, &found) == 1 ? found
                                                                                                          : NULL;
}

/* The pointer that another is moved or cast from, or NULL. LLVM makes a pointer of an integer by adding it to null. */
static ir_value *source_of(const ir_value *pointer) {
    ir_op op = pointer->op;
    if (ir_op_is_access_chain(op)) return ir_is_zero(pointer->operands[0]) ? NULL : pointer->operands[0];
    if (ir_op_is_pointer_cast(op) || op == SpvOpGenericCastToPtrExplicit)
        return is_pointer(pointer->operands[0]) ? pointer->operands[0] : NULL;
    const ir_value *address = address_behind(pointer);
    return address ? address->operands[0] : NULL;
}

static bool chooses(const ir_value *pointer) {
    return pointer->op == SpvOpPhi || pointer->op == SpvOpSelect;
}

static bool is_object(const ir_value *pointer) {
    return pointer->op == SpvOpVariable || (pointer->flags & IR_BY_VALUE);
}

/* ---- The first walk ---- */

static void want(ir_checker *self, ir_values *pending, ir_value *pointer) {
    if (!is_pointer(pointer) || ir_is_constant(pointer) || pointer->mark == self->mark) return;
    if (pointer->op == SpvOpVariable) return;
    pointer->mark = self->mark;
    pointer->scratch = IR_NEW(&self->module->arena, ir_bounds, 1);
    IR_PUSH(&self->module->arena, *pending, pointer);
}

static bool passes_bounds(const ir_checker *self, const ir_value *parameter) {
    return parameter->mark == self->mark && !is_object(parameter);
}

static void find_wanted(ir_checker *self, ir_function *function) {
    function_plan *plan = function->scratch = IR_NEW(&self->module->arena, function_plan, 1);
    ir_values pending = {0};
    IR_FOR_INSTRUCTIONS (instruction, function) {
        ir_access accesses[IR_MOST_ACCESSES];
        for (uint32_t i = ir_list_accesses(instruction, accesses); i-- > 0;) want(self, &pending, accesses[i].pointer);
        if (instruction->op == SpvOpReturnValue) want(self, &pending, instruction->operands[0]);
        if (instruction->op != SpvOpFunctionCall) continue;
        plan->looks_up |= ((const function_plan *)instruction->callee->scratch)->looks_up;
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            if (passes_bounds(self, instruction->callee->parameters.items[i]))
                want(self, &pending, instruction->operands[i]);
    }
    while (pending.count) {
        ir_value *pointer = pending.items[--pending.count], *source = source_of(pointer);
        for (uint32_t i = 0; chooses(pointer) && i < pointer->operand_count; i++)
            want(self, &pending, pointer->operands[i]);
        if (source) want(self, &pending, source);
        if (source || chooses(pointer) || !pointer->block || pointer->op == SpvOpFunctionCall) continue;
        plan->looks_up |= pointer->type->storage == SpvStorageClassGeneric ? UINT32_MAX : 1U << pointer->type->storage;
    }
}

/* ---- The objects that pointers are looked up in ---- */

static void consider_object(function_plan *plan, ir_arena *arena, ir_value *object) {
    if (is_pointer(object) && (plan->lists & 1U << object->type->storage) && !object->type->element->holds_handle)
        IR_PUSH(arena, plan->objects, object);
}

/* Returns how many private objects it and its callers have. */
static uint32_t choose_objects(ir_checker *self, ir_function *function) {
    function_plan *plan = function->scratch;
    ir_arena *arena = &self->module->arena;
    for (uint32_t i = 0; i < function->variables.count; i++) consider_object(plan, arena, function->variables.items[i]);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        ir_value *parameter = function->parameters.items[i];
        if (function->is_kernel || is_object(parameter)) consider_object(plan, arena, parameter);
    }
    uint32_t seen = ir_new_mark(self->module), privates = plan->callers_privates;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *global = instruction->operands[i];
            if (!(global->flags & IR_GLOBAL) || global->mark == seen) continue;
            global->mark = seen;
            if (!ir_points_to(global->type, SpvStorageClassFunction)) consider_object(plan, arena, global);
        }
    }
    for (uint32_t i = 0; i < plan->objects.count; i++)
        privates += ir_points_to(plan->objects.items[i]->type, SpvStorageClassFunction);
    return privates;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

/* Callers come first. Gives the count of slots, or UINT32_MAX if there are too many private objects. */
static uint32_t assign_slots(ir_checker *self, uint32_t spaces) {
    const ir_functions *functions = &self->module->functions;
    for (uint32_t f = 0; f < functions->count; f++) {
        function_plan *plan = functions->items[f]->scratch;
        *plan = (function_plan){plan->looks_up, .lists = functions->items[f]->is_kernel ? plan->looks_up & spaces : 0};
    }
    uint32_t count = 0;
    for (uint32_t f = functions->count; f-- > 0;) {
        const function_plan *plan = functions->items[f]->scratch;
        if (!plan->lists) continue;
        uint32_t privates = choose_objects(self, functions->items[f]), end = plan->slot + plan->objects.count;
        if (privates > MOST_LISTED_PRIVATES) return UINT32_MAX;
        count = larger(count, end);
        IR_FOR_INSTRUCTIONS (call, functions->items[f]) {
            if (call->op != SpvOpFunctionCall) continue;
            function_plan *callee = call->callee->scratch;
            callee->lists |= plan->lists;
            callee->slot = larger(callee->slot, end);
            callee->callers_privates = larger(callee->callers_privates, privates);
        }
    }
    return count;
}

/* ---- The bounds of objects ---- */

/* Compilers write "kernel.tile" or "_ZZ6kernelE4tile" for a global, and "tile.addr" for anything else. */
static uint32_t add_name(ir_checker *self, const ir_value *object) {
    const char *name = object->name ? object->name : "";
    if (!(object->flags & IR_GLOBAL)) return ir_add_report_text(self, name, strcspn(name, "."));
    if (*name != '.' && strrchr(name, '.')) name = strrchr(name, '.') + 1;
    for (const char *at = name; strncmp(name, "_Z", 2) == 0 && *at; at++) {
        char *rest;
        size_t length = strtoull(at, &rest, 10);
        if (length && length == strlen(rest)) return ir_add_report_text(self, rest, length);
    }
    return ir_add_report_text(self, name, strlen(name));
}

static ir_value *origin_of(ir_checker *self, const ir_value *object, spirv_origin_kind kind, uint32_t index) {
    return ir_number(self->module, spirv_origin(kind, index, add_name(self, object)));
}

/* A driver may align local and private memory better than it is declared, and sources count on that. So an
 * access at an aligned offset in it passes. */
static uint64_t alignment_of(const ir_value *object) {
    SpvStorageClass storage = object->type->storage;
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassWorkgroup) return ANY_ALIGNMENT;
    return larger(object->alignment, object->type->element->alignment);
}

static ir_bounds bounds_of_variable(ir_checker *self, const ir_value *variable) {
    spirv_origin_kind kind = SPIRV_ORIGIN_VARIABLE;
    if (ir_points_to(variable->type, SpvStorageClassFunction)) kind = SPIRV_ORIGIN_PRIVATE;
    if (ir_points_to(variable->type, SpvStorageClassWorkgroup)) kind = SPIRV_ORIGIN_LOCAL;
    return (ir_bounds){{ir_number(self->module, 0), ir_number(self->module, variable->type->element->size),
                        origin_of(self, variable, kind, 0)},
                       alignment_of(variable)};
}

static ir_bounds bounds_of_argument(ir_checker *self, ir_builder *builder, uint32_t index) {
    ir_function *kernel = builder->block->function;
    ir_value *argument = kernel->parameters.items[index];
    ir_bounds bounds = bounds_of_variable(self, argument);
    bounds.parts[IR_ORIGIN] = origin_of(self, argument, SPIRV_ORIGIN_ARGUMENT, index);
    if (is_object(argument)) return bounds;
    bounds.parts[IR_SIZE] = ir_add_hidden_parameter(kernel, (spirv_parameter){SPIRV_PARAMETER_EXTENT, index});
    if (ir_points_to(argument->type, SpvStorageClassWorkgroup)) return bounds;
    bounds.parts[IR_OFFSET] = ir_add_hidden_parameter(kernel, (spirv_parameter){SPIRV_PARAMETER_LEAD, index});
    return bounds;
}

ir_bounds ir_bounds_of(ir_checker *self, ir_value *pointer) {
    if (pointer->op == SpvOpVariable) return bounds_of_variable(self, pointer);
    if (pointer->mark == self->mark) return *(const ir_bounds *)pointer->scratch;
    ir_value *zero = ir_number(self->module, 0);
    return (ir_bounds){{zero, zero, ir_number(self->module, SPIRV_ORIGIN_NULL)}, ANY_ALIGNMENT};
}

/* ---- The second walk ---- */

static void add_offset(ir_builder *builder, ir_bounds *bounds, ir_value *bytes, uint64_t divisor) {
    ir_value **offset = &bounds->parts[IR_OFFSET];
    if ((*offset)->op == SpvOpConstant && bytes->op == SpvOpConstant)
        *offset = ir_number(builder->module, (*offset)->literal + bytes->literal);
    else if (!ir_is_zero(bytes))
        *offset = ir_is_zero(*offset) ? bytes : ir_build_binary(builder, SpvOpIAdd, *offset, bytes);
    uint64_t bits = bounds->alignment | divisor;
    bounds->alignment = bits & (~bits + 1);
}

void ir_advance_bounds(ir_builder *builder, ir_bounds *bounds, ir_value *index, uint64_t stride) {
    index = ir_build_resize(builder, ir_int_type(builder->module, 64), index, true);
    if (index->op == SpvOpConstant)
        add_offset(builder, bounds, ir_number(builder->module, index->literal * stride), index->literal * stride);
    else
        add_offset(builder, bounds, ir_build_with_constant(builder, SpvOpIMul, index, stride), stride);
}

static void follow_chain(ir_builder *builder, ir_bounds *bounds, const ir_value *chain) {
    const ir_type *type = chain->operands[0]->type->element;
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        ir_value *index = chain->operands[i];
        bool steps_over_wholes = i == 1 && ir_op_is_pointer_chain(chain->op);
        if (!steps_over_wholes && type->kind == IR_STRUCT)
            ir_advance_bounds(builder, bounds, ir_number(builder->module, 1), type->offsets[index->literal]);
        else
            ir_advance_bounds(builder, bounds, index, steps_over_wholes ? type->size : type->element->size);
        if (!steps_over_wholes) type = ir_part_type(type, index->literal);
    }
}

static ir_bounds derive(ir_checker *self, ir_builder *builder, const ir_value *pointer, ir_value *source) {
    ir_bounds bounds = ir_bounds_of(self, source);
    if (ir_op_is_access_chain(pointer->op)) follow_chain(builder, &bounds, pointer);
    if (pointer->op == SpvOpConvertUToPtr)
        ir_advance_bounds(builder, &bounds,
                          ir_build_binary(builder, SpvOpISub, pointer->operands[0], address_behind(pointer)), 1);
    return bounds;
}

/* The phis get their operands once all bounds are built. */
static ir_bounds build_bounds(ir_checker *self, ir_value *pointer) {
    ir_builder builder = ir_before(pointer->next);
    ir_value *source = source_of(pointer);
    if (source) return derive(self, &builder, pointer, source);
    if (!chooses(pointer) && pointer->op != SpvOpFunctionCall) ir_build_look_up(self, &builder, pointer);

    ir_bounds bounds = {.alignment = 1};
    for (uint32_t i = 0; i < IR_BOUNDS_PARTS; i++) {
        bounds.parts[i] =
            chooses(pointer) ? ir_build_copy(&builder, pointer) : ir_build_load(&builder, self->returned[i]);
        bounds.parts[i]->type = ir_int_type(self->module, 64);
    }
    return bounds;
}

static void complete_choice(ir_checker *self, const ir_value *choice) {
    const ir_bounds *chosen = choice->scratch;
    for (uint32_t operand = choice->op == SpvOpSelect; operand < choice->operand_count; operand++) {
        ir_bounds given = ir_bounds_of(self, choice->operands[operand]);
        for (uint32_t i = 0; i < IR_BOUNDS_PARTS; i++) chosen->parts[i]->operands[operand] = given.parts[i];
    }
}

static void hand_over(ir_checker *self, ir_value *instruction) {
    if (instruction->op == SpvOpReturnValue && is_pointer(instruction->operands[0])) {
        ir_builder builder = ir_before(instruction);
        ir_bounds bounds = ir_bounds_of(self, instruction->operands[0]);
        for (uint32_t i = 0; i < IR_BOUNDS_PARTS; i++) ir_build_store(&builder, self->returned[i], bounds.parts[i]);
    }
    for (uint32_t i = 0, count = instruction->operand_count; instruction->op == SpvOpFunctionCall && i < count; i++) {
        if (!passes_bounds(self, instruction->callee->parameters.items[i])) continue;
        ir_bounds bounds = ir_bounds_of(self, instruction->operands[i]);
        ir_add_operands(self->module, instruction, IR_BOUNDS_PARTS, bounds.parts);
    }
}

static void bind_parameters(ir_checker *self, ir_builder *builder) {
    ir_function *function = builder->block->function;
    for (uint32_t p = 0, count = function->parameters.count; p < count; p++) {
        const ir_value *parameter = function->parameters.items[p];
        if (parameter->mark != self->mark) continue;
        ir_bounds *bounds = parameter->scratch;
        if (function->is_kernel) {
            *bounds = bounds_of_argument(self, builder, p);
        } else if (is_object(parameter)) {
            *bounds = bounds_of_variable(self, parameter);
        } else {
            bounds->alignment = 1;
            for (uint32_t i = 0; i < IR_BOUNDS_PARTS; i++)
                bounds->parts[i] = ir_add_parameter(function, ir_int_type(self->module, 64));
        }
    }
}

static void track_in(ir_checker *self, ir_function *function) {
    const function_plan *plan = function->scratch;
    ir_value *first = ir_first_instruction(function);
    ir_builder entry = ir_before(first);
    ir_values unused = {0}, choices = {0};
    for (uint32_t i = 0; i < plan->objects.count; i++) want(self, &unused, plan->objects.items[i]);
    bind_parameters(self, &entry);
    for (uint32_t i = 0; i < plan->objects.count; i++)
        ir_build_listing(self, &entry, plan->slot + i, plan->objects.items[i],
                         ir_bounds_of(self, plan->objects.items[i]));

    for (ir_value *instruction = first, *next; instruction; instruction = next) {
        next = ir_next_instruction(instruction);
        hand_over(self, instruction);
        if (instruction->mark != self->mark) continue;
        *(ir_bounds *)instruction->scratch = build_bounds(self, instruction);
        if (chooses(instruction)) IR_PUSH(&self->module->arena, choices, instruction);
    }
    for (uint32_t i = 0; i < choices.count; i++) complete_choice(self, choices.items[i]);
}

void ir_track_pointers(ir_checker *self) {
    ir_module *module = self->module;
    uint32_t count = module->functions.count, looks_up = 0;
    self->mark = ir_new_mark(module);
    for (uint32_t i = 0; i < IR_BOUNDS_PARTS; i++)
        self->returned[i] = ir_add_global(module, SpvStorageClassFunction, ir_int_type(module, 64));
    for (uint32_t f = 0; f < count; f++) {
        find_wanted(self, module->functions.items[f]);
        looks_up |= ((const function_plan *)module->functions.items[f]->scratch)->looks_up;
    }
    uint32_t slots = assign_slots(self, UINT32_MAX);
    if (slots == UINT32_MAX) slots = assign_slots(self, ~(1U << SpvStorageClassFunction));
    if (looks_up) ir_add_look_up(self, slots);
    for (uint32_t f = 0; f < count; f++) track_in(self, module->functions.items[f]);
}
