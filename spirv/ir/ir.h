/* The IR: SPIR-V's instructions in SSA form, joined by pointers instead of ids, with decorations folded into what they
 * decorate. A module belongs to one thread, and all of it lives in its arena. */
#ifndef AMBI_SPIRV_IR_IR_H
#define AMBI_SPIRV_IR_IR_H

#include "spirv/ir/ops.h"
#include "spirv/ir/types.h"

typedef struct ir_value ir_value;
typedef struct ir_block ir_block;
typedef struct ir_function ir_function;
typedef IR_LIST(ir_value *) ir_values;
typedef IR_LIST(ir_block *) ir_blocks;
typedef IR_LIST(ir_function *) ir_functions;

/* A function that a driver's dialect defines in its own terms. Only OpenCL C can hold one. */
typedef struct {
    const char *name;
    const char *definition;
    bool has_effect;
} ir_intrinsic;

typedef enum {
    IR_VOLATILE = 1 << 0,
    IR_NO_SIGNED_WRAP = 1 << 1,
    IR_NO_UNSIGNED_WRAP = 1 << 2,
    IR_NO_CONTRACTION = 1 << 3,
    IR_SATURATED = 1 << 4,
    IR_ROUNDED = 1 << 5,  /* a conversion, division or square root whose `literal` is a SpvFPRoundingMode */
    IR_BY_VALUE = 1 << 6, /* a parameter that points to a copy of its own */
    IR_RESTRICT = 1 << 7,
    IR_READ_ONLY = 1 << 8,
    IR_GLOBAL = 1 << 9,              /* a variable at module scope */
    IR_BUILT_IN = 1 << 10,           /* a global whose `literal` is a SpvBuiltIn; only until they are lowered */
    IR_HAS_ADDRESS = 1 << 11,        /* a constant that mentions a global; after the check, only in initialisers */
    IR_ALIGNS_TARGET_ONLY = 1 << 12, /* a copy whose alignment may not hold for its source; until ir_mend_copy() */
    IR_SPECIALIZABLE = 1 << 13,      /* see ir_module.stays_linkable */
    IR_DYNAMIC = 1 << 20,            /* local memory whose size the launch gives: an import, and then a parameter */
    IR_WHOLE_GROUP = 1 << 21,        /* an OpGroupNonUniform instruction that all of its group are bound to reach */
    IR_WAS_CONTRACTIBLE = 1 << 22,   /* merged in from a kernel that nowhere forbids contraction */
    IR_LOCAL_OFFSET = 1 << 24,       /* a kernel's parameter that is a SPIRV_PARAMETER_LOCAL_OFFSET */

    /* What FPFastMathMode allows of one instruction. */
    IR_NOT_NAN = 1 << 14,
    IR_NOT_INFINITE = 1 << 15,
    IR_NO_SIGNED_ZEROS = 1 << 16,
    IR_MAY_INVERT = 1 << 17,
    IR_MAY_TRANSFORM = 1 << 18,
    IR_MAY_CONTRACT = 1 << 19,
} ir_value_flag;

/* The first five of those are in the order of SPIR-V's mask. */
enum { IR_FAST_MATH_SHIFT = 14, IR_FAST_MATH_MASK = 0x1f, IR_FAST_MATH = 0x3f << IR_FAST_MATH_SHIFT };

/* A function's `math` is spirv_math and these. Without the first it is 0, which goes with any mode. */
enum {
    IR_MATH_MATTERS = 1 << 16,
    IR_MATH_MUST_FLUSH = 1 << 17, /* the execution mode DenormFlushToZero, which no callee can take back */
};

/* The mode for code that holds both: what either demands, and what both allow. */
static inline uint32_t ir_join_math(uint32_t a, uint32_t b) {
    return a && b ? (a & b) | ((a | b) & (SPIRV_MATH_ROUNDED_DIVISION | IR_MATH_MUST_FLUSH)) : a | b;
}

typedef enum { IR_INLINE_FREELY, IR_INLINE_ALWAYS, IR_INLINE_NEVER } ir_inlining;

