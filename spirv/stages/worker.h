/* What the files that build a merged kernel share. Values are 32-bit integers unless their comments say otherwise. */
#ifndef AMBI_SPIRV_STAGES_WORKER_H
#define AMBI_SPIRV_STAGES_WORKER_H

#include "spirv/drivers/workarounds.h"
#include "spirv/passes/opt/opt.h"
#include "spirv/stages/table.h"

/* A kernel without calls, which takes its local memory after its arguments. */
typedef struct {
    ir_function *function;
    bool may_part; /* some work-items of a group may skip a barrier */
} flat_body;

typedef struct {
    ir_builder builder;
    const spirv_recipe *recipe;
    const flat_body *bodies;
    const ir_teams *hardware; /* or NULL */
    ir_value *const *parameters;
    ir_value *item;                /* in the worker */
    ir_value *rank, *worker_count; /* among those that have enrolled */
    ir_value *meets, *leads;       /* Booleans: the launch has meetings; this work-item speaks for its worker */
    ir_value *votes;               /* a variable that counts them, where there is no hardware for teams */
    ir_block *end;

    /* For an unrolled kernel. */
    ir_value *zero;       /* of which the compiler knows nothing, not even that it is the same in two tasks or turns */
    uint32_t value_count; /* that tasks have taken */
} worker;

/* The place where a work-item runs a task's work-item. */
typedef struct {
    ir_value *row; /* its place in the table */
    ir_value *team, *width, *lane;
    ir_value *barrier; /* the team's, where the hardware has several */
    ir_value *group;   /* the task's, numbered along x, then y, then z */
    ir_value *is_busy; /* a Boolean: the team has a group in this round; NULL where only such teams get here */
} seat;

static inline ir_value *build_number(const worker *self, uint64_t number) {
    return ir_constant_u32(self->builder.module, (uint32_t)number);
}

static inline ir_value *build_add(worker *self, ir_value *a, ir_value *b) {
    if (a->op == SpvOpConstant && b->op == SpvOpConstant)
        return ir_constant(self->builder.module, a->type, a->literal + b->literal);
    return ir_build_binary(&self->builder, SpvOpIAdd, a, b);
}

static inline ir_value *build_product(worker *self, ir_value *a, ir_value *b) {
    return ir_build_binary(&self->builder, SpvOpIMul, a, b);
}

static inline ir_value *build_below(worker *self, ir_value *a, ir_value *b) {
    return ir_build_compare(&self->builder, SpvOpULessThan, a, b);
}

static inline ir_value *build_is(worker *self, ir_op comparison, ir_value *a, uint64_t b) {
    return ir_build_compare(&self->builder, comparison, a, ir_constant(self->builder.module, a->type, b));
}

/* Either may be NULL, for true. */
static inline ir_value *build_both(worker *self, ir_value *a, ir_value *b) {
    return a && b ? ir_build_binary(&self->builder, SpvOpLogicalAnd, a, b) : a ? a : b;
}

/* ---- meeting.c ---- */

/* The address of a `type` that lies `place + bytes` into a parameter. `place` may be NULL. */
ir_value *build_address(worker *self, uint32_t parameter, const ir_type *type, ir_value *place, uint64_t bytes);
ir_value *build_id(worker *self, SpvBuiltIn which);

void build_worker_barrier(worker *self);

/* Sets `item`, `meets`, `leads` and `votes`. */
void build_start(worker *self);

/* Sets `rank` and `worker_count` after a barrier, and ends the workers that are left out. */
void build_enrolment(worker *self);

/* After a barrier that follows the worker's stores. */
void build_arrival(worker *self, ir_value *is_awaited);

/* Waits until so many have arrived, in all stages so far. Then, after a barrier, it ends the kernel if `tests_gate`
 * holds and the word at `gate` is 0. `gate` is NULL if there is none. */
void build_meeting(worker *self, ir_value *arrivals, ir_value *gate, ir_value *tests_gate);

/* The second gives a Boolean: whether any of the team is still inside the task's kernel. Without hardware for teams, it
 * is the only one, and all of the worker have to come to it. */
void build_team_barrier(worker *self, const seat *place);
ir_value *build_team_vote(worker *self, const seat *place, ir_value *is_inside);

/* ---- table_reader.c and unrolled.c ---- */

/* Each builds the whole kernel in its own way. */
void build_table_reader(worker *self);
void build_unrolled(worker *self);

/* What lies `bytes` after a place in the table: a field; the 64 bits of a value's cell; a buffer's address. */
ir_value *table_field(worker *self, ir_value *place, size_t bytes);
ir_value *table_value(worker *self, ir_value *place, size_t bytes);
ir_value *table_buffer(worker *self, ir_value *place, size_t bytes, const ir_type *type);
ir_value *unrolled_field(const worker *self, size_t place);
ir_value *unrolled_value(worker *self);
ir_value *unrolled_buffer(worker *self, size_t place, const ir_type *type);
#define TABLE_FIELD(self, place, type, field) table_field(self, place, offsetof(type, field))

/* ---- kernel.c ---- */

/* The worker's share of the task in a row. If it `arrives`, that is between the row's wait and its work. */
void build_task(worker *self, ir_value *row, bool arrives);

/* ---- bodies.c ---- */

/* One for each of the recipe's. It sets their `local_bytes` and `has_barriers`. */
const flat_body *load_bodies(ir_module *module, spirv_recipe *recipe);

/* Runs one work-item of a task, in a call that has to be inlined. */
void build_body(worker *self, uint32_t number, seat place);

#endif
