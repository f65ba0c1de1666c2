/* What fusion knows of a kernel before it knows the arguments. */
#ifndef AMBI_SPIRV_FUSION_SUMMARY_H
#define AMBI_SPIRV_FUSION_SUMMARY_H

#include "spirv/fusion/demands.h"
#include "spirv/fusion/fusion.h"

enum { FUSION_MAX_KERNEL_INSTRUCTIONS = 4096, FUSION_MAX_KERNEL_ACCESSES = 256 };

/* A counted loop has a constant number of iterations, up to the first limit. The second limits the counted loops around
 * an access that are taken into account. */
enum { FUSION_MAX_ITERATIONS = 64, FUSION_MAX_NESTING = 3 };

/* A formula's `op` for the number of iterations that a loop has completed. */
#define FORMULA_ITERATION SpvOpLoopMerge

/* A formula gives an integer or a Boolean in terms of constants, arguments and built-ins. NULL stands for an unknown
 * value, also among the operands.
 *
 * A phi is a linked list with one SpvOpPhi for each predecessor. Its operands are the condition for coming from there,
 * the value in that case, and the rest of the list; `literal` says whether there is a rest. */
typedef struct formula {
    ir_op op;
    uint32_t bits;
    uint32_t cost;    /* of evaluating it */
    uint32_t index;   /* of an argument or of a loop's header; a built-in's axis */
    uint64_t literal; /* a constant's bits; a SpvBuiltIn; an offset into an argument's bytes */
    const struct formula *operands[3];
    bool is_fixed; /* it is made of constants alone */
    bool has_iteration;
} formula;

/* What must have been true for a block to run. */
typedef struct guard {
    const formula *condition;
    uint32_t depth;
    const struct guard *outer;
} guard;

typedef struct {
    uint32_t loop; /* the index of its header; 0 for none */
    uint32_t iteration;
} loop_iteration;

typedef struct kernel_loop {
    uint32_t header;      /* the block's index */
    uint32_t iterations;  /* of a counted loop; otherwise 0 */
    bool doubles;         /* a variable is shifted in each iteration, so there are probably few */
    uint64_t work;        /* of one iteration, without inner loops; in instructions */
    const guard *repeats; /* what must have been true for an iteration to be followed by another */
    const struct kernel_loop *outer;
} kernel_loop;

/* A read or a write of a buffer. */
typedef struct {
    uint32_t argument;
    const formula *offset; /* in bytes */
    uint64_t size;
    const guard *guard;
    loop_iteration iterations[FUSION_MAX_NESTING]; /* in which it happens */
    const kernel_loop *loop;                       /* the innermost around it, or NULL */
    bool writes;
    bool is_simple; /* it moves one number or vector, which a register could hold */
} buffer_access;

/* A write that a work-item is certain to make if it meets all the conditions. */
typedef struct {
    const buffer_access *access;
    const guard *conditions;
} plain_write;

typedef enum { CONTRACTION_IRRELEVANT, CONTRACTION_FORBIDDEN, CONTRACTION_ALLOWED } contraction_mode;

struct spirv_summary {
    const spirv_module *module;
    const spirv_constant_value *constants;
    uint32_t constant_count;
    bool has_doubles; /* the device */
    uint32_t kernel;
    const spirv_kernel *signature;
    const char *refusal;       /* why it is never fused, as in "uses atomics" */
    const char *merge_refusal; /* why it is never a part of a stage; with both refusals, the rest may be unset */

    buffer_access *accesses;
    uint32_t access_count;
    bool has_other_accesses; /* that are not listed, and may go anywhere */
    bool has_shared_effects; /* atomics on buffers, or volatile accesses to them */
    bool shows_addresses;    /* what it computes may depend on where a buffer is */
    kernel_loop *loops;      /* outer ones first */
    uint32_t loop_count;
    uint64_t work; /* outside its loops */
    ir_uses uses;
    bool *occurs_in_formulas; /* for each argument */
    uint32_t address_bits;
    plain_write *plain_writes;
    uint32_t plain_write_count;
    kernel_demands demands;
    contraction_mode contraction;
    bool is_inexact; /* how it rounds depends on the driver's compiler */
};

/* ---- summary.c ---- */

/* Loads and prepares the summaries' modules, each once, and gives the kernel of each summary. */
ir_kernel **fusion_load_kernels(ir_module *module, const spirv_summary *const *summaries, uint32_t count);

/* ---- flatten.c ---- */

/* A copy of the kernel's function without calls, or NULL if that would be too long. */
ir_function *fusion_flatten(const ir_kernel *kernel);

/* ---- forward.c ---- */

/* Says whether it has changed anything. */
bool fusion_forward_values(ir_function *flat);

/* ---- eligibility.c ---- */

/* Fills in the refusals, `uses`, `has_shared_effects`, `shows_addresses` and `demands`. */
void fusion_check_eligibility(ir_function *flat, spirv_summary *summary);

/* ---- rounding.c ---- */

/* Fills in `contraction` and `is_inexact`, and may refuse the kernel. */
void fusion_check_rounding(const ir_function *flat, spirv_summary *summary);

/* What the kernels that have been joined so far need. It starts as zeros. */
typedef struct {
    contraction_mode contraction;
    bool has_math;
    uint32_t math;
} rounding_modes;

/* Adds a kernel, or gives the obstacle. */
const char *fusion_agree_on_rounding(rounding_modes *agreed, const spirv_summary *next, bool minds_contraction);

/* Whether a driver may compute it from sums and products of its own choosing. */
bool fusion_is_approximation(const ir_value *instruction);

/* ---- accesses.c ---- */

/* Fills in the accesses, the loops and `occurs_in_formulas` from the module's `results`, and may refuse fusion. Gives
 * each access's instruction. */
ir_values fusion_find_accesses(ir_function *flat, spirv_summary *summary);

#endif