/* Whether other modules can name a function or a global. */
typedef enum { IR_PRIVATE, IR_EXPORTED, IR_LINK_ONCE, IR_IMPORTED } ir_linkage;

/* A place in the source, which a module has if it was compiled with -g. */
typedef struct {
    const char *file;
    uint32_t number;
} ir_line;

/* A constant (OpConstant, OpConstantComposite, OpConstantSampler, OpConstantNull, OpUndef, IR_OP_ADDRESS), a variable,
 * a parameter or an instruction. Scalar constants, Booleans too, are always OpConstant. */
struct ir_value {
    /* The fields that every walk reads come first, to share a cache line. */
    ir_op op;
    uint32_t flags; /* ir_value_flag */
    uint32_t operand_count;
    uint32_t mark;       /* this and `scratch` belong to the running pass: see ir_new_mark() */
    const ir_type *type; /* void if there is no result */
    ir_value **operands; /* a global's is its initialiser */
    ir_block *block;     /* NULL unless it is an instruction */
    ir_value *previous, *next;
    ir_value *replacement; /* see ir_replace() */

    uint32_t id;        /* unique in the module */
    uint32_t alignment; /* of an access, a variable, or what a parameter points to; 0 for the type's own */
    uint32_t target_count, index_count;
    ir_block **targets; /* where a branch goes, a switch's default first; where a phi's operands come from */
    uint64_t *indices;  /* of a composite or a shuffle; a switch's cases */
    uint64_t literal;   /* a constant's bits, zero-extended; or the instruction's one literal operand */
    union {
        ir_function *callee;
        const ir_intrinsic *intrinsic;
        const char *name; /* of a parameter or a variable; may be NULL */
    };
    const ir_line *line; /* may be NULL */
    void *scratch;
};

enum { IR_UNROLL_NEVER = 1, IR_UNROLL_FULLY = UINT16_MAX }; /* other values are counts, and 0 is no hint */

struct ir_block {
    ir_function *function;
    ir_value *first, *last; /* phis first, and a terminator last */
    uint32_t unroll;        /* of the loop that this block heads */

    uint32_t index; /* in its function's `blocks`, at all times */

    /* Kept by ir_order_blocks(). */
    ir_blocks predecessors; /* each one once */
    ir_block *dominator;
    uint32_t tree_first, tree_size; /* the blocks that it dominates, in a preorder of the dominator tree */

    uint32_t mark;
    void *scratch;
};

struct ir_function {
    ir_module *module;
    uint32_t id;
    const char *name; /* may be NULL */
    ir_linkage linkage;
    bool has_literal_doubles; /* see IR_LITERAL_DOUBLES */
    bool is_dispatcher;       /* it stands for a call through a pointer */
    bool is_cuda;             /* see IR_CUDA */
    bool keeps_name;          /* in every output, since a driver looks for it */
    ir_inlining inlining;
    uint32_t math; /* at first what its binary allows; after ir_find_math() its mode, joined with its callees' */
    const ir_type *result;
    ir_values parameters;
    IR_LIST(spirv_parameter) hidden; /* what the last of a kernel's parameters are */
    ir_values variables;             /* private, and without initialisers */
    ir_blocks blocks;                /* the entry first; none in an import */
    const char *refusal;             /* why it cannot run */
    uint32_t sub_group_width;        /* of the sub-groups that Ambi provides; 0 for the driver's own */
    bool emulates_warps;             /* a kernel that has them in local memory, and not on the hardware's */
    uint32_t local_size;             /* see spirv_emitted_kernel */

    /* Kept by ir_order_functions(). */
    ir_uses uses; /* its callees' too */
    uint32_t call_depth, caller_count;
    bool is_kernel;

    uint32_t mark;
    void *scratch;
};

