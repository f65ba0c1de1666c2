/* Finds where the lanes of an emulated warp must wait for each other, and in which order they go on. */
#include "spirv/passes/groups/emulation.h"

#include <stdlib.h>

bool ir_is_stop(const ir_value *instruction) {
    return instruction->op == SpvOpControlBarrier || (ir_describe_op(instruction->op)->uses & IR_USES_WARPS);
}

static ir_value *add_stop_before(ir_value *instruction) {
    ir_builder builder = ir_before(instruction);
    const ir_type *mask = ir_mask_type(builder.module, builder.block->function->sub_group_width);
    return ir_build(&builder, IR_OP_WARP_ACTIVE, mask, 0, NULL);
}

/* ---- Lockstep ---- */

/* What lanes have done to the memory that they share since they last waited. */
enum { READ = 1, WROTE = 2, READ_VOLATILE = 4, WROTE_VOLATILE = 8 };

static uint32_t access_of(const ir_value *instruction) {
    if (instruction->op == SpvOpFunctionCall) return READ | WROTE;
    if (!ir_touches_local_memory(instruction)) return 0;
    uint32_t access = ir_op_has(instruction->op, IR_OP_WRITES) ? WROTE : READ;
    return instruction->flags & IR_VOLATILE ? access | access << 2 : access;
}

static bool must_be_ordered(uint32_t earlier, uint32_t later) {
    return ((earlier & WROTE_VOLATILE) && later) || ((earlier & READ_VOLATILE) && (later & WROTE)) ||
           ((later & WROTE_VOLATILE) && earlier) || ((later & READ_VOLATILE) && (earlier & WROTE));
}

/* Other blocks may do anything, but they leave no volatile access unordered either. */
static void add_lockstep_to(const ir_block *block) {
    uint32_t done = READ | WROTE;
    for (ir_value *at = block->first; at; at = at->next) {
        uint32_t access = at == block->last ? READ | WROTE : access_of(at);
        if (at->op == SpvOpControlBarrier || at->op == IR_OP_WARP_ACTIVE) done = 0;
        if (must_be_ordered(done, access)) {
            add_stop_before(at);
            done = 0;
        }
        done |= access;
    }
}

/* A loop that carries no value and stores nothing, yet can end, waits for another work-item: for a lock or a flag.
 * Says of each block, by its index, whether it is in such a loop. */
static const bool *find_waiting_loops(const ir_function *kernel, const ir_loop *loops) {
    ir_arena *arena = &kernel->module->arena;
    uint32_t count = kernel->blocks.count;
    bool *polls = IR_NEW(arena, bool, count), *works = IR_NEW(arena, bool, count);
    for (uint32_t b = count; b-- > 0;) {
        const ir_block *block = kernel->blocks.items[b];
        works[b] |= loops[b].is_loop && block->first->op == SpvOpPhi;
        for (const ir_value *at = block->first; at; at = at->next) {
            polls[b] |= ir_op_has(at->op, IR_OP_ATOMIC) || (at->flags & IR_VOLATILE) || at->op == SpvOpFunctionCall;
            works[b] |= at->op == SpvOpStore || (ir_is_stop(at) && at->op != IR_OP_WARP_ACTIVE);
        }
        if (!loops[b].outer) continue;
        polls[loops[b].outer->index] |= polls[b];
        works[loops[b].outer->index] |= works[b];
    }
    bool *waiting = IR_NEW(arena, bool, count);
    for (uint32_t b = 0; b < count; b++)
        waiting[b] = (loops[b].is_loop && polls[b] && !works[b]) || (loops[b].outer && waiting[loops[b].outer->index]);
    return waiting;
}

bool ir_has_waiting_loop(const ir_function *kernel, bool for_lock) {
    const bool *waiting = find_waiting_loops(kernel, ir_find_loops(kernel));
    IR_FOR_INSTRUCTIONS (at, kernel) {
        bool may_lock = at->op == SpvOpAtomicCompareExchange || at->op == SpvOpAtomicExchange;
        if (waiting[at->block->index] && (may_lock || !for_lock)) return true;
    }
    return false;
}

void ir_add_lockstep(ir_function *kernel) {
    const bool *waiting = find_waiting_loops(kernel, ir_find_loops(kernel));
    for (uint32_t b = 0; b < kernel->blocks.count; b++) {
        if (!waiting[b]) add_lockstep_to(kernel->blocks.items[b]);
    }
}

/* ---- Ranking ---- */

/* Lanes that have fallen behind go first, and so catch up with the others where their ways meet. Those that wait for
 * another work-item must not hold it up. Those with a mask go on out of turn once all its lanes are there. */
typedef enum { IN_STEP, POLLING, MASKED, BARRIER } stop_kind;

typedef struct {
    stop_kind kind;
    uint32_t position, sequence;
    ir_value *instruction;
} ranked_stop;

static int compare_ranks(const void *a, const void *b) {
    const ranked_stop *one = a, *other = b;
    if (one->kind != other->kind) return one->kind < other->kind ? -1 : 1;
    if (one->position != other->position) return one->position < other->position ? -1 : 1;
    return (one->sequence > other->sequence) - (one->sequence < other->sequence);
}

static ir_value *add_stop_at_start(const ir_block *block) {
    ir_value *first = block->first;
    while (first && first->op == SpvOpPhi) first = first->next;
    return add_stop_before(first);
}

ir_values ir_rank_stops(ir_function *kernel) {
    ir_arena *arena = &kernel->module->arena;
    const ir_loop *loops = ir_find_loops(kernel);
    const ir_span *spans = ir_lay_out_blocks(kernel, loops);
    const bool *waiting = find_waiting_loops(kernel, loops);
    bool *keeps_step = IR_NEW(arena, bool, kernel->blocks.count);
    IR_LIST(ranked_stop) ranked = {0};
    for (uint32_t b = kernel->blocks.count; b-- > 0;) {
        ir_block *block = kernel->blocks.items[b];
        for (ir_value *at = block->first; at; at = at->next) {
            if (!ir_is_stop(at)) continue;
            stop_kind kind = at->op == IR_OP_WARP_ACTIVE ? IN_STEP : at->op == SpvOpControlBarrier ? BARRIER : MASKED;
            IR_PUSH(arena, ranked, ((ranked_stop){kind, spans[b].first, ranked.count, at}));
            keeps_step[b] |= kind == IN_STEP;
        }
        if (loops[b].outer) keeps_step[loops[b].outer->index] |= keeps_step[b];
        if (!loops[b].is_loop || (!keeps_step[b] && !waiting[b])) continue;
        /* A lane that begins another turn ranks after all that are in the last one, and before those of outer loops. */
        ranked_stop turn = {keeps_step[b] ? IN_STEP : POLLING, spans[b].last, UINT32_MAX - spans[b].first,
                            add_stop_at_start(block)};
        IR_PUSH(arena, ranked, turn);
    }
    if (ranked.count) qsort(ranked.items, ranked.count, sizeof *ranked.items, compare_ranks);
    ir_values stops = {0};
    for (uint32_t i = 0; i < ranked.count; i++) IR_PUSH(arena, stops, ranked.items[i].instruction);
    return stops;
}
