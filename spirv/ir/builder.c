/* Builds instructions. Nothing here checks types: ir_check_function() does. */
#include "spirv/ir/builder.h"

ir_builder ir_at_end(ir_block *block) {
    return (ir_builder){block->function->module, block, NULL};
}

ir_builder ir_before(ir_value *instruction) {
    return (ir_builder){instruction->block->function->module, instruction->block, instruction};
}

ir_value *ir_build(ir_builder *builder, ir_op op, const ir_type *type, uint32_t count, ir_value *const *operands) {
    if (!type) type = ir_plain_type(builder->module, IR_VOID);
    ir_value *instruction = ir_new_value(builder->module, op, type, count, operands);
    if (builder->before) instruction->line = builder->before->line;
    ir_insert(instruction, builder->block, builder->before);
    return instruction;
}

ir_value *ir_build_copy(ir_builder *builder, const ir_value *instruction) {
    ir_value *copy = ir_copy_value(builder->module, instruction);
    ir_insert(copy, builder->block, builder->before);
    return copy;
}

ir_value *ir_build_binary(ir_builder *builder, ir_op op, ir_value *left, ir_value *right) {
    return IR_BUILD(builder, op, left->type, left, right);
}

ir_value *ir_build_with_constant(ir_builder *builder, ir_op op, ir_value *left, uint64_t right) {
    return ir_build_binary(builder, op, left, ir_constant(builder->module, left->type, right));
}

ir_value *ir_build_compare(ir_builder *builder, ir_op op, ir_value *left, ir_value *right) {
    const ir_type *type = ir_shaped_like(builder->module, ir_plain_type(builder->module, IR_BOOL), left->type);
    return IR_BUILD(builder, op, type, left, right);
}

ir_value *ir_build_select(ir_builder *builder, ir_value *condition, ir_value *if_true, ir_value *if_false) {
    return IR_BUILD(builder, SpvOpSelect, if_true->type, condition, if_true, if_false);
}

static ir_value *with_index(ir_builder *builder, ir_value *instruction, uint64_t index) {
    instruction->indices = ir_duplicate(&builder->module->arena, &index, 1, sizeof index);
    instruction->index_count = 1;
    return instruction;
}

ir_value *ir_build_extract(ir_builder *builder, ir_value *composite, uint64_t index) {
    if (ir_is_constant(composite)) return ir_constant_part(builder->module, composite, index);
    const ir_type *type = ir_part_type(composite->type, index);
    return with_index(builder, IR_BUILD(builder, SpvOpCompositeExtract, type, composite), index);
}

ir_value *ir_build_insert(ir_builder *builder, ir_value *composite, uint64_t index, ir_value *part) {
    return with_index(builder, IR_BUILD(builder, SpvOpCompositeInsert, composite->type, part, composite), index);
}

ir_value *ir_build_load(ir_builder *builder, ir_value *pointer) {
    return IR_BUILD(builder, SpvOpLoad, pointer->type->element, pointer);
}

ir_value *ir_build_store(ir_builder *builder, ir_value *pointer, ir_value *value) {
    return IR_BUILD(builder, SpvOpStore, NULL, pointer, value);
}

ir_value *ir_build_call(ir_builder *builder, ir_function *callee, ir_value *const *arguments) {
    ir_value *call = ir_build(builder, SpvOpFunctionCall, callee->result, callee->parameters.count, arguments);
    call->callee = callee;
    return call;
}

ir_value *ir_build_intrinsic(ir_builder *builder, const ir_intrinsic *intrinsic, const ir_type *type, uint32_t count,
                             ir_value *const *operands) {
    ir_value *call =
        ir_build(builder, intrinsic->has_effect ? IR_OP_INTRINSIC_EFFECT : IR_OP_INTRINSIC, type, count, operands);
    call->intrinsic = intrinsic;
    return call;
}

void ir_build_barrier(ir_builder *builder, uint32_t semantics) {
    ir_value *scope = ir_constant_u32(builder->module, SpvScopeWorkgroup);
    IR_BUILD(builder, SpvOpControlBarrier, NULL, scope, scope, ir_constant_u32(builder->module, semantics));
}

ir_value *ir_build_component(ir_builder *builder, ir_value *whole, uint32_t index) {
    return whole->type->kind == IR_VECTOR ? ir_build_extract(builder, whole, index) : whole;
}

ir_value *ir_build_vector(ir_builder *builder, const ir_type *type, ir_value *const *components) {
    if (type->kind != IR_VECTOR) return components[0];
    return ir_build(builder, SpvOpCompositeConstruct, type, ir_components(type), components);
}

