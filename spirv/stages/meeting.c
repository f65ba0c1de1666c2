/* How work-items and workers wait for each other.
 *
 * A device need not run all of a launch's groups at once, and a group that waits for one which has not started would
 * wait for ever. So each enrols as it starts. The list closes when it is full, or when a worker has waited long enough.
 * If it is not full, the largest power of two of those on it share all the work and meet only each other. The rest end
 * at once, as does a group that comes later.
 *
 * A meeting place has a word for the list, and one that counts arrivals at the ends of stages. Launches use two places
 * in turn, and each clears the other, which the launch before it has left. */
#include "spirv/stages/worker.h"

enum { PLACE_SIZE = SPIRV_MEETING_BYTES / 2, LIST = 0, ARRIVALS = PLACE_SIZE / 2 };
enum { CLOSED_SHIFT = 16, ENROLLED_MASK = 0xffff }; /* the list's upper half is 0, and then its final length */
enum { SHARED_RANK, SHARED_WORKERS, SHARED_GATE, SHARED_VOTES }; /* a worker's words in local memory */
enum { PATIENCE_OF_A_GPU = 128, PATIENCE_OF_A_CPU = 4096 };      /* polls of the list, in some tens of microseconds */
enum { MEMORY = SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask };

/* ---- Memory ---- */

ir_value *build_address(worker *self, uint32_t parameter, const ir_type *type, ir_value *place, uint64_t bytes) {
    ir_builder *builder = &self->builder;
    const ir_type *size = ir_size_type(builder->module);
    ir_value *address = self->parameters[parameter];
    if (place) address = ir_build_offset(builder, type, address, ir_build_resize(builder, size, place, false));
    return ir_build_offset(builder, type, address, ir_constant(builder->module, size, bytes));
}

static ir_value *build_shared(worker *self, uint64_t which) {
    return build_address(self, SPIRV_MERGED_LOCAL, self->item->type, NULL, which * sizeof(uint32_t));
}

ir_value *build_id(worker *self, SpvBuiltIn which) {
    ir_value *zero = build_number(self, 0);
    return ir_build_resize(&self->builder, zero->type, ir_build_built_in(&self->builder, which, zero), false);
}

void build_worker_barrier(worker *self) {
    ir_build_barrier(&self->builder, SpvMemorySemanticsAcquireReleaseMask | MEMORY);
}

void build_start(worker *self) {
    self->item = build_id(self, SpvBuiltInLocalInvocationId);
    self->meets = build_is(self, SpvOpINotEqual, self->parameters[SPIRV_MERGED_MEETING], 0);
    self->leads = build_is(self, SpvOpIEqual, self->item, self->recipe->group_size - 1);
    self->votes = ir_add_variable(self->builder.block->function, self->item->type);
    ir_build_store(&self->builder, self->votes, build_number(self, 0));
}

/* ---- Between workers ---- */

static ir_value *word_of_place(worker *self, bool is_own, uint64_t word) {
    ir_value *number = build_add(self, self->parameters[SPIRV_MERGED_MEETING], build_number(self, is_own));
    ir_value *place = ir_build_with_constant(&self->builder, SpvOpBitwiseAnd, number, 1);
    return build_address(self, SPIRV_MERGED_BUFFER, place->type,
                         build_product(self, place, build_number(self, PLACE_SIZE)), word);
}

static ir_value *build_increment(worker *self, ir_value *word, uint32_t order) {
    return IR_BUILD(&self->builder, SpvOpAtomicIIncrement, self->item->type, word, build_number(self, SpvScopeDevice),
                    build_number(self, order));
}

static ir_value *build_acquire(worker *self, ir_value *word) {
    if (self->hardware) return ir_build_intrinsic(&self->builder, &self->hardware->acquire, self->item->type, 1, &word);
    return IR_BUILD(&self->builder, SpvOpAtomicLoad, self->item->type, word, build_number(self, SpvScopeDevice),
                    build_number(self, SpvMemorySemanticsAcquireMask | MEMORY));
}

