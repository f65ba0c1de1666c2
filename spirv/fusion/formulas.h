/* Turns a flat kernel's values and control flow into formulas, which summary.h defines. */
#ifndef AMBI_SPIRV_FUSION_FORMULAS_H
#define AMBI_SPIRV_FUSION_FORMULAS_H

#include "spirv/fusion/summary.h"

/* A pointer's origin is the index of the argument that it points into, or one of these. */
enum { ORIGIN_NONE_YET = -1, ORIGIN_OWN_MEMORY = -2, ORIGIN_UNKNOWN = -3 };

/* A value's `scratch`. */
typedef struct {
    int64_t origin;
    bool has_formula;
    const formula *formula; /* of a pointer: its offset from its origin */
} value_facts;

typedef struct {
    const guard *guard;
    uint32_t iterations;  /* of the loop that the block starts, if that is a small constant; otherwise 0 */
    const ir_block *body; /* the blocks that this dominates run only inside the loop */
    kernel_loop *loop;    /* the innermost that the block is in, or NULL */
} block_facts;

typedef struct {
    ir_function *function;
    ir_arena *results;
    spirv_summary *summary;
    uint32_t mark;
    bool *is_overwritten;    /* for each argument that is a struct */
    block_facts *blocks;     /* by index */
    uint32_t guarded_blocks; /* how many, from the first, have their guards yet */
} analyzer;

value_facts *facts_of(analyzer *self, ir_value *value);

/* ---- coverage.c ---- */

/* Fills in the summary's `plain_writes`, given the instruction of each of its accesses. */
void list_plain_writes(analyzer *kernel, ir_value *const *instructions);

/* ---- formulas.c ---- */

/* Copies a formula into the results. NULL if it would cost too much to evaluate. */
const formula *formula_keep(analyzer *self, formula made);
const formula *formula_constant(analyzer *self, uint32_t bits, uint64_t value);

/* offset + index * stride, with the index extended to 64 bits by `extension`. */
const formula *formula_advance(analyzer *self, const formula *offset, const formula *index, ir_op extension,
                               uint64_t stride);

const formula *formula_of(analyzer *self, ir_value *value, uint32_t depth);

/* ---- paths.c ---- */

/* Fills in `blocks`, but for their `loop`. */
void find_guards_and_loops(analyzer *self);

/* Whether the block starts a loop, and has one way in and one way back, in that order. */
bool heads_plain_loop(const ir_block *block);

/* The guard of `from`, and the condition for going on to `to`. */
const guard *guard_of_edge(analyzer *self, const ir_block *from, const ir_block *to);

/* What must be true to reach `to` from its predecessor `from`, beyond the guard of `to`'s dominator. It is necessary
 * but may not be sufficient, so it must never be negated. */
const formula *condition_of_arrival(analyzer *self, const ir_block *from, const ir_block *to, uint32_t depth);

/* ---- loops.c ---- */

/* Fills in the summary's `loops` and `work`, and the `loop` of `blocks`. */
void list_loops(analyzer *self);

#endif
