/* Builds the merged kernel:
 *
 *     enrol
 *     for each turn, and each stage that has work for this worker
 *         wait for all arrivals in earlier stages; in the first stage, end if the gate is shut
 *         for each task, and each of its groups that falls to this work-item's team
 *             run the task's body
 *         arrive
 *
 * No buffer of it is `restrict` or `const`. So the compiler never takes one for read-only, or reads it through a cache
 * that a meeting does not refresh. */
#include "spirv/ir/clone.h"
#include "spirv/module.h"
#include "spirv/passes/opt/one_barrier.h"
#include "spirv/stages/worker.h"

/* ---- A task ---- */

static void choose_body(worker *self, seat place) {
    ir_value *number = TABLE_FIELD(self, place.row, row_head, body);
    if (number->op == SpvOpConstant) {
        build_body(self, (uint32_t)number->literal, place);
        return;
    }
    ir_function *kernel = self->builder.block->function;
    uint32_t count = self->recipe->body_count;
    ir_block **cases = IR_NEW(&kernel->module->arena, ir_block *, count), *after = ir_add_block(kernel);
    uint64_t *numbers = IR_NEW(&kernel->module->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        cases[i] = ir_add_block(kernel);
        numbers[i] = i;
    }
    ir_build_switch(&self->builder, number, count, cases, numbers + 1);
    for (uint32_t i = 0; i < count; i++) {
        self->builder = ir_at_end(cases[i]);
        build_body(self, i, place);
        ir_build_branch(&self->builder, after);
    }
    self->builder = ir_at_end(after);
}

static void wait_for_phase(worker *self, ir_value *waits) {
    if (ir_is_zero(waits)) return;
    ir_block *after =
        waits->op == SpvOpConstant ? NULL : ir_begin_if(&self->builder, build_is(self, SpvOpINotEqual, waits, 0));
    build_worker_barrier(self);
    if (after) ir_continue_in(&self->builder, after);
}

/* If fewer workers have enrolled than were launched, all tasks start at the first. Groups that were to share a worker
 * then still do. */
static ir_value *find_first_group(worker *self, ir_value *row) {
    ir_builder *builder = &self->builder;
    ir_value *is_full =
        ir_build_compare(builder, SpvOpIEqual, self->worker_count, build_id(self, SpvBuiltInNumWorkgroups));
    ir_value *first_worker =
        ir_build_select(builder, is_full, TABLE_FIELD(self, row, row_head, first_worker), build_number(self, 0));
    ir_value *first = ir_build_binary(builder, SpvOpISub, self->rank, first_worker);
    return ir_build_binary(builder, SpvOpBitwiseAnd, first, TABLE_FIELD(self, row, row_head, worker_mask));
}

static bool is_known_as(const ir_value *value, uint64_t number) {
    return value->op == SpvOpConstant && value->literal == number;
}

static seat find_seat(worker *self, ir_value *row, ir_value *item) {
    ir_builder *builder = &self->builder;
    seat place = {row, .width = TABLE_FIELD(self, row, row_head, team_width)};
    if (place.width->op == SpvOpConstant) {
        place.team = ir_build_binary(builder, SpvOpUDiv, item, place.width);
    } else {
        place.team = build_product(self, item, TABLE_FIELD(self, row, row_head, width_reciprocal));
        place.team = ir_build_with_constant(builder, SpvOpShiftRightLogical, place.team, RECIPROCAL_BITS);
    }
    place.lane = ir_build_binary(builder, SpvOpISub, item, build_product(self, place.team, place.width));
    return place;
}

/* Teams with barriers of their own go their own ways. Otherwise all work-items make every round, busy or not. */
static void run_groups(worker *self, seat place, ir_value *first, ir_value *workers, ir_value *is_in_team) {
    ir_value *groups = TABLE_FIELD(self, place.row, row_head, groups),
             *teams = TABLE_FIELD(self, place.row, row_head, teams);
    if (is_known_as(TABLE_FIELD(self, place.row, row_head, is_spread), false) && is_known_as(teams, groups->literal)) {
        place.group = place.team;
        place.is_busy = self->hardware ? NULL : is_in_team;
        choose_body(self, place);
        return;
    }
    ir_value *lead = build_product(self, place.team, workers), *step = build_product(self, teams, workers);
    ir_for round = ir_begin_while_below(&self->builder, self->hardware ? build_add(self, first, lead) : first, groups);
    round.value->block->unroll = IR_UNROLL_NEVER;
    place.group = self->hardware ? round.value : build_add(self, round.value, lead);
    if (!self->hardware) place.is_busy = build_both(self, is_in_team, build_below(self, place.group, groups));
    choose_body(self, place);
    ir_end_for(&self->builder, round, build_add(self, round.value, step));
}

