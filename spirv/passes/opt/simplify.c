/* Local clean-ups and the removal of dead code. Real optimisation is left to the driver. */
#include "spirv/passes/opt/opt.h"

enum { MOST_STEPS = 32 };

static ir_value *simplify_bitcast(ir_value *cast) {
    ir_value *source = cast->operands[0];
    if (source->op == SpvOpBitcast && source->type->kind == IR_POINTER && cast->type->kind == IR_POINTER &&
        source->operands[0]->type->kind == IR_POINTER)
        source = cast->operands[0] = source->operands[0];
    return source->type == cast->type ? source : NULL;
}

static ir_value *simplify_extract(ir_module *module, const ir_value *extract) {
    ir_value *whole = extract->operands[0];
    if (extract->index_count != 1) return NULL;
    if (ir_is_constant(whole)) return ir_constant_part(module, whole, extract->indices[0]);
    bool has_one_operand_each = whole->op == SpvOpCompositeConstruct && whole->operand_count == whole->type->length;
    return has_one_operand_each ? whole->operands[extract->indices[0]] : NULL;
}

/* The pointer of which a value is the whole address. */
static ir_value *pointer_behind(const ir_module *module, const ir_value *integer) {
    bool is_address = integer->op == SpvOpConvertPtrToU && integer->type->bits >= module->address_bits;
    return is_address ? integer->operands[0] : NULL;
}

/* clang makes a pointer generic by way of its address, which would hide its space. */
static ir_value *simplify_round_trip(ir_builder *builder, const ir_value *conversion) {
    ir_value *pointer = pointer_behind(builder->module, conversion->operands[0]);
    if (!pointer) return NULL;
    SpvStorageClass from = pointer->type->storage, to = conversion->type->storage;
    if (from != to && (from != SpvStorageClassCrossWorkgroup || to != SpvStorageClassGeneric)) return NULL;
    pointer = ir_build_pointer_to(builder, conversion->type->element, pointer);
    return from == to ? pointer : IR_BUILD(builder, SpvOpPtrCastToGeneric, conversion->type, pointer);
}

/* Before SPIR-V 1.4, pointers are compared as integers; but a null pointer's integer depends on its space. */
static void recover_pointer_comparison(ir_module *module, ir_value *comparison) {
    ir_value *left = pointer_behind(module, comparison->operands[0]);
    ir_value *right = pointer_behind(module, comparison->operands[1]);
    if (left && !right && ir_is_zero(comparison->operands[1])) right = ir_null(module, left->type);
    if (!left || !right || left->type != right->type) return;
    comparison->op = comparison->op == SpvOpIEqual ? SpvOpPtrEqual : SpvOpPtrNotEqual;
    comparison->operands[0] = left;
    comparison->operands[1] = right;
}

static bool leads_into_packed_struct(const ir_value *pointer) {
    for (int step = 0; step < MOST_STEPS && ir_op_is_access_chain(pointer->op); step++) {
        const ir_type *type = pointer->operands[0]->type->element;
        for (uint32_t i = ir_op_is_pointer_chain(pointer->op) ? 2 : 1; i < pointer->operand_count; i++) {
            if (type->is_packed) return true;
            type = ir_part_type(type, pointer->operands[i]->literal);
        }
        pointer = pointer->operands[0];
    }
    return false;
}

/* A producer may leave out of an access that its memory is packed or volatile, so this adds it. */
static void complete_access(ir_value *access, uint32_t pointer_count) {
    for (uint32_t i = 0; i < pointer_count; i++) {
        if (!access->alignment && leads_into_packed_struct(access->operands[i])) access->alignment = 1;
        if (access->operands[i]->op == SpvOpVariable) access->flags |= access->operands[i]->flags & IR_VOLATILE;
    }
}

static bool is_three_seen_as_four(const ir_type *held, const ir_type *wanted) {
    return ir_components(held) == 3 && ir_components(wanted) == 4 && held->element == wanted->element;
}

/* Between pointers, or between vectors of three and four. */
static ir_value *convert_held(ir_builder *builder, const ir_type *type, ir_value *value) {
    if (type->kind == IR_POINTER) return ir_build_bitcast(builder, type, value);
    ir_value *shuffle = IR_BUILD(builder, SpvOpVectorShuffle, type, value, value);
    shuffle->indices = ir_duplicate(&builder->module->arena, (uint64_t[]){0, 1, 2, 2}, 4, sizeof(uint64_t));
    shuffle->index_count = ir_components(type);
    return shuffle;
}

/* Unoptimised code reaches a variable as another type: a pointer as another pointer, and a vector of three as one of
 * four. Converting the value, not the address, leaves the variable plain. */