ir_value *ir_build_by_inserting(ir_builder *builder, const ir_value *construct, ir_value *whole) {
    for (uint32_t i = 0, filled = 0; i < construct->operand_count; i++) {
        ir_value *part = construct->operands[i];
        bool is_split = construct->type->kind == IR_VECTOR;
        for (uint32_t j = 0; j < (is_split ? ir_components(part->type) : 1); j++)
            whole = ir_build_insert(builder, whole, filled++, is_split ? ir_build_component(builder, part, j) : part);
    }
    return whole;
}

ir_value *ir_build_on_bits(ir_builder *builder, ir_op op, ir_value *number, ir_value *integer) {
    const ir_type *scalar = ir_int_type(builder->module, ir_scalar_of(number->type)->bits);
    const ir_type *bits = ir_shaped_like(builder->module, scalar, number->type);
    integer = ir_build_splat(builder, bits, ir_build_resize(builder, scalar, integer, false));
    ir_value *result = ir_build_binary(builder, op, ir_build_bitcast(builder, bits, number), integer);
    return ir_build_bitcast(builder, number->type, result);
}

ir_value *ir_build_built_in(ir_builder *builder, SpvBuiltIn built_in, ir_value *index) {
    uint32_t bits = ir_describe_built_in(built_in)->is_size ? builder->module->address_bits : 32;
    ir_value *value = ir_build(builder, IR_OP_BUILT_IN, ir_int_type(builder->module, bits), index != NULL, &index);
    value->literal = built_in;
    return value;
}

ir_value *ir_build_bitcast(ir_builder *builder, const ir_type *type, ir_value *value) {
    return value->type == type ? value : IR_BUILD(builder, SpvOpBitcast, type, value);
}

ir_value *ir_build_resize(ir_builder *builder, const ir_type *type, ir_value *integer, bool is_signed) {
    if (integer->type == type) return integer;
    if (integer->op == SpvOpConstant)
        return ir_constant(builder->module, type, is_signed ? (uint64_t)ir_signed_value(integer) : integer->literal);
    return IR_BUILD(builder, is_signed ? SpvOpSConvert : SpvOpUConvert, type, integer);
}

ir_value *ir_build_splat(ir_builder *builder, const ir_type *type, ir_value *scalar) {
    if (scalar->type == type) return scalar;
    ir_value *vector = ir_build(builder, SpvOpCompositeConstruct, type, ir_components(type), NULL);
    for (uint32_t i = 0; i < vector->operand_count; i++) vector->operands[i] = scalar;
    return vector;
}

ir_value *ir_build_pointer_to(ir_builder *builder, const ir_type *pointee, ir_value *pointer) {
    if (pointer->type->element == pointee) return pointer;
    return ir_build_bitcast(builder, ir_pointer_type(builder->module, pointer->type->storage, pointee), pointer);
}

ir_value *ir_build_offset(ir_builder *builder, const ir_type *pointee, ir_value *pointer, ir_value *bytes) {
    if (!ir_is_zero(bytes)) {
        pointer = ir_build_pointer_to(builder, ir_int_type(builder->module, 8), pointer);
        pointer = IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, pointer->type, pointer, bytes);
    }
    return ir_build_pointer_to(builder, pointee, pointer);
}

static ir_value *with_targets(ir_builder *builder, ir_value *instruction, uint32_t count, ir_block *const *targets) {
    instruction->targets = ir_duplicate(&builder->module->arena, targets, count, sizeof *targets);
    instruction->target_count = count;
    return instruction;
}

ir_value *ir_build_branch(ir_builder *builder, ir_block *target) {
    return with_targets(builder, ir_build(builder, SpvOpBranch, NULL, 0, NULL), 1, &target);
}

ir_value *ir_build_branch_if(ir_builder *builder, ir_value *condition, ir_block *if_true, ir_block *if_false) {
    ir_value *branch = IR_BUILD(builder, SpvOpBranchConditional, NULL, condition);
    return with_targets(builder, branch, 2, (ir_block *[]){if_true, if_false});
}

ir_value *ir_build_switch(ir_builder *builder, ir_value *selector, uint32_t count, ir_block *const *targets,
                          uint64_t *cases) {
    ir_value *branch = with_targets(builder, IR_BUILD(builder, SpvOpSwitch, NULL, selector), count, targets);
    branch->indices = cases;
    branch->index_count = count - 1;
    return branch;
}

ir_block *ir_begin_if(ir_builder *builder, ir_value *condition) {
    ir_block *inside = ir_add_block(builder->block->function), *otherwise = ir_add_block(builder->block->function);
    ir_build_branch_if(builder, condition, inside, otherwise);
    *builder = ir_at_end(inside);
    return otherwise;
}

void ir_continue_in(ir_builder *builder, ir_block *block) {
    ir_build_branch(builder, block);
    *builder = ir_at_end(block);
}