/* What a compiler is to be told. A driver may have to inline what works with a group or an image. */
static inline ir_inlining ir_inlining_hint(const ir_function *function) {
    bool may_stay = !(function->uses & (IR_USES_GROUPS | IR_USES_IMAGES));
    return function->is_kernel || (function->inlining == IR_INLINE_NEVER && !may_stay) ? IR_INLINE_FREELY
                                                                                       : function->inlining;
}

#define IR_NOT_ASKED_FOR "was not asked for" /* the refusal of a kernel that spirv_options.only_kernel leaves out */

/* In a linked file, a function that Ambi has refused only calls an import with this name, followed by the reason. */
#define IR_REFUSAL_PREFIX "ambi.refusal: "

/* `ambi compile` gives this name to the first block of a function whose doubles all come from literals such as 0.1. */
#define IR_LITERAL_DOUBLES "ambi.literal_doubles"

/* It gives this one to that of a function from CUDA source. Such code may count on the lanes of a warp running in step,
 * and on a barrier not waiting for work-items that have returned. The alignment of a copy there holds for its source
 * too. */
#define IR_CUDA "ambi.cuda"

/* And this one, followed by spirv_math_options, to that of a function whose source was compiled with such options. */
#define IR_MATH_PREFIX "ambi.math "

/* The name of a mad() that the source itself calls, as opposed to a contraction. Its `literal` is 1. */
#define IR_CALLED_MAD "ambi.mad"

/* After repair, a kernel's function is its own and nothing calls it. */
typedef struct {
    const char *name;
    const char *entry; /* in the output */
    const char *title; /* see ir_kernel_title() */
    ir_function *function;
    uint32_t group_size[3];
    const ir_value *group_size_constants[3]; /* for the sizes that are IR_SPECIALIZABLE; else NULL */
    uint32_t sub_group_size;
    bool needs_whole_sub_groups;
    bool claims_vectors; /* a hint that it computes on vectors already, so that the driver does not vectorise it */
    bool forbids_contraction, flushes_denormals;
    uint32_t default_fast_math[3]; /* IR_FAST_MATH flags, for halves, floats and doubles */
    bool is_constructor;           /* of program-scope variables, to be run before any other kernel */
    bool uses_variables;           /* program-scope ones; noted before they move into a buffer */
    const char *refusal;
    const char *kept_refusal; /* a refusal that ir_keep_refusals() has turned into the body */
} ir_kernel;
typedef IR_LIST(ir_kernel *) ir_kernels;

/* What its faults call it. */
static inline const char *ir_kernel_title(const ir_kernel *kernel) {
    return kernel->title ? kernel->title : kernel->name;
}

struct ir_module {
    ir_arena arena;
    ir_arena *results;       /* for what outlives the module */
    ir_arena *result_header; /* the bytes before the result, where ir_run() leaves `results` */
    uint32_t address_bits;
    IR_LIST(const ir_type *) types; /* by id, so parts come before wholes */
    ir_table type_table;
    ir_values globals;          /* after ir_order_functions(): those that kernels need */
    ir_values declared_globals; /* all that were read, needed or not */
    ir_functions functions;     /* after ir_order_functions(): those that kernels need, callees first */
    ir_kernels kernels;
    ir_kernel *setup;             /* the last of them, if there is one: see spirv_output */
    const spirv_watcher *watcher; /* may be NULL */
    uint32_t math;                /* spirv_math of the output, once the pipeline has settled it */

    /* The module is to be written as a file that can be specialised and linked again. Only then are there:
     * - Imports and exports. A function has a `linkage`, and a global has one in its `literal`.
     * - IR_SPECIALIZABLE values, which passes do not take for constants: OpSpecConstant, with its default in `literal`
     *   and its id in `indices`; OpSpecConstantComposite; and OpSpecConstantOp, whose one operand is the operation. */
    bool stays_linkable;
    ir_functions exports;
    ir_values public_values; /* exported globals and OpSpecConstants, which are written even if nothing uses them */

    uint32_t last_id, last_mark;
    ir_value *spare_values; /* values are allocated in runs, which makes walking them quicker */
    uint32_t spare_value_count;
};

