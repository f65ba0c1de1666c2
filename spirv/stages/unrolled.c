/* The merged kernel that has its table built in, and a copy of a body for each task. It spends no time and no registers
 * on finding its way. That also lets it use replicas, and arrive at a meeting before its stage is over. */
#include "spirv/stages/worker.h"

#include <string.h>

/* ---- The table ---- */

static void read_table(const worker *self, size_t place, void *part, size_t size) {
    memcpy(part, (const char *)self->recipe->table + place, size);
}

static uint8_t slot_at(const worker *self, size_t place) {
    return ((const uint8_t *)self->recipe->table)[self->recipe->table_size + place / CELL_SIZE];
}

static stage_head stage_at(const worker *self, size_t place) {
    stage_head stage;
    read_table(self, place, &stage, sizeof stage);
    return stage;
}

static row_head row_at(const worker *self, size_t place) {
    row_head row;
    read_table(self, place, &row, sizeof row);
    return row;
}

ir_value *unrolled_field(const worker *self, size_t place) {
    uint32_t field;
    read_table(self, place, &field, sizeof field);
    return build_number(self, field);
}

ir_value *unrolled_value(worker *self) {
    return self->parameters[SPIRV_MERGED_OWNERS + self->recipe->buffer_count + self->value_count++];
}

/* ---- Replicas ---- */

/* They go by the group's own id, which it knows before it has a rank. */
static ir_value *address_in_replica(worker *self, const spirv_replica *replica, const ir_type *type, ir_value *place,
                                    uint64_t bytes) {
    ir_value *start =
        build_product(self, build_id(self, SpvBuiltInWorkgroupId), build_number(self, self->recipe->replica_bytes));
    return build_address(self, SPIRV_MERGED_BUFFER, type, build_add(self, start, place),
                         SPIRV_MEETING_BYTES + replica->place + bytes);
}

ir_value *unrolled_buffer(worker *self, size_t place, const ir_type *type) {
    if (!slot_at(self, place)) return ir_null(self->builder.module, type);
    uint64_t owner = (uint64_t)slot_at(self, place) - SPIRV_FIRST_OWNER_SLOT, offset;
    read_table(self, place, &offset, sizeof offset);
    ir_value *original = build_address(self, SPIRV_MERGED_OWNERS + (uint32_t)owner, type->element, NULL, offset);
    for (uint32_t i = 0; i < self->recipe->replica_count; i++) {
        const spirv_replica *replica = &self->recipe->replicas[i];
        if (replica->owner != owner || offset - replica->offset >= replica->size) continue;
        ir_value *copy = address_in_replica(self, replica, type->element, self->zero, offset - replica->offset);
        return ir_build_select(&self->builder, build_is(self, SpvOpIEqual, self->rank, 0), original, copy);
    }
    return original;
}

/* Different work-items start on different replicas, so that all are fetched at once. */
static void copy_replicas(worker *self) {
    ir_builder *builder = &self->builder;
    uint64_t size = self->recipe->group_size, taken = 0;
    for (uint32_t i = 0; i < self->recipe->replica_count; i++) {
        const spirv_replica *replica = &self->recipe->replicas[i];
        uint64_t numbers = replica->offset | replica->size | TABLE_ALIGNMENT, unit = numbers & (0 - numbers);
        const ir_type *type =
            ir_vector_type(builder->module, ir_int_type(builder->module, 8 * (uint32_t)least_of(unit, 4)),
                           (uint32_t)divide_up(unit, 4));
        ir_value *item = ir_build_with_constant(
            builder, SpvOpUMod, build_add(self, self->item, build_number(self, size - taken % size)), size);
        ir_for loop = ir_begin_while_below(builder, build_product(self, item, build_number(self, unit)),
                                           build_number(self, replica->size));
        ir_value *from =
            build_address(self, SPIRV_MERGED_OWNERS + (uint32_t)replica->owner, type, loop.value, replica->offset);
        ir_value *to = address_in_replica(self, replica, type, loop.value, 0);
        ir_build_store(builder, to, ir_build_load(builder, from));
        ir_end_for(builder, loop, build_add(self, loop.value, build_number(self, size * unit)));
        taken += round_up(replica->size / unit, WARP);
    }
}

