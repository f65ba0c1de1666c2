/* Holds the generic pointers whose space is known only at run time as 64-bit integers, with the space in the top three
 * bits. A global pointer has no tag and keeps all its bits, so one that the host stored in memory is valid as it is. */
#include "spirv/passes/generic/generic.h"

enum { PRIVATE_TAG = 1, LOCAL_TAG = 2, CONSTANT_TAG = 3 /* only for checks of bounds */ };

static const ir_type *as_integer_type(ir_module *module, const ir_type *type) {
    return ir_is_generic(type) ? ir_size_type(module) : type;
}

uint64_t ir_tag_for(SpvStorageClass storage) {
    if (storage == SpvStorageClassUniformConstant) return CONSTANT_TAG;
    return storage == SpvStorageClassFunction ? PRIVATE_TAG : storage == SpvStorageClassWorkgroup ? LOCAL_TAG : 0;
}

/* The casts between the two types go away when the types become one. */
static ir_value *bits_of(ir_builder *builder, ir_value *pointer) {
    return ir_build_bitcast(builder, ir_size_type(builder->module), pointer);
}

static ir_value *untagged(ir_builder *builder, ir_value *bits) {
    return ir_build_with_constant(builder, SpvOpBitwiseAnd, bits, ir_mask(IR_TAG_SHIFT));
}

ir_value *ir_build_tag_test(ir_builder *builder, ir_value *pointer, SpvStorageClass storage) {
    if (!ir_tag_for(storage)) {
        ir_value *is_private = ir_build_tag_test(builder, pointer, SpvStorageClassFunction);
        ir_value *is_local = ir_build_tag_test(builder, pointer, SpvStorageClassWorkgroup);
        return ir_build_binary(builder, SpvOpLogicalEqual, is_private, is_local);
    }
    ir_value *tag = ir_build_with_constant(builder, SpvOpShiftRightLogical, bits_of(builder, pointer), IR_TAG_SHIFT);
    return ir_build_compare(builder, SpvOpIEqual, tag, ir_constant(builder->module, tag->type, ir_tag_for(storage)));
}

static ir_value *to_space(ir_builder *builder, ir_value *pointer, SpvStorageClass storage) {
    ir_value *bits = bits_of(builder, pointer);
    return IR_BUILD(builder, SpvOpConvertUToPtr, ir_pointer_type(builder->module, storage, pointer->type->element),
                    ir_tag_for(storage) ? untagged(builder, bits) : bits);
}

/* It follows few steps, since a "yes" costs little. */
static bool may_be_null(const ir_value *pointer) {
    for (int step = 0; step < 8 && (ir_op_is_access_chain(pointer->op) || pointer->op == SpvOpBitcast); step++)
        pointer = pointer->operands[0];
    return pointer->op != SpvOpVariable;
}

static ir_value *add_chain(ir_builder *builder, const ir_value *chain) {
    ir_value *bits = bits_of(builder, chain->operands[0]);
    const ir_type *type = chain->operands[0]->type->element;
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        ir_value *index = chain->operands[i];
        bool steps_over_wholes = i == 1 && ir_op_is_pointer_chain(chain->op);
        if (!steps_over_wholes && type->kind == IR_STRUCT) {
            bits = ir_build_with_constant(builder, SpvOpIAdd, bits, type->offsets[index->literal]);
            type = type->members[index->literal];
            continue;
        }
        if (!steps_over_wholes) type = type->element;
        index = ir_build_resize(builder, bits->type, index, true);
        bits = ir_build_binary(builder, SpvOpIAdd, bits, ir_build_with_constant(builder, SpvOpIMul, index, type->size));
    }
    return ir_build_bitcast(builder, chain->type, bits);
}

static void access_in(ir_block *block, const ir_value *access, uint32_t index, SpvStorageClass storage) {
    ir_builder builder = ir_at_end(block);
    ir_value *pointer = to_space(&builder, access->operands[index], storage), *copy = ir_build_copy(&builder, access);
    copy->operands[index] = pointer;
    ir_build_return(&builder, copy);
}

/* Scopes, orders, sizes and formats may have to be constants. What a store writes need not be. */
static bool stays_constant(const ir_value *access, uint32_t index) {
    return ir_is_constant(access->operands[index]) && !(access->op == SpvOpStore && index == 1);
}

static ir_function *make_dispatcher(ir_module *module, const ir_value *access, uint32_t index) {
    ir_function *function = ir_new_function(module, access->type);
    ir_value *inner = ir_copy_value(module, access);
    for (uint32_t i = 0; i < access->operand_count; i++) {
        if (!stays_constant(access, i)) inner->operands[i] = ir_add_parameter(function, access->operands[i]->type);
    }

    static const SpvStorageClass tagged[] = {SpvStorageClassWorkgroup, SpvStorageClassFunction};
    ir_block *block = ir_add_block(function);
    for (size_t i = 0; i < IR_LENGTH(tagged); i++) {
        ir_builder test = ir_at_end(block);
        ir_block *taken = ir_add_block(function);
        block = ir_add_block(function);
        ir_build_branch_if(&test, ir_build_tag_test(&test, inner->operands[index], tagged[i]), taken, block);
        access_in(taken, inner, index, tagged[i]);
    }
    access_in(block, inner, index, SpvStorageClassCrossWorkgroup);
    ir_order_blocks(function);
    return function;
}