/* Calls `work` on a new, empty module, and frees the module however that ends. `input_size` scales the limit on memory.
 * Returns what `work` made with ir_new_result(); NULL if it made none, or failed. */
void *ir_run(void (*work)(ir_module *module, void *context), void *context, size_t input_size, spirv_status *status,
             spirv_error *error);

/* The result is zeroed, and owns all that is allocated from the module's `results`. Freeing NULL does nothing. */
void *ir_new_result(ir_module *module, size_t size);
void ir_free_result(void *result);

/* A mark is the stamp that a pass puts on the values, blocks or functions that it has visited. This gives a number that
 * no `mark` holds yet, so a pass never has to clear old ones. */
uint32_t ir_new_mark(ir_module *module);

/* ---- Making things ---- */

/* `operands` may be NULL, to be filled in later. */
ir_value *ir_new_value(ir_module *module, ir_op op, const ir_type *type, uint32_t count, ir_value *const *operands);
ir_value *ir_copy_value(ir_module *module, const ir_value *value); /* in no block */
ir_function *ir_new_function(ir_module *module, const ir_type *result);
ir_value *ir_add_parameter(ir_function *function, const ir_type *type);
ir_value *ir_add_variable(ir_function *function, const ir_type *pointee);
ir_value *ir_add_global(ir_module *module, SpvStorageClass storage, const ir_type *pointee);
ir_value *ir_add_bytes(ir_module *module, const char *bytes, size_t size); /* a global in constant memory */
ir_value *ir_add_string(ir_module *module, const char *text);
ir_block *ir_add_block(ir_function *function);
ir_block *ir_add_entry_block(ir_function *function); /* the old one takes its place at the end */
ir_kernel *ir_add_kernel(ir_function *function, const char *name);
void ir_add_operands(ir_module *module, ir_value *value, uint32_t count, ir_value *const *operands);

/* ---- Constants ---- */

ir_value *ir_constant(ir_module *module, const ir_type *type, uint64_t bits); /* in every component */
ir_value *ir_constant_u32(ir_module *module, uint32_t number);
ir_value *ir_null(ir_module *module, const ir_type *type);
ir_value *ir_constant_part(ir_module *module, const ir_value *composite, uint64_t index);
bool ir_is_constant(const ir_value *value);
bool ir_is_zero(const ir_value *value); /* a scalar 0, or a null of any type */
uint64_t ir_mask(uint32_t bits);
int64_t ir_signed_value(const ir_value *constant);

/* ---- Editing ---- */

void ir_insert(ir_value *instruction, ir_block *block, ir_value *before); /* NULL: at the end */
void ir_remove(ir_value *instruction);

/* Moves an instruction and all after it to a new block, and leaves the old one without an end. */
ir_block *ir_split_before(ir_value *instruction);

/* There are no lists of uses. The old value forwards to the new one until the operands that name it are updated. */
void ir_replace(ir_value *old, ir_value *with);
ir_value *ir_current(ir_value *value);
void ir_update_operands(ir_value *value);
void ir_update_function(ir_function *function);

/* Turns an instruction into another of one operand, where it stands. */
void ir_morph(ir_module *module, ir_value *instruction, ir_op op, ir_value *operand);

/* Changes every type that `change` maps to another, also inside other types. `change` sees parts before wholes, and
 * must keep sizes and alignments. */
void ir_retype(ir_module *module, const ir_type *(*change)(ir_module *module, const ir_type *type));

/* Notes why a function cannot run, which leaves out the kernels that reach it. The first reason is kept. */
void ir_refuse(ir_function *function, const char *format, ...) PRINTF_LIKE(2);

/* Walks in block order. The body may insert instructions, but not remove the current one. */
ir_value *ir_first_instruction(const ir_function *function);
ir_value *ir_next_instruction(const ir_value *instruction);
#define IR_FOR_INSTRUCTIONS(name, function)                                                                            \
    for (ir_value * (name) = ir_first_instruction(function); (name); (name) = ir_next_instruction(name))

#endif
