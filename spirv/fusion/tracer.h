/* Turns a flat kernel's values and control flow into formulas. A formula that is NULL says nothing. */
#ifndef AMBI_SPIRV_FUSION_TRACER_H
#define AMBI_SPIRV_FUSION_TRACER_H

#include "spirv/fusion/summary.h"

/* What a pointer leads into: the index of an argument, or one of these. */
enum { ORIGIN_NONE_YET = -1, ORIGIN_OWN_MEMORY = -2, ORIGIN_UNKNOWN = -3 };

/* A value's `scratch`. */
typedef struct {
    int64_t origin;
    bool has_formula;
    const formula *formula; /* of a pointer: its offset from its origin */
} value_facts;

typedef struct {
    const guard *guard;
    uint32_t turns;       /* of the loop that the block starts, if that is a small constant; otherwise 0 */
    const ir_block *body; /* what it dominates runs only in those turns */
} block_facts;

typedef struct {
    ir_function *function;
    ir_arena *results;
    spirv_summary *summary;
    uint32_t mark;
    bool *is_overwritten;    /* for each argument that is a struct */
    block_facts *blocks;     /* by index */
    uint32_t guarded_blocks; /* so many, from the first, have their guards */
} tracer;

value_facts *facts_of(tracer *state, ir_value *value);

/* ---- formulas.c ---- */

/* NULL if it would cost too much to evaluate. */
const formula *formula_keep(tracer *state, formula made);
const formula *formula_constant(tracer *state, uint32_t bits, uint64_t value);

/* offset + index * stride, with the index extended to 64 bits by `extension`. */
const formula *formula_advance(tracer *state, const formula *offset, const formula *index, ir_op extension,
                               uint64_t stride);

const formula *formula_of(tracer *state, ir_value *value, uint32_t depth);

/* ---- paths.c ---- */

/* Fills in `blocks`. */
void trace_paths(tracer *state);

/* What must be true to come to a block from that predecessor, beyond what must be for the block's dominator. It may
 * only be assumed to be true, never to be false. */
const formula *condition_of_arrival(tracer *state, const ir_block *from, const ir_block *to, uint32_t depth);

#endif