static ir_value *access_variable_directly(ir_builder *builder, ir_value *access) {
    const ir_value *cast = access->operands[0];
    if (cast->op != SpvOpBitcast || cast->operands[0]->op != SpvOpVariable) return NULL;
    const ir_type *held = cast->operands[0]->type->element, *wanted = cast->type->element;
    bool is_other_pointer = held->kind == IR_POINTER && ir_points_to(wanted, held->storage);
    bool is_private = ir_points_to(cast->type, SpvStorageClassFunction);
    if (!is_other_pointer && !(is_private && is_three_seen_as_four(held, wanted))) return NULL;
    access->operands[0] = cast->operands[0];
    if (access->op == SpvOpStore) {
        access->operands[1] = convert_held(builder, held, access->operands[1]);
        return NULL;
    }
    ir_value *load = ir_build_copy(builder, access);
    load->type = held;
    return convert_held(builder, wanted, load);
}

/* Producers widen printf's floats as C does, which a device without doubles could not run. */
static void narrow_printf_arguments(ir_value *print) {
    for (uint32_t i = 1; i < print->operand_count; i++) {
        const ir_value *argument = print->operands[i];
        if (argument->op == SpvOpFConvert && argument->type->bits == 64 && argument->operands[0]->type->bits == 32)
            print->operands[i] = argument->operands[0];
    }
}

static ir_value *simplify(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    switch (instruction->op) {
    case SpvOpCopyObject: return instruction->operands[0];
    case SpvOpBitcast: return simplify_bitcast(instruction);
    case SpvOpCompositeExtract: return simplify_extract(builder->module, instruction);
    case SpvOpConvertUToPtr: return simplify_round_trip(builder, instruction);
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert: return instruction->operands[0]->type == instruction->type ? instruction->operands[0] : NULL;
    case SpvOpImage:
        return instruction->operands[0]->op == SpvOpSampledImage ? instruction->operands[0]->operands[0] : NULL;
    case SpvOpIEqual:
    case SpvOpINotEqual: recover_pointer_comparison(builder->module, instruction); return NULL;
    case SpvOpLoad:
    case SpvOpStore: complete_access(instruction, 1); return access_variable_directly(builder, instruction);
    case SpvOpCopyMemory: complete_access(instruction, 2); return NULL;
    case IR_STD(Printf): narrow_printf_arguments(instruction); return NULL;
    default: return NULL;
    }
}

typedef struct {
    ir_arena *arena;
    uint32_t live, passed; /* marks */
    ir_values pending;     /* live, but their operands are not marked yet */
} liveness;

/* The walk goes backwards, so only a phi can need an instruction that has already been passed over as dead. */
static void keep_operands(liveness *self, const ir_value *user) {
    for (; user; user = self->pending.count ? self->pending.items[--self->pending.count] : NULL) {
        for (uint32_t i = 0; i < user->operand_count; i++) {
            ir_value *operand = user->operands[i];
            if (operand->mark == self->passed) IR_PUSH(self->arena, self->pending, operand);
            operand->mark = self->live;
        }
    }
}

static void remove_dead_code(ir_function *function) {
    ir_module *module = function->module;
    liveness self = {.arena = &module->arena, .live = ir_new_mark(module)};
    self.passed = ir_new_mark(module);
    ir_values passed = {0};
    for (uint32_t b = function->blocks.count; b-- > 0;) {
        for (ir_value *at = function->blocks.items[b]->last; at; at = at->previous) {
            bool is_live =
                at->mark == self.live || ir_op_has(at->op, IR_OP_WRITES | IR_OP_EFFECT) || (at->flags & IR_VOLATILE);
            at->mark = is_live ? self.live : self.passed;
            if (is_live)
                keep_operands(&self, at);
            else
                IR_PUSH(self.arena, passed, at);
        }
    }
    for (uint32_t i = 0; i < passed.count; i++) {
        if (passed.items[i]->mark != self.live) ir_remove(passed.items[i]);
    }

    uint32_t count = 0;
    for (uint32_t i = 0; i < function->variables.count; i++) {
        if (function->variables.items[i]->mark == self.live)
            function->variables.items[count++] = function->variables.items[i];
    }
    function->variables.count = count;
}

void ir_simplify(ir_function *function) {
    ir_rewrite_function(function, simplify, NULL);
    remove_dead_code(function);
}

void ir_clean_up(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (!module->functions.items[i]->blocks.count) continue;
        ir_check_function(module->functions.items[i]);
        ir_simplify(module->functions.items[i]);
    }
    ir_order_functions(module);
}