ir_value *ir_begin_loop(ir_builder *builder, const ir_type *type) {
    ir_block *before = builder->block;
    ir_value *zero = ir_null(builder->module, type);
    ir_continue_in(builder, ir_add_block(before->function));
    return ir_build_phi(builder, 2, (ir_value *[]){zero, zero}, (ir_block *[]){before, NULL});
}

void ir_end_loop(ir_builder *builder, ir_value *counter, ir_block *next) {
    counter->operands[1] = ir_build_with_constant(builder, SpvOpIAdd, counter, 1);
    counter->targets[1] = builder->block;
    ir_build_branch(builder, counter->block);
    if (next) *builder = ir_at_end(next);
}

void ir_build_store_if(ir_builder *builder, ir_value *condition, ir_value *pointer, ir_value *value) {
    ir_block *after = ir_begin_if(builder, condition);
    ir_build_store(builder, pointer, value);
    ir_continue_in(builder, after);
}

ir_block *ir_open_gap(ir_builder *builder) {
    ir_block *rest = ir_split_before(builder->before);
    builder->before = NULL;
    return rest;
}

void ir_close_gap(ir_builder *builder, ir_block *rest) {
    ir_build_branch(builder, rest);
    *builder = ir_before(rest->first);
}

static ir_for begin_for(ir_builder *builder, ir_value *start, ir_op comparison, ir_value *end) {
    ir_value *value = ir_begin_loop(builder, start->type);
    value->operands[0] = start;
    return (ir_for){value, ir_begin_if(builder, ir_build_compare(builder, comparison, value, end))};
}

ir_for ir_begin_for(ir_builder *builder, ir_value *start, ir_value *end) {
    return begin_for(builder, start, SpvOpINotEqual, end);
}

ir_for ir_begin_while_below(ir_builder *builder, ir_value *start, ir_value *limit) {
    return begin_for(builder, start, SpvOpULessThan, limit);
}

void ir_end_for(ir_builder *builder, ir_for loop, ir_value *next) {
    ir_end_loop(builder, loop.value, loop.after);
    if (next) loop.value->operands[1] = next;
}

ir_value *ir_build_return(ir_builder *builder, ir_value *value) {
    if (value && value->type->kind != IR_VOID) return IR_BUILD(builder, SpvOpReturnValue, NULL, value);
    return ir_build(builder, SpvOpReturn, NULL, 0, NULL);
}

ir_value *ir_build_phi(ir_builder *builder, uint32_t count, ir_value *const *values, ir_block *const *from) {
    return with_targets(builder, ir_build(builder, SpvOpPhi, values[0]->type, count, values), count, from);
}

ir_value *ir_build_string_length(ir_builder *builder, ir_value *text, uint64_t most) {
    ir_module *module = builder->module;
    ir_value *length = ir_begin_loop(builder, ir_size_type(module));
    ir_value *limit = ir_constant(module, length->type, most);
    ir_block *done = ir_begin_if(builder, ir_build_compare(builder, SpvOpINotEqual, length, limit));
    ir_value *byte = ir_build_load(builder, ir_build_offset(builder, ir_int_type(module, 8), text, length));
    ir_block *goes_on = ir_add_block(done->function);
    ir_build_branch_if(builder, ir_build_compare(builder, SpvOpIEqual, byte, ir_null(module, byte->type)), done,
                       goes_on);
    *builder = ir_at_end(goes_on);
    ir_end_loop(builder, length, done);
    return length;
}

void ir_build_kernel_fault(ir_builder *builder, spirv_kernel_fault_kind kind, const char *subject) {
    ir_module *module = builder->module;
    ir_value *text = ir_add_string(module, subject), *empty = ir_add_string(module, "");
    IR_BUILD(builder, IR_OP_KERNEL_FAULT, NULL, text, empty, empty, ir_constant_u32(module, 0))->literal = kind;
}

void ir_rewrite_function(ir_function *function, ir_rewriter *rewriter, void *context) {
    bool has_replaced = false;
    for (ir_value *instruction = ir_first_instruction(function), *next; instruction; instruction = next) {
        next = ir_next_instruction(instruction);
        ir_update_operands(instruction);
        ir_builder builder = ir_before(instruction);
        ir_value *replacement = rewriter(&builder, instruction, context);
        if (replacement && replacement != instruction) ir_replace(instruction, replacement);
        has_replaced |= instruction->replacement != NULL;
    }
    if (has_replaced) ir_update_function(function); /* a phi may come before what it names */
}

void ir_rewrite(ir_module *module, ir_rewriter *rewriter, void *context) {
    for (uint32_t i = 0, count = module->functions.count; i < count; i++)
        ir_rewrite_function(module->functions.items[i], rewriter, context);
}
