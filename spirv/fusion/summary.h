/* What fusion knows of a kernel before it knows the arguments. */
#ifndef AMBI_SPIRV_FUSION_SUMMARY_H
#define AMBI_SPIRV_FUSION_SUMMARY_H

#include "spirv/fusion/bulk.h"
#include "spirv/fusion/fusion.h"

enum { FUSION_MAX_KERNEL_INSTRUCTIONS = 4096, FUSION_MAX_KERNEL_ACCESSES = 256 };

/* A counted loop has a constant count of turns, up to this. An access is followed through so many around it. */
enum { FUSION_MAX_TURNS = 64, FUSION_MAX_NESTING = 3 };

/* The turns that a counted loop has made so far. */
#define FORMULA_TURN SpvOpLoopMerge

/* An integer or a Boolean in terms of constants, arguments and built-ins. NULL stands for any other, also among the
 * operands.
 *
 * SpvOpPhi is a list of the ways to a block. Its operands are what must be true to come by one way, the value then,
 * and the list of the other ways, if `literal` says that there are any. */
typedef struct formula {
    ir_op op;
    uint32_t bits;
    uint32_t cost;    /* of evaluating it */
    uint32_t index;   /* of an argument or of a loop's header; a built-in's axis */
    uint64_t literal; /* a constant's bits; a SpvBuiltIn; an offset into an argument's bytes */
    const struct formula *operands[3];
    bool is_fixed; /* it is made of constants alone */
    bool has_turn;
} formula;

/* What must have been true for a block to run. */
typedef struct guard {
    const formula *condition;
    uint32_t depth;
    const struct guard *outer;
} guard;

typedef struct {
    uint32_t loop; /* the index of its header; 0 for none */
    uint32_t turn;
} loop_turn;

/* A read or a write of a buffer. */
typedef struct {
    uint32_t argument;
    const formula *offset; /* in bytes */
    uint64_t size;
    const guard *guard;
    loop_turn turns[FUSION_MAX_NESTING]; /* in which it happens */
    bool writes;
    bool is_simple; /* it moves one number or vector, which a register could hold */
} buffer_access;

typedef enum { CONTRACTION_IRRELEVANT, CONTRACTION_FORBIDDEN, CONTRACTION_ALLOWED } contraction_mode;

struct spirv_summary {
    const spirv_module *module;
    const spirv_constant_value *constants;
    uint32_t constant_count;
    uint32_t kernel;
    const spirv_kernel *signature;
    const char *refusal; /* why it is never fused, to follow its name; then the rest is unset */

    buffer_access *accesses;
    uint32_t access_count;
    bool *steers; /* for each argument: whether a formula has it */
    uint32_t address_bits;
    kernel_bulk bulk;
    contraction_mode contraction;
    bool is_inexact; /* the driver's compiler has a say in its results */
};

/* ---- flatten.c ---- */

/* A copy of the kernel's function without calls, or NULL if that would be too long. */
ir_function *fusion_flatten(const ir_kernel *kernel);

/* ---- forward.c ---- */

/* Replaces loads from private memory, and parts of values, by what was put there. Says whether it has changed anything.
 */
bool fusion_forward_values(ir_function *flat);

/* ---- traits.c ---- */

/* Fills in what the instructions say one by one, or the refusal. */
void fusion_find_traits(ir_function *flat, spirv_summary *summary);

/* Whether a driver may compute it from sums and products of its own choosing. */
bool fusion_is_approximation(const ir_value *instruction);

/* ---- accesses.c ---- */

/* Fills in the accesses and `steers`, or the refusal, from the module's `results`. Gives each access's instruction. */
ir_values fusion_find_accesses(ir_function *flat, spirv_summary *summary);

#endif
