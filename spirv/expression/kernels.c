/* Builds the kernels that expression.h describes. Reductions use no atomics, and the order in which they combine values
 * depends on the count and the layout alone, so they give the same bits every time. */
#include "spirv/expression/emitter.h"
#include "spirv/module.h"
#include "spirv/pipeline.h"

/* ---- Control flow ---- */

/* Ends the first case and starts the other. Returns the block where they meet. */
static ir_block *begin_else(emitter *self, ir_block *otherwise) {
    ir_block *after = ir_add_block(otherwise->function);
    ir_build_branch(&self->builder, after);
    self->builder = ir_at_end(otherwise);
    return after;
}

static void end_loop(emitter *self, ir_for loop, uint64_t step) {
    ir_end_for(&self->builder, loop, ir_build_with_constant(&self->builder, SpvOpIAdd, loop.value, step));
}

/* ---- What every kernel has ---- */

static ir_value *built_in(emitter *self, SpvBuiltIn which) {
    ir_value *value = ir_build_built_in(&self->builder, which, ir_constant_u32(self->module, 0));
    return ir_build_resize(&self->builder, ir_int_type(self->module, 64), value, false);
}

static ir_value *add_parameter(emitter *self, expression_type type, bool is_array, const char *name) {
    const ir_type *stored = emit_stored_type(self, type);
    if (is_array) stored = ir_pointer_type(self->module, SpvStorageClassCrossWorkgroup, stored);
    ir_value *parameter = ir_add_parameter(self->builder.block->function, stored);
    parameter->name = name;
    return parameter;
}

static void begin_kernel(emitter *self, const char *name) {
    const expression *parsed = self->parsed;
    ir_function *function = ir_new_function(self->module, ir_plain_type(self->module, IR_VOID));
    ir_kernel *kernel = ir_add_kernel(function, name);
    kernel->forbids_contraction = true;
    self->builder = ir_at_end(ir_add_block(function));
    for (uint32_t i = 0; i < parsed->operand_count; i++) {
        const expression_operand *operand = &parsed->operands[i];
        if (parsed->summary.uses[i].is_used)
            self->operands[i] = add_parameter(self, operand->type, operand->is_array, operand->name);
    }
    self->count = add_parameter(self, TYPE_UINT64, false, NULL);
    if (parsed->summary.has_results) {
        self->span = add_parameter(self, TYPE_UINT64, false, NULL);
        self->partials = add_parameter(self, TYPE_UINT64, true, NULL);
        kernel->group_size[0] = self->layout.group_size;
        kernel->group_size[1] = kernel->group_size[2] = 1;
    }
    emit_uniform_values(self);
}

/* Rounds `end` down to a whole number of vectors. */
static ir_value *round_down_to_vectors(emitter *self, ir_value *end) {
    return ir_build_with_constant(&self->builder, SpvOpBitwiseAnd, end, ~(uint64_t)(self->layout.vector_length - 1));
}

/* ---- Without results ---- */

static void build_map_kernel(emitter *self) {
    ir_builder *builder = &self->builder;
    ir_value *unused[EXPRESSION_MAX_REDUCTIONS][EXPRESSION_MAX_VECTOR_LENGTH];
    uint32_t length = self->layout.vector_length;
    begin_kernel(self, EXPRESSION_KERNEL);
    ir_value *first = built_in(self, SpvBuiltInGlobalInvocationId), *limit = self->count;
    if (length > 1) {
        first = ir_build_with_constant(builder, SpvOpIMul, first, length);
        limit = round_down_to_vectors(self, limit);
    }
    ir_block *after = ir_begin_if(&self->builder, ir_build_compare(builder, SpvOpULessThan, first, limit));
    emit_elements(self, first, length, unused);
    if (length > 1) {
        after = begin_else(self, after);
        ir_for rest = ir_begin_while_below(&self->builder, first, self->count);
        emit_elements(self, rest.value, 1, unused);
        end_loop(self, rest, 1);
    }
    ir_continue_in(&self->builder, after);
    ir_build_return(builder, NULL);
}

/* ---- With results ---- */

/* Where a kernel keeps one reduction's partial results. */
typedef struct {
    const term *reduction;
    partial own;    /* the work-item's variables */
    partial shared; /* arrays in local memory, with a place for each work-item */
} accumulator;

typedef struct {
    uint32_t count;
    accumulator items[EXPRESSION_MAX_REDUCTIONS];
} accumulators;

static ir_value *add_local_array(emitter *self, const ir_type *element) {
    const ir_type *array = ir_array_type(self->module, element, self->layout.group_size);
    return ir_add_global(self->module, SpvStorageClassWorkgroup, array);
}