static void enrol(worker *self) {
    uint32_t patience = self->hardware ? PATIENCE_OF_A_GPU : PATIENCE_OF_A_CPU;
    ir_builder *builder = &self->builder;
    ir_function *kernel = builder->block->function;
    ir_value *zero = build_number(self, 0), *one = build_number(self, 1), *list = word_of_place(self, true, LIST);
    ir_value *everyone = build_id(self, SpvBuiltInNumWorkgroups);
    ir_value *before = build_increment(self, list, 0);
    ir_build_store(builder, word_of_place(self, false, LIST), zero);
    ir_build_store(builder, word_of_place(self, false, ARRIVALS), zero);
    ir_build_store(builder, build_shared(self, SHARED_RANK),
                   ir_build_with_constant(builder, SpvOpBitwiseAnd, before, ENROLLED_MASK));

    ir_value *seen = ir_add_variable(kernel, zero->type), *polls = ir_add_variable(kernel, zero->type);
    ir_build_store(builder, polls, zero);
    ir_build_store(builder, seen, build_add(self, before, one));
    ir_block *again = ir_add_block(kernel);
    ir_continue_in(builder, again);
    ir_value *state = ir_build_load(builder, seen), *count = ir_build_load(builder, polls);
    ir_block *settled = ir_begin_if(builder, build_below(self, state, everyone)); /* neither closed nor full */
    ir_block *patient = ir_begin_if(builder, build_is(self, SpvOpUGreaterThanEqual, count, patience));
    ir_value *closed = build_product(self, state, build_number(self, 1 << CLOSED_SHIFT | 1));
    IR_BUILD(builder, SpvOpAtomicCompareExchange, zero->type, list, build_number(self, SpvScopeDevice), zero, zero,
             closed, state);
    ir_continue_in(builder, patient);
    ir_build_store(builder, polls, build_add(self, count, one));
    ir_build_store(builder, seen, build_acquire(self, list));
    ir_build_branch(builder, again);

    *builder = ir_at_end(settled);
    ir_value *length = ir_build_with_constant(builder, SpvOpShiftRightLogical, state, CLOSED_SHIFT);
    ir_block *after = ir_begin_if(builder, build_is(self, SpvOpINotEqual, length, 0));
    ir_value *zeros = IR_BUILD(builder, IR_STD(Clz), length->type, length);
    ir_build_store(builder, build_shared(self, SHARED_WORKERS),
                   ir_build_binary(builder, SpvOpShiftRightLogical, build_number(self, UINT32_C(1) << 31), zeros));
    ir_continue_in(builder, after);
}

void build_enrolment(worker *self) {
    ir_builder *builder = &self->builder;
    ir_block *after = ir_begin_if(builder, self->leads);
    ir_build_store(builder, build_shared(self, SHARED_RANK), build_id(self, SpvBuiltInWorkgroupId));
    ir_build_store(builder, build_shared(self, SHARED_WORKERS), build_id(self, SpvBuiltInNumWorkgroups));
    for (uint64_t i = 0; i < 2 && !self->hardware; i++)
        ir_build_store(builder, build_shared(self, SHARED_VOTES + i), build_number(self, 0));
    if (self->recipe->target->groups_can_meet) {
        ir_block *alone = ir_begin_if(builder, self->meets);
        enrol(self);
        ir_continue_in(builder, alone);
    }
    ir_continue_in(builder, after);
    build_worker_barrier(self);
    self->rank = ir_build_load(builder, build_shared(self, SHARED_RANK));
    self->worker_count = ir_build_load(builder, build_shared(self, SHARED_WORKERS));
    after = ir_add_block(builder->block->function);
    ir_build_branch_if(builder, build_below(self, self->rank, self->worker_count), after, self->end);
    *builder = ir_at_end(after);
}