/* Moves an access to a function with a branch for each space, so that no block has to be split. Accesses that are
 * alike share one. */
static ir_value *dispatch(ir_builder *builder, const ir_value *access, uint32_t index, ir_table *dispatchers) {
    ir_arena *arena = &builder->module->arena;
    uint64_t fields[] = {access->op, access->type->id, access->flags, access->alignment, access->literal};
    ir_buffer key = {0};
    ir_append(arena, &key, fields, sizeof fields);
    ir_values arguments = {0};
    for (uint32_t i = 0; i < access->operand_count; i++) {
        ir_value *operand = access->operands[i];
        uint32_t identity[] = {operand->type->id, stays_constant(access, i) ? operand->id : 0};
        ir_append(arena, &key, identity, sizeof identity);
        if (!stays_constant(access, i)) IR_PUSH(arena, arguments, operand);
    }
    void **dispatcher = ir_table_slot(arena, dispatchers, key.data, key.size);
    if (!*dispatcher) *dispatcher = make_dispatcher(builder->module, access, index);
    return ir_build_call(builder, *dispatcher, arguments.items);
}

static ir_value *rewrite_access(ir_builder *builder, ir_value *access, ir_table *dispatchers) {
    uint32_t addresses = access->op == SpvOpStore || access->op == IR_STD(Printf) ? 1 : access->operand_count;
    for (uint32_t i = 0; i < addresses; i++) {
        if (!ir_is_generic(access->operands[i]->type)) continue;
        if (access->op != SpvOpGroupWaitEvents) return dispatch(builder, access, i, dispatchers);
        access->operands[i] = to_space(builder, access->operands[i], SpvStorageClassFunction);
    }
    return NULL;
}

static ir_value *rewrite_use(ir_builder *builder, const ir_value *use, ir_value *pointer) {
    ir_module *module = builder->module;
    switch (use->op) {
    case SpvOpGenericCastToPtr: return to_space(builder, pointer, use->type->storage);
    case SpvOpGenericCastToPtrExplicit: {
        ir_value *is_right = ir_build_tag_test(builder, pointer, use->type->storage);
        return ir_build_select(builder, is_right, to_space(builder, pointer, use->type->storage),
                               ir_null(module, use->type));
    }
    case SpvOpGenericPtrMemSemantics:
        return ir_build_select(builder, ir_build_tag_test(builder, pointer, SpvStorageClassWorkgroup),
                               ir_constant(module, use->type, SpvMemorySemanticsWorkgroupMemoryMask),
                               ir_constant(module, use->type, SpvMemorySemanticsCrossWorkgroupMemoryMask));
    case SpvOpConvertPtrToU: return ir_build_resize(builder, use->type, bits_of(builder, pointer), false);
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual: {
        ir_value *left = bits_of(builder, pointer), *right = bits_of(builder, use->operands[1]);
        return ir_build_compare(builder, use->op == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual, left, right);
    }
    default: return ir_op_is_access_chain(use->op) ? add_chain(builder, use) : NULL;
    }
}

static ir_value *rewrite(ir_builder *builder, ir_value *instruction, void *dispatchers) {
    if (ir_op_has(instruction->op, IR_OP_READS | IR_OP_WRITES))
        return rewrite_access(builder, instruction, dispatchers);
    if (!instruction->operand_count) return NULL;
    ir_value *first = instruction->operands[0];
    if (ir_is_generic(first->type)) return rewrite_use(builder, instruction, first);

    const ir_type *size = ir_size_type(builder->module);
    if (instruction->op == SpvOpConvertUToPtr && ir_is_generic(instruction->type))
        return ir_build_bitcast(builder, instruction->type, ir_build_resize(builder, size, first, false));
    if (instruction->op != SpvOpPtrCastToGeneric) return NULL;
    ir_value *bits = IR_BUILD(builder, SpvOpConvertPtrToU, size, first);
    bits = ir_build_with_constant(builder, SpvOpBitwiseOr, bits, ir_tag_for(first->type->storage) << IR_TAG_SHIFT);
    if (ir_tag_for(first->type->storage) && may_be_null(first)) {
        ir_value *is_null = ir_build_compare(builder, SpvOpPtrEqual, first, ir_null(builder->module, first->type));
        bits = ir_build_select(builder, is_null, ir_null(builder->module, size), bits);
    }
    return ir_build_bitcast(builder, instruction->type, bits);
}

static void drop_pointer_attributes(ir_function *function) {
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        ir_value *parameter = function->parameters.items[i];
        if (ir_is_generic(parameter->type)) parameter->flags = parameter->alignment = 0;
    }
}

void ir_tag_generic_pointers(ir_module *module) {
    ir_table dispatchers = {0};                              /* by all that their access depends on */
    for (uint32_t i = 0; i < module->functions.count; i++) { /* the new functions too: a copy has two pointers */
        ir_function *function = module->functions.items[i];
        if (module->address_bits != 64 && (function->uses & IR_USES_GENERIC))
            ir_refuse(function,
                      "has generic pointers that can be resolved only at run time, which needs 64-bit addresses");
        drop_pointer_attributes(function);
        ir_rewrite_function(function, rewrite, &dispatchers);
    }
    ir_retype(module, as_integer_type);
    ir_clean_up(module);
}