static accumulators add_accumulators(emitter *self) {
    ir_function *function = self->builder.block->function;
    accumulators all = {.count = self->parsed->summary.reduction_count};
    for (uint32_t i = 0; i < all.count; i++) {
        accumulator *each = &all.items[i];
        each->reduction = self->parsed->reductions[i];
        partial nothing = partial_of_nothing(self, each->reduction);
        each->own.value = ir_add_variable(function, nothing.value->type);
        each->shared.value = add_local_array(self, nothing.value->type);
        if (nothing.index) {
            each->own.index = ir_add_variable(function, nothing.index->type);
            each->shared.index = add_local_array(self, nothing.index->type);
        }
        partial_store(self, each->own, nothing);
    }
    return all;
}

static void accumulate(emitter *self, const term *reduction, partial pointers, partial added) {
    partial_store(self, pointers, partial_combine(self, reduction, partial_load(self, pointers), added));
}

static void accumulate_elements(emitter *self, const accumulators *all, ir_value *first, uint32_t length) {
    ir_value *inputs[EXPRESSION_MAX_REDUCTIONS][EXPRESSION_MAX_VECTOR_LENGTH];
    emit_elements(self, first, length, inputs);
    for (uint32_t i = 0; i < all->count; i++) {
        const term *reduction = all->items[i].reduction;
        partial parts[EXPRESSION_MAX_VECTOR_LENGTH] = {0};
        for (uint32_t component = 0; component < length; component++)
            parts[component] =
                (partial){inputs[i][component], ir_build_with_constant(&self->builder, SpvOpIAdd, first, component)};
        for (uint32_t gap = 1; gap < length; gap *= 2) {
            for (uint32_t component = 0; component + gap < length; component += 2 * gap)
                parts[component] = partial_combine(self, reduction, parts[component], parts[component + gap]);
        }
        accumulate(self, reduction, all->items[i].own, parts[0]);
    }
}

static ir_value *local_address(emitter *self, ir_value *array, ir_value *item) {
    if (!array) return NULL;
    const ir_type *type = ir_pointer_type(self->module, SpvStorageClassWorkgroup, array->type->element->element);
    return IR_BUILD(&self->builder, SpvOpInBoundsAccessChain, type, array, item);
}

static partial shared_place(emitter *self, const accumulator *each, ir_value *item) {
    ir_value *value = local_address(self, each->shared.value, item);
    return (partial){value, local_address(self, each->shared.index, item)};
}

/* Of the `number`th reduction, for one group. */
static partial global_place(emitter *self, const accumulators *all, uint32_t number, ir_value *group) {
    enum { WORDS = EXPRESSION_PARTIAL_SIZE / sizeof(uint64_t) };
    const partial *own = &all->items[number].own;
    ir_value *word = ir_build_with_constant(&self->builder, SpvOpIMul, group, (uint64_t)all->count * WORDS);
    word = ir_build_with_constant(&self->builder, SpvOpIAdd, word, (uint64_t)number * WORDS);
    ir_value *address = emit_address(self, self->partials, word);
    ir_value *value = ir_build_pointer_to(&self->builder, own->value->type->element, address);
    return (partial){value, own->index ? emit_address(self, address, emit_u64(self, 1)) : NULL};
}

/* A result may replace a value that the group's other work-items read at their start. */
static bool overwrites_input(const expression *parsed) {
    for (uint32_t i = 0; i < parsed->results.count; i++) {
        if (parsed->summary.uses[parsed->results.items[i].operand].is_read) return true;
    }
    return false;
}

static void build_barrier(emitter *self) {
    uint32_t semantics = SpvMemorySemanticsSequentiallyConsistentMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (overwrites_input(self->parsed)) semantics |= SpvMemorySemanticsCrossWorkgroupMemoryMask;
    ir_build_barrier(&self->builder, semantics);
}

static void combine_pair(emitter *self, const accumulators *all, ir_value *place, ir_value *distance) {
    ir_value *other = ir_build_binary(&self->builder, SpvOpIAdd, place, distance);
    for (const accumulator *each = all->items; each < all->items + all->count; each++) {
        partial added = partial_load(self, shared_place(self, each, other));
        accumulate(self, each->reduction, shared_place(self, each, place), added);
    }
}

static ir_block *begin_if_equal(emitter *self, ir_value *value, uint64_t wanted) {
    return ir_begin_if(&self->builder, ir_build_compare(&self->builder, SpvOpIEqual, value, emit_u64(self, wanted)));
}

/* Combines the work-items' partial results in pairs, and goes on in the first work-item, which has the whole group's.
 * Returns the block where the others go on. On a CPU a barrier costs a loop over the group, so there the first takes
 * all the pairs itself. */
