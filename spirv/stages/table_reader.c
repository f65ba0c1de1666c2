/* The merged kernel that holds each body once, and finds all else in a table. It copies that to local memory, which
 * unlike the cache keeps it through meetings. */
#include "spirv/stages/worker.h"

/* ---- Reading ---- */

static ir_value *load_from_table(worker *self, const ir_type *type, ir_value *place, size_t bytes) {
    bytes += table_place_in_local(self->recipe->buffer_count);
    return ir_build_load(&self->builder, build_address(self, SPIRV_MERGED_LOCAL, type, place, bytes));
}

ir_value *table_field(worker *self, ir_value *place, size_t bytes) {
    if (self->recipe->is_unrolled) return unrolled_field(self, place->literal + bytes);
    const ir_type *four = ir_vector_type(self->builder.module, place->type, TABLE_ALIGNMENT / sizeof(uint32_t));
    ir_value *fields = load_from_table(self, four, place, bytes / TABLE_ALIGNMENT * TABLE_ALIGNMENT);
    return ir_build_extract(&self->builder, fields, bytes % TABLE_ALIGNMENT / sizeof(uint32_t));
}

ir_value *table_value(worker *self, ir_value *place, size_t bytes) {
    if (self->recipe->is_unrolled) return unrolled_value(self);
    return load_from_table(self, ir_int_type(self->builder.module, 64), place, bytes);
}

ir_value *table_buffer(worker *self, ir_value *place, size_t bytes, const ir_type *type) {
    if (self->recipe->is_unrolled) return unrolled_buffer(self, place->literal + bytes, type);
    return IR_BUILD(&self->builder, SpvOpConvertUToPtr, type,
                    load_from_table(self, ir_size_type(self->builder.module), place, bytes));
}

/* ---- Copying ---- */

static ir_value *value_of_slot(worker *self, uint32_t slot, const ir_type *cell) {
    ir_builder *builder = &self->builder;
    if (slot == 0) return ir_constant(builder->module, cell, 0);
    if (slot < SPIRV_FIRST_OWNER_SLOT)
        return self->parameters[SPIRV_MERGED_OWNERS + self->recipe->buffer_count + slot - 1];
    ir_value *buffer = self->parameters[SPIRV_MERGED_OWNERS + slot - SPIRV_FIRST_OWNER_SLOT];
    return ir_build_resize(builder, cell, IR_BUILD(builder, SpvOpConvertPtrToU, ir_size_type(builder->module), buffer),
                           false);
}

static void store_slots(worker *self) {
    const ir_type *cell = ir_int_type(self->builder.module, 64);
    ir_block *after = ir_begin_if(&self->builder, self->leads);
    for (uint32_t slot = 0; slot < SPIRV_FIRST_OWNER_SLOT + self->recipe->buffer_count; slot++) {
        ir_value *value = value_of_slot(self, slot, cell);
        ir_build_store(&self->builder,
                       build_address(self, SPIRV_MERGED_LOCAL, cell, NULL, LOCAL_SLOTS + slot * CELL_SIZE), value);
    }
    ir_continue_in(&self->builder, after);
    build_worker_barrier(self);
}

/* Enrolling also waits for memory, so the warp that does that is spared. */
static void copy_table(worker *self) {
    ir_builder *builder = &self->builder;
    const ir_type *cell = ir_int_type(builder->module, 64), *byte = ir_int_type(builder->module, 8);
    uint64_t copiers = self->recipe->group_size - (self->hardware ? self->hardware->width : 0);
    ir_value *size = self->parameters[SPIRV_MERGED_TABLE_SIZE], *cell_size = build_number(self, CELL_SIZE);
    ir_value *first = ir_build_select(builder, build_is(self, SpvOpULessThan, self->item, copiers),
                                      build_product(self, self->item, cell_size), size);
    ir_for loop = ir_begin_while_below(builder, first, size);
    ir_value *slot_place = build_add(self, size, ir_build_binary(builder, SpvOpUDiv, loop.value, cell_size));
    ir_value *slot =
        ir_build_load(builder, build_address(self, SPIRV_MERGED_BUFFER, byte, slot_place, SPIRV_MEETING_BYTES));
    ir_value *value =
        ir_build_load(builder, build_address(self, SPIRV_MERGED_BUFFER, cell, loop.value, SPIRV_MEETING_BYTES));
    slot = build_product(self, ir_build_resize(builder, size->type, slot, false), cell_size);
    value = build_add(self, value,
                      ir_build_load(builder, build_address(self, SPIRV_MERGED_LOCAL, cell, slot, LOCAL_SLOTS)));
    ir_build_store(
        builder,
        build_address(self, SPIRV_MERGED_LOCAL, cell, loop.value, table_place_in_local(self->recipe->buffer_count)),
        value);
    ir_end_for(builder, loop, build_add(self, loop.value, build_number(self, copiers * CELL_SIZE)));
}

/* ---- Running ---- */

static ir_for begin_rolled_loop(worker *self, ir_value *start, ir_value *limit) {
    ir_for loop = ir_begin_while_below(&self->builder, start, limit);
    loop.value->block->unroll = IR_UNROLL_NEVER;
    return loop;
}

static void run_stage(worker *self, ir_value *stage, ir_value *end, ir_value *arrivals) {
    ir_builder *builder = &self->builder;
    ir_value *head = build_number(self, 0);
    ir_value *gate = table_buffer(self, head, offsetof(table_head, gate),
                                  ir_pointer_type(builder->module, SpvStorageClassCrossWorkgroup, head->type));
    ir_value *has_gate = build_is(self, SpvOpINotEqual, gate->operands[0], 0);
    build_meeting(self, arrivals, gate,
                  build_both(self, has_gate, build_is(self, SpvOpIEqual, stage, sizeof(table_head))));

    ir_for row = begin_rolled_loop(self, build_add(self, stage, build_number(self, sizeof(stage_head))), end);
    ir_value *next = TABLE_FIELD(self, row.value, row_head, end);
    build_task(self, row.value, false);
    ir_end_for(builder, row, next);
    build_worker_barrier(self);
    build_arrival(self, ir_build_binary(builder, SpvOpLogicalOr,
                                        build_below(self, end, self->parameters[SPIRV_MERGED_TABLE_SIZE]),
                                        build_is(self, SpvOpUGreaterThan, self->parameters[SPIRV_MERGED_TURNS], 1)));
}

void build_table_reader(worker *self) {
    ir_builder *builder = &self->builder;
    store_slots(self);
    copy_table(self);
    build_enrolment(self);

    ir_value *zero = build_number(self, 0), *due = ir_add_variable(builder->block->function, zero->type);
    ir_build_store(builder, due, zero);
    ir_for turn = begin_rolled_loop(self, zero, self->parameters[SPIRV_MERGED_TURNS]);
    ir_for stage =
        begin_rolled_loop(self, build_number(self, sizeof(table_head)), self->parameters[SPIRV_MERGED_TABLE_SIZE]);
    ir_value *end = TABLE_FIELD(self, stage.value, stage_head, end), *arrivals = ir_build_load(builder, due);
    ir_value *workers =
        ir_build_binary(builder, IR_STD(UMin), TABLE_FIELD(self, stage.value, stage_head, workers), self->worker_count);
    ir_build_store(builder, due, build_add(self, arrivals, workers));
    ir_block *after = ir_begin_if(builder, build_below(self, self->rank, workers));
    run_stage(self, stage.value, end, arrivals);
    ir_continue_in(builder, after);
    ir_end_for(builder, stage, end);
    ir_end_for(builder, turn, NULL);
}