/* The first worker must not write to an original before the others have their copies. They have by the first meeting,
 * and if that is too late they make them before they enrol. */
static bool replicates_at_once(const worker *self) {
    size_t end = stage_at(self, sizeof(table_head)).end;
    for (size_t place = sizeof(table_head) + sizeof(stage_head); place < end; place = row_at(self, place).end) {
        if (row_at(self, place).worker_mask == 0) return true;
    }
    return false;
}

/* ---- Stages ---- */

/* Keeps the compiler from sharing values between tasks or turns, which would tie up registers in all between. */
static void renew_zero(worker *self, ir_value *turn, size_t place) {
    ir_value *opaque = self->parameters[SPIRV_MERGED_TABLE_SIZE];
    self->zero = build_product(self, opaque, build_add(self, turn, build_number(self, place)));
}

/* Rows may overlap a meeting only if their workers all arrive at the next one too, which then speaks for them. */
static size_t place_of_arrival(const worker *self, stage_head stage) {
    if (!stage.arrival || stage.end == self->recipe->table_size) return stage.end;
    return stage_at(self, stage.end).workers >= stage.workers ? stage.arrival : stage.end;
}

static void run_stage(worker *self, size_t start, ir_value *turn, ir_value *arrivals) {
    stage_head stage = stage_at(self, start);
    bool is_first = start == sizeof(table_head), has_gate = slot_at(self, offsetof(table_head, gate)) != 0;
    const ir_type *pointer = ir_pointer_type(self->builder.module, SpvStorageClassCrossWorkgroup, arrivals->type);
    renew_zero(self, turn, start);
    if (!is_first || has_gate)
        build_meeting(self, arrivals, is_first ? unrolled_buffer(self, offsetof(table_head, gate), pointer) : NULL,
                      NULL);

    size_t arrival = place_of_arrival(self, stage);
    for (size_t row = start + sizeof stage; row < stage.end; row = row_at(self, row).end) {
        renew_zero(self, turn, row);
        build_task(self, build_number(self, row), row == arrival);
    }
    if (stage.end == self->recipe->table_size && !has_gate) return;
    if (arrival < stage.end) return; /* the next stage has a barrier before its rows */
    build_worker_barrier(self);
    build_arrival(self, NULL);
}

void build_unrolled(worker *self) {
    ir_builder *builder = &self->builder;
    ir_value *zero = build_number(self, 0), *due = ir_add_variable(builder->block->function, zero->type);
    ir_build_store(builder, due, zero);
    bool has_gate = slot_at(self, offsetof(table_head, gate)) != 0;
    copy_replicas(self);
    if (replicates_at_once(self)) build_worker_barrier(self);
    build_enrolment(self);
    if (unrolled_field(self, offsetof(table_head, workers))->literal == 1) {
        self->rank = zero;
        self->worker_count = build_number(self, 1);
    }

    ir_for turn =
        has_gate ? ir_begin_while_below(builder, zero, self->parameters[SPIRV_MERGED_TURNS]) : (ir_for){.value = zero};
    if (has_gate) turn.value->block->unroll = IR_UNROLL_NEVER;
    for (size_t stage = sizeof(table_head); stage < self->recipe->table_size; stage = stage_at(self, stage).end) {
        ir_value *arrivals = ir_build_load(builder, due);
        ir_value *workers =
            ir_build_with_constant(builder, IR_STD(UMin), self->worker_count, stage_at(self, stage).workers);
        ir_build_store(builder, due, build_add(self, arrivals, workers));
        ir_block *after = ir_begin_if(builder, build_below(self, self->rank, workers));
        run_stage(self, stage, turn.value, arrivals);
        ir_continue_in(builder, after);
    }
    if (has_gate) ir_end_for(builder, turn, NULL);
}