static ir_block *combine_group(emitter *self, const accumulators *all, ir_value *item) {
    ir_builder *builder = &self->builder;
    for (const accumulator *each = all->items; each < all->items + all->count; each++) {
        partial own = partial_load(self, each->own);
        partial_store(self, shared_place(self, each, item), own);
    }
    ir_block *end = NULL;
    if (self->layout.is_for_cpu) {
        build_barrier(self);
        end = begin_if_equal(self, item, 0);
    }
    uint32_t group_size = self->layout.group_size;
    ir_for level =
        ir_begin_while_below(builder, emit_u64(self, 0), emit_u64(self, (uint64_t)__builtin_ctz(group_size)));
    ir_value *half = ir_build_binary(builder, SpvOpShiftRightLogical, emit_u64(self, group_size / 2), level.value);
    if (self->layout.is_for_cpu) {
        ir_for place = ir_begin_while_below(builder, emit_u64(self, 0), half);
        combine_pair(self, all, place.value, half);
        end_loop(self, place, 1);
    } else {
        build_barrier(self);
        ir_block *after = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThan, item, half));
        combine_pair(self, all, item, half);
        ir_continue_in(builder, after);
    }
    end_loop(self, level, 1);
    return end ? end : begin_if_equal(self, item, 0);
}

static partial group_result(emitter *self, const accumulator *each) {
    return partial_load(self, shared_place(self, each, emit_u64(self, 0)));
}

static void assign_results(emitter *self, const accumulators *all) {
    for (const accumulator *each = all->items; each < all->items + all->count; each++) {
        partial total = group_result(self, each);
        self->values[each->reduction->id] = total.index ? total.index : total.value;
    }
    emit_results(self);
}

/* A group's work-items take turns along its span, so that neighbours read neighbouring memory. */
static void accumulate_span(emitter *self, const accumulators *all, ir_value *group, ir_value *item) {
    ir_builder *builder = &self->builder;
    uint32_t length = self->layout.vector_length;
    ir_value *start = ir_build_binary(builder, SpvOpIMul, group, self->span);
    ir_value *end = ir_build_binary(builder, SpvOpIAdd, start, self->span);
    end = ir_build_select(builder, ir_build_compare(builder, SpvOpULessThan, end, self->count), end, self->count);
    start = ir_build_binary(builder, SpvOpIAdd, start, ir_build_with_constant(builder, SpvOpIMul, item, length));

    ir_for whole = ir_begin_while_below(&self->builder, start, round_down_to_vectors(self, end));
    accumulate_elements(self, all, whole.value, length);
    end_loop(self, whole, (uint64_t)length * self->layout.group_size);
    ir_for rest = ir_begin_while_below(&self->builder, whole.value, end);
    accumulate_elements(self, all, rest.value, 1);
    end_loop(self, rest, 1);
}

static void build_reduce_kernel(emitter *self) {
    begin_kernel(self, EXPRESSION_KERNEL);
    accumulators all = add_accumulators(self);
    ir_value *group = built_in(self, SpvBuiltInWorkgroupId), *item = built_in(self, SpvBuiltInLocalInvocationId);
    accumulate_span(self, &all, group, item);

    ir_block *end = combine_group(self, &all, item);
    ir_block *among_others = begin_if_equal(self, built_in(self, SpvBuiltInNumWorkgroups), 1);
    assign_results(self, &all);
    ir_block *after = begin_else(self, among_others);
    for (uint32_t i = 0; i < all.count; i++) {
        partial total = group_result(self, &all.items[i]);
        partial_store(self, global_place(self, &all, i, group), total);
    }
    ir_continue_in(&self->builder, after);
    ir_continue_in(&self->builder, end);
    ir_build_return(&self->builder, NULL);
}

static void build_finish_kernel(emitter *self) {
    begin_kernel(self, EXPRESSION_FINISH_KERNEL);
    accumulators all = add_accumulators(self);
    ir_value *item = built_in(self, SpvBuiltInLocalInvocationId);
    ir_for group = ir_begin_while_below(&self->builder, item, self->count);
    for (uint32_t i = 0; i < all.count; i++) {
        partial added = partial_load(self, global_place(self, &all, i, group.value));
        accumulate(self, all.items[i].reduction, all.items[i].own, added);
    }
    end_loop(self, group, self->layout.group_size);

    ir_block *end = combine_group(self, &all, item);
    assign_results(self, &all);
    ir_continue_in(&self->builder, end);
    ir_build_return(&self->builder, NULL);
}

/* ---- The module ---- */

static void build_module(ir_module *module, void *context) {
    emitter *self = context;
    module->address_bits = self->layout.address_bits;
    self->module = module;
    self->values = IR_NEW(&module->arena, ir_value *, self->parsed->terms.count);
    if (self->parsed->summary.has_results) {
        build_reduce_kernel(self);
        build_finish_kernel(self);
    } else {
        build_map_kernel(self);
    }
    ir_prepare(module);
}

spirv_status expression_emit(const expression *parsed, expression_layout layout, spirv_output **output,
                             spirv_error *error) {
    /* What the device lacks is dealt with when the module is loaded, as for any other. */
    const spirv_target target = {
        .features = SPIRV_FEATURE_FP64, .spirv_version = SPIRV_VERSION(1, 0), .max_group_size = layout.group_size};
    emitter self = {.parsed = parsed, .layout = layout};
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = &target};
    return ir_build_and_emit(build_module, &self, 0, &options, output, error);
}