void build_task(worker *self, ir_value *row, bool arrives) {
    ir_builder *builder = &self->builder;
    ir_value *item = self->zero ? build_add(self, self->item, self->zero) : self->item,
             *first = find_first_group(self, row);
    item = ir_build_binary(builder, SpvOpISub, item, TABLE_FIELD(self, row, row_head, first_item));
    ir_value *item_count = TABLE_FIELD(self, row, row_head, item_count);
    ir_value *is_in_team =
        is_known_as(item_count, self->recipe->group_size) ? NULL : build_below(self, item, item_count);
    ir_value *is_spread = build_is(self, SpvOpINotEqual, TABLE_FIELD(self, row, row_head, is_spread), 0);
    ir_value *workers = ir_build_select(builder, is_spread, self->worker_count, build_number(self, 1));
    ir_value *takes_part = build_both(self, build_below(self, first, workers), self->hardware ? is_in_team : NULL);
    wait_for_phase(self, TABLE_FIELD(self, row, row_head, waits));
    if (arrives) build_arrival(self, NULL);
    ir_block *after = ir_begin_if(builder, takes_part);
    run_groups(self, find_seat(self, row, item), first, workers, is_in_team);
    ir_continue_in(builder, after);
}

/* ---- The module ---- */

static void add_parameters(ir_function *kernel, const spirv_recipe *recipe) {
    ir_module *module = kernel->module;
    const ir_type *bytes = ir_byte_pointer_type(module, SpvStorageClassCrossWorkgroup), *cell = ir_int_type(module, 64);
    const ir_type *aligned = ir_vector_type(module, cell, LOCAL_ALIGNMENT / CELL_SIZE);
    ir_add_parameter(kernel, bytes);
    ir_add_parameter(kernel, ir_pointer_type(module, SpvStorageClassWorkgroup, aligned));
    while (kernel->parameters.count < SPIRV_MERGED_OWNERS) ir_add_parameter(kernel, ir_int_type(module, 32));
    for (uint32_t i = 0; i < recipe->buffer_count; i++) ir_add_parameter(kernel, bytes);
    for (uint32_t i = 0; i < recipe->value_count; i++) ir_add_parameter(kernel, cell);
}

static void build_module(ir_module *module, void *context) {
    spirv_recipe *recipe = context;
    const flat_body *bodies = load_bodies(module, recipe);
    ir_function *kernel = ir_new_function(module, ir_plain_type(module, IR_VOID));
    add_parameters(kernel, recipe);
    spirv_options options = {.format = recipe->format, .target = recipe->target};
    worker self = {ir_at_end(ir_add_block(kernel)), recipe, bodies, ir_choose_dialect(&options).teams,
                   .parameters = kernel->parameters.items};
    self.end = ir_add_block(kernel);
    build_start(&self);
    (recipe->is_unrolled ? build_unrolled : build_table_reader)(&self);
    ir_continue_in(&self.builder, self.end);
    ir_build_return(&self.builder, NULL);
    ir_order_blocks(kernel);
    ir_inline_calls(kernel, UINT32_MAX);
    ir_promote_variables(kernel);

    /* Work-items of different teams wait at different barriers, which only the hardware's own teams may do. */
    if (!self.hardware) {
        ir_one_loop loop = ir_make_one_loop(kernel);
        ir_save_values(&loop);
        ir_promote_variables(kernel);
    }

    module->kernels.count = 0;
    const spirv_body *first = recipe->bodies, *last = first + recipe->body_count - 1;
    ir_kernel *entry =
        ir_add_kernel(kernel, ir_format(&module->arena, "merged_%.24s_to_%.24s", first->summary->signature->name,
                                        last->summary->signature->name));
    entry->group_size[0] = recipe->group_size;
    entry->group_size[1] = entry->group_size[2] = 1;
    ir_order_functions(module);
    ir_clean_up(module);
}

static size_t input_size(const spirv_recipe *recipe) {
    size_t size = 0;
    for (uint32_t i = 0; i < recipe->body_count; i++) size += ir_module_size(recipe->bodies[i].summary->module);
    return size;
}

static void measure_bodies(ir_module *module, void *recipe) {
    load_bodies(module, recipe);
}

spirv_status spirv_measure_bodies(spirv_recipe *recipe, spirv_error *error) {
    spirv_status status;
    ir_run(measure_bodies, recipe, input_size(recipe), &status, error);
    return status;
}

spirv_status spirv_merge(spirv_recipe *recipe, spirv_module **module, spirv_error *error) {
    return ir_generate_module(build_module, recipe, input_size(recipe), module, error);
}