void build_arrival(worker *self, ir_value *is_awaited) {
    if (!self->recipe->target->groups_can_meet) return;
    ir_block *after =
        ir_begin_if(&self->builder, build_both(self, build_both(self, self->meets, self->leads), is_awaited));
    ir_value *word = word_of_place(self, true, ARRIVALS);
    if (self->hardware)
        ir_build_intrinsic(&self->builder, &self->hardware->release, NULL, 1, &word);
    else
        build_increment(self, word, SpvMemorySemanticsReleaseMask | MEMORY);
    ir_continue_in(&self->builder, after);
}

/* Nobody arrives in a stage before all have arrived in the earlier ones, so one count serves them all. */
static void wait_for_arrivals(worker *self, ir_value *arrivals) {
    ir_builder *builder = &self->builder;
    ir_value *word = word_of_place(self, true, ARRIVALS);
    ir_block *again = ir_add_block(builder->block->function), *after = ir_add_block(builder->block->function);
    ir_continue_in(builder, again);
    ir_build_branch_if(builder, build_below(self, build_acquire(self, word), arrivals), again, after);
    *builder = ir_at_end(after);
}

void build_meeting(worker *self, ir_value *arrivals, ir_value *gate, ir_value *tests_gate) {
    ir_builder *builder = &self->builder;
    if (self->recipe->target->groups_can_meet) {
        ir_value *waits = build_both(self, self->meets, build_is(self, SpvOpINotEqual, arrivals, 0));
        ir_block *after = ir_begin_if(builder, build_both(self, waits, self->leads));
        wait_for_arrivals(self, arrivals);
        ir_continue_in(builder, after);
    }
    if (gate) {
        ir_block *after = ir_begin_if(builder, build_both(self, tests_gate, self->leads));
        ir_build_store(builder, build_shared(self, SHARED_GATE), ir_build_load(builder, gate));
        ir_continue_in(builder, after);
    }
    build_worker_barrier(self);
    if (!gate) return;
    ir_value *is_shut = build_is(self, SpvOpIEqual, ir_build_load(builder, build_shared(self, SHARED_GATE)), 0);
    ir_block *after = ir_add_block(builder->block->function);
    ir_build_branch_if(builder, build_both(self, tests_gate, is_shut), self->end, after);
    *builder = ir_at_end(after);
}

/* ---- Within a team ---- */

void build_team_barrier(worker *self, const seat *place) {
    ir_build_intrinsic(&self->builder, &self->hardware->barrier, NULL, 2, (ir_value *[]){place->barrier, place->width});
}

/* All of a worker's teams vote together. Those inside write the vote's number, to two words in turn, so that nobody has
 * to clear it. `is_inside` is a constant. */
static ir_value *vote_in_local_memory(worker *self, const ir_value *is_inside) {
    ir_builder *builder = &self->builder;
    ir_value *number = build_add(self, ir_build_load(builder, self->votes), build_number(self, 1));
    ir_build_store(builder, self->votes, number);
    ir_value *place = build_product(self, ir_build_with_constant(builder, SpvOpBitwiseAnd, number, 1),
                                    build_number(self, sizeof(uint32_t)));
    ir_value *word = build_address(self, SPIRV_MERGED_LOCAL, number->type, place, SHARED_VOTES * sizeof(uint32_t));
    if (!ir_is_zero(is_inside)) ir_build_store(builder, word, number);
    build_worker_barrier(self);
    return ir_build_compare(builder, SpvOpIEqual, ir_build_load(builder, word), number);
}

ir_value *build_team_vote(worker *self, const seat *place, ir_value *is_inside) {
    if (!self->hardware) return vote_in_local_memory(self, is_inside);
    ir_value *operands[] = {place->barrier, place->width, is_inside};
    return build_is(self, SpvOpINotEqual,
                    ir_build_intrinsic(&self->builder, &self->hardware->vote, self->item->type, 3, operands), 0);
}
