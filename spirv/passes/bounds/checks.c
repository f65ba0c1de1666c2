/* Puts each access behind a test of its bounds and its alignment. One that fails is left out, and gives zero. */
#include "spirv/passes/bounds/bounds.h"

typedef struct {
    ir_access access;
    ir_bounds bounds;
    ir_value *length;
    ir_value *passes;
} test;

typedef struct {
    ir_value *instruction;
    const ir_line *line;
    test tests[IR_MOST_ACCESSES];
    uint32_t test_count;
} guarded;

/* ---- Tests. Each gives NULL where it is sure to pass ---- */

static ir_value *test_range(ir_builder *builder, ir_bounds bounds, ir_value *length) {
    ir_value *offset = bounds.parts[IR_OFFSET], *size = bounds.parts[IR_SIZE];
    if (ir_is_zero(length)) return NULL;
    ir_value *limit; /* the first offset that is too far */
    if (size->op == SpvOpConstant && length->op == SpvOpConstant) {
        limit = ir_number(builder->module, size->literal < length->literal ? 0 : size->literal - length->literal + 1);
        if (offset->op == SpvOpConstant && offset->literal < limit->literal) return NULL;
    } else {
        ir_value *last = ir_build_with_constant(builder, SpvOpISub, length, 1);
        limit = ir_build_binary(builder, SpvOpISub, size, ir_build_binary(builder, IR_STD(UMin), size, last));
    }
    return ir_build_compare(builder, SpvOpULessThan, offset, limit);
}

static ir_value *is_multiple(ir_builder *builder, ir_value *number, uint32_t power_of_two) {
    ir_value *excess = ir_build_with_constant(builder, SpvOpBitwiseAnd, number, power_of_two - 1);
    return ir_build_compare(builder, SpvOpIEqual, excess, ir_null(builder->module, excess->type));
}

/* Where a variable lies is up to the driver, so an aligned offset in it will do as well as an aligned address. */
static ir_value *test_alignment(ir_builder *builder, const ir_access *access, ir_bounds bounds) {
    if (bounds.alignment >= access->alignment) return NULL;
    ir_value *address = IR_BUILD(builder, SpvOpConvertPtrToU, ir_size_type(builder->module), access->pointer);
    ir_value *is_aligned = is_multiple(builder, address, access->alignment);
    SpvStorageClass storage = access->pointer->type->storage;
    if (storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassUniformConstant) return is_aligned;
    return ir_build_binary(builder, SpvOpLogicalOr, is_multiple(builder, bounds.parts[IR_OFFSET], access->alignment),
                           is_aligned);
}

static test build_test(ir_checker *self, ir_value *instruction, ir_access access) {
    ir_builder builder = ir_before(instruction);
    test made = {access, ir_bounds_of(self, access.pointer), .length = ir_build_length(&builder, instruction, &access)};
    if (access.index) ir_advance_bounds(&builder, &made.bounds, access.index, access.stride);
    ir_value *fits = test_range(&builder, made.bounds, made.length);
    ir_value *is_aligned = ir_is_zero(made.length) ? NULL : test_alignment(&builder, &access, made.bounds);
    made.passes = fits && is_aligned ? ir_build_binary(&builder, SpvOpLogicalAnd, fits, is_aligned)
                  : fits             ? fits
                                     : is_aligned;
    if (made.passes && made.length->op != SpvOpConstant) {
        ir_value *is_empty = ir_build_compare(&builder, SpvOpIEqual, made.length, ir_number(self->module, 0));
        made.passes = ir_build_binary(&builder, SpvOpLogicalOr, made.passes, is_empty);
    }
    return made;
}

/* ---- Guards ---- */

/* An exchange seems to succeed, since a loop may wait for that. */
static ir_value *result_of_failure(ir_module *module, const ir_value *instruction) {
    bool compares = instruction->op == SpvOpAtomicCompareExchange || instruction->op == SpvOpAtomicCompareExchangeWeak;
    return compares ? instruction->operands[5] : ir_null(module, instruction->type);
}

static void guard(ir_checker *self, const guarded *place) {
    ir_value *instruction = place->instruction, *results[IR_MOST_ACCESSES + 1];
    ir_block *from[IR_MOST_ACCESSES + 1], *rest = ir_split_before(instruction->next);
    ir_builder builder = ir_at_end(instruction->block);
    bool has_result = instruction->type->kind != IR_VOID;
    uint32_t count = place->test_count;
    for (uint32_t i = 0; i < count; i++) {
        const test *each = &place->tests[i];
        ir_builder failure = ir_at_end(ir_begin_if(&builder, each->passes));
        ir_build_note(self, &failure, &each->access, each->bounds, each->length, place->line);
        ir_build_branch(&failure, rest);
        from[i] = failure.block;
        results[i] = has_result ? result_of_failure(self->module, instruction) : NULL;
    }
    results[count] = ir_build_copy(&builder, instruction);
    from[count] = builder.block;
    ir_build_branch(&builder, rest);
    builder = ir_before(rest->first);
    if (has_result)
        ir_replace(instruction, ir_build_phi(&builder, count + 1, results, from));
    else
        ir_remove(instruction);
}

/* What a pass has made has no line, and gets that of the code before it. */
static void guard_accesses(ir_checker *self, ir_function *function) {
    IR_LIST(guarded) places = {0};
    const ir_line *line = NULL;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (instruction->line) line = instruction->line;
        guarded place = {instruction, .line = line};
        ir_access accesses[IR_MOST_ACCESSES];
        uint32_t count = instruction->id <= self->last_id ? ir_list_accesses(instruction, accesses) : 0;
        for (uint32_t i = 0; i < count; i++) {
            test made = build_test(self, instruction, accesses[i]);
            if (made.passes) place.tests[place.test_count++] = made;
        }
        if (place.test_count) IR_PUSH(&self->module->arena, places, place);
    }
    /* Backwards, so that splitting a block after each moves an instruction at most once. */
    for (uint32_t i = places.count; i-- > 0;) guard(self, &places.items[i]);
    ir_update_function(function);
    ir_order_blocks(function);
}

/* A call reads what it passes by value. With a copy before it, that is an access like any other. */
static ir_value *copy_values_first(ir_builder *builder, ir_value *call, void *context) {
    (void)context;
    for (uint32_t i = 0; call->op == SpvOpFunctionCall && i < call->operand_count; i++) {
        const ir_value *parameter = call->callee->parameters.items[i];
        ir_value *given = call->operands[i];
        if (!(parameter->flags & IR_BY_VALUE) || given->op == SpvOpVariable || (given->flags & IR_BY_VALUE)) continue;
        call->operands[i] = ir_add_variable(builder->block->function, parameter->type->element);
        call->operands[i]->alignment = parameter->alignment;
        IR_BUILD(builder, SpvOpCopyMemory, NULL, call->operands[i], given)->alignment = 1;
    }
    return NULL;
}

void ir_check_bounds(ir_module *module) {
    ir_checker self = {.module = module};
    ir_rewrite(module, copy_values_first, NULL);
    ir_clean_up(module);
    uint32_t count = module->functions.count; /* those that the checks add come after them */
    self.last_id = module->last_id;
    ir_begin_reports(&self);
    for (uint32_t f = 0; f < count; f++) ir_end_stray_searches(&self, module->functions.items[f]);
    ir_track_pointers(&self);
    for (uint32_t f = 0; f < count; f++) guard_accesses(&self, module->functions.items[f]);
    ir_finish_reports(&self);
    ir_order_functions(module);
    ir_pass_down_hidden_values(module);
    ir_localize_private_globals(module);
}
