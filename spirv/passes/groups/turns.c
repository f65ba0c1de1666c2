/* Emulates warps in local memory, under any control flow. The kernel becomes one loop, in which every operation on a
 * warp and every barrier is a stop. In each turn, work-items run to their next stops and publish where they are; the
 * first lane of each warp then decides which of its lanes go on. */
#include "spirv/passes/groups/emulation.h"

enum { MOST_STOPS_IN_REGISTERS = 4 };

typedef struct {
    ir_function *kernel;
    uint32_t capacity, first_barrier; /* the latter is a place */
    bool has_ballots;

    /* A work-item's variables: what it brings to a stop, and what a shuffle gives it. */
    ir_value *mask, *word, *source, *received;

    /* Local memory: for each work-item, for each warp, and the last turns in which any lane was busy or unfinished. */
    ir_value *places, *masks, *words;
    ir_value *released, *votes;
    ir_value *last_busy, *last_alive;
} emulation;

static ir_value *load_element(ir_builder *builder, ir_value *array, ir_value *index) {
    return ir_build_load(builder, ir_build_element(builder, array, index));
}

/* ---- A stop ---- */

static ir_value *result_of(const emulation *self, ir_builder *builder, const ir_value *stop) {
    ir_lanes lanes = ir_find_lanes(builder, NULL, self->kernel->sub_group_width);
    ir_value *together = load_element(builder, self->released, lanes.id);
    if (stop->op == IR_OP_WARP_ACTIVE) return together;
    if (stop->op == IR_OP_WARP_BALLOT) {
        together = ir_build_binary(builder, SpvOpBitwiseAnd, together, ir_build_load(builder, self->mask));
        return ir_build_binary(builder, SpvOpBitwiseAnd, together, load_element(builder, self->votes, lanes.id));
    }
    /* What a missing lane gives is undefined. With 0, sums that count on it are right. */
    ir_value *is_there = ir_lanes_has(&lanes, together, ir_build_load(builder, self->source));
    return ir_build_select(builder, is_there, ir_build_load(builder, self->received),
                           ir_null(builder->module, stop->type));
}

/* Gives the barrier that stands for the stop. */
static ir_value *lower_stop(emulation *self, ir_value *stop) {
    ir_builder builder = ir_before(stop);
    bool has_mask = stop->op != SpvOpControlBarrier && stop->op != IR_OP_WARP_ACTIVE;
    ir_build_store(&builder, self->mask,
                   has_mask ? stop->operands[0] : ir_null(builder.module, self->mask->type->element));
    if (stop->op == SpvOpControlBarrier) return stop;

    self->first_barrier++;
    self->has_ballots |= stop->op == IR_OP_WARP_BALLOT;
    if (stop->operand_count > 1) ir_build_store(&builder, self->word, stop->operands[1]);
    if (stop->operand_count > 2) ir_build_store(&builder, self->source, stop->operands[2]);
    ir_build_barrier(&builder, 0);
    ir_value *barrier = stop->previous;
    if (stop->op == IR_OP_WARP_SYNC)
        ir_remove(stop);
    else
        ir_replace(stop, result_of(self, &builder, stop));
    return barrier;
}

/* ---- What the first lane of a warp does ---- */

static ir_value *find_least_place(const emulation *self, const ir_lanes *lanes) {
    ir_builder *builder = lanes->builder;
    ir_value *least = ir_add_variable(self->kernel, lanes->lane->type);
    ir_build_store(builder, least, ir_constant_u32(builder->module, UINT32_MAX));
    ir_for lane = ir_begin_for(builder, ir_constant_u32(builder->module, 0), lanes->size);
    ir_value *place = ir_lanes_load(lanes, self->places, lane.value);
    ir_build_store(builder, least, ir_build_binary(builder, IR_STD(UMin), ir_build_load(builder, least), place));
    ir_end_for(builder, lane, NULL);
    return ir_build_load(builder, least);
}

/* Adds to `released` the lanes of each mask whose unfinished lanes all wait with that mask. */
static void release_complete_masks(const emulation *self, const ir_lanes *lanes, ir_value *finished,
                                   ir_value *released) {
    ir_builder *builder = lanes->builder;
    ir_value *none = ir_lanes_mask(lanes, 0, NULL),
             *alive = ir_lanes_where(lanes, self->places, SpvOpINotEqual, finished);
    ir_value *waiting = ir_lanes_where(lanes, self->masks, SpvOpINotEqual, none);
    ir_for left = ir_begin_for(builder, ir_build_binary(builder, SpvOpBitwiseAnd, waiting, alive), none);
    ir_value *mask = ir_lanes_load(lanes, self->masks, ir_lanes_lowest(lanes, left.value));
    ir_value *same =
        ir_build_binary(builder, SpvOpBitwiseAnd, ir_lanes_where(lanes, self->masks, SpvOpIEqual, mask), alive);
    ir_value *missing = ir_lanes_without(lanes, ir_build_binary(builder, SpvOpBitwiseAnd, mask, alive), same);
    ir_value *ready = ir_build_select(builder, ir_build_compare(builder, SpvOpIEqual, missing, none), same, none);
    ir_build_store(builder, released,
                   ir_build_binary(builder, SpvOpBitwiseOr, ir_build_load(builder, released), ready));
    ir_end_for(builder, left, ir_lanes_without(lanes, left.value, same));
}

/* If no mask is complete, the lanes at the first stop go on. Where that stop has a mask, the others can never come. */
static void decide(const emulation *self, const ir_lanes *lanes, ir_value *finished, ir_value *turn) {
    ir_builder *builder = lanes->builder;
    ir_value *none = ir_lanes_mask(lanes, 0, NULL), *released = ir_build_element(builder, self->released, lanes->id);
    ir_value *least = find_least_place(self, lanes);
    ir_build_store(builder, released, none);
    ir_build_store_if(builder, ir_build_compare(builder, SpvOpINotEqual, least, finished), self->last_alive, turn);
    if (self->first_barrier == 1) return;

    ir_value *first_barrier = ir_constant_u32(builder->module, self->first_barrier);
    ir_block *after = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThan, least, first_barrier));
    ir_build_store(builder, self->last_busy, turn);
    if (self->has_ballots)
        ir_build_store(builder, ir_build_element(builder, self->votes, lanes->id),
                       ir_lanes_where(lanes, self->words, SpvOpINotEqual, ir_constant_u32(builder->module, 0)));
    release_complete_masks(self, lanes, finished, released);
    ir_block *decided =
        ir_begin_if(builder, ir_build_compare(builder, SpvOpIEqual, ir_build_load(builder, released), none));
    ir_build_store(builder, released, ir_lanes_where(lanes, self->places, SpvOpIEqual, least));
    ir_continue_in(builder, decided);
    ir_continue_in(builder, after);
}

/* ---- The meeting ---- */

/* Memory is written on one side of each barrier and read on the other. A barrier of the kernel's opens once no lane of
 * the group has anything else to do. */
static void meet(const emulation *self, const ir_one_loop *loop, ir_value *turns) {
    ir_builder builder = ir_at_end(loop->meeting);
    ir_lanes lanes = ir_find_lanes(&builder, NULL, self->kernel->sub_group_width);
    ir_value *place = ir_build_load(&builder, loop->place), *finished = ir_constant_u32(builder.module, loop->finished);
    ir_value *turn = ir_build_with_constant(&builder, SpvOpIAdd, ir_build_load(&builder, turns), 1);
    ir_build_store(&builder, turns, turn);
    ir_build_store(&builder, ir_build_element(&builder, self->places, lanes.index), place);
    if (self->first_barrier > 1) {
        ir_build_store(&builder, ir_build_element(&builder, self->masks, lanes.index),
                       ir_build_load(&builder, self->mask));
        ir_build_store(&builder, ir_build_element(&builder, self->words, lanes.index),
                       ir_build_load(&builder, self->word));
    }
    ir_build_full_barrier(&builder);

    lanes = ir_find_lanes(&builder, NULL, lanes.width);
    ir_build_store(&builder, self->received, ir_lanes_load(&lanes, self->words, ir_build_load(&builder, self->source)));
    ir_block *after =
        ir_begin_if(&builder, ir_build_compare(&builder, SpvOpIEqual, lanes.lane, ir_constant_u32(builder.module, 0)));
    decide(self, &lanes, finished, turn);
    ir_continue_in(&builder, after);
    ir_build_full_barrier(&builder);

    lanes = ir_find_lanes(&builder, NULL, lanes.width);
    ir_value *is_released = ir_lanes_has(&lanes, load_element(&builder, self->released, lanes.id), lanes.lane);
    ir_value *is_idle = ir_build_compare(&builder, SpvOpINotEqual, ir_build_load(&builder, self->last_busy), turn);
    ir_value *is_over = ir_build_compare(&builder, SpvOpINotEqual, ir_build_load(&builder, self->last_alive), turn);
    ir_value *goes_on = ir_build_binary(&builder, SpvOpLogicalOr, is_released, is_idle);
    ir_close_one_loop(loop, &builder, is_over, ir_build_select(&builder, goes_on, place, finished));
}

static void allocate(emulation *self) {
    ir_module *module = self->kernel->module;
    uint32_t width = self->kernel->sub_group_width;
    const ir_type *word = ir_int_type(module, 32), *mask = ir_mask_type(module, width);
    self->mask = ir_add_variable(self->kernel, mask);
    self->word = ir_add_variable(self->kernel, word);
    self->source = ir_add_variable(self->kernel, word);
    self->received = ir_add_variable(self->kernel, word);
    self->places = ir_add_local_array(module, word, self->capacity);
    self->masks = ir_add_local_array(module, mask, self->capacity);
    self->words = ir_add_local_array(module, word, self->capacity);
    self->released = ir_add_local_array(module, mask, self->capacity / width);
    self->votes = ir_add_local_array(module, mask, self->capacity / width);
    self->last_busy = ir_add_global(module, SpvStorageClassWorkgroup, word);
    self->last_alive = ir_add_global(module, SpvStorageClassWorkgroup, word);
}

void ir_take_turns(ir_function *kernel, uint32_t capacity) {
    emulation self = {kernel, capacity, .first_barrier = 1};
    allocate(&self);
    ir_values stops = ir_rank_stops(kernel);
    for (uint32_t i = 0; i < stops.count; i++) stops.items[i] = lower_stop(&self, stops.items[i]);
    ir_update_function(kernel);

    ir_one_loop loop = ir_open_one_loop(kernel, stops);
    ir_value *turns = ir_add_variable(kernel, ir_int_type(kernel->module, 32));
    ir_builder builder = ir_before(loop.entry->last);
    ir_value *zeroed[] = {turns, self.mask, self.word, self.source, self.last_busy, self.last_alive};
    for (size_t i = 0; i < IR_LENGTH(zeroed); i++)
        ir_build_store(&builder, zeroed[i], ir_null(kernel->module, zeroed[i]->type->element));
    meet(&self, &loop, turns);
    if (stops.count > MOST_STOPS_IN_REGISTERS) ir_save_values(&loop);
    ir_promote_variables(kernel);
}
