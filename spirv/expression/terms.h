/* A parsed expression is a list of terms. A term is one typed constant, operand or operation, and every conversion is a
 * term of its own. A term comes after its inputs, so nothing that walks them recurses. There are no variables: an
 * assignment only changes which term a name stands for. */
#ifndef AMBI_SPIRV_EXPRESSION_TERMS_H
#define AMBI_SPIRV_EXPRESSION_TERMS_H

#include "spirv/expression/expression.h"
#include "spirv/ir/ir.h"

/* When a value is known. No term mixes the last two. */
typedef enum {
    STAGE_UNIFORM, /* before the pass over the elements */
    STAGE_ELEMENT, /* during it, once for each */
    STAGE_REDUCED, /* after it */
} term_stage;

typedef enum {
    TERM_CONSTANT,    /* `literal` has its bits */
    TERM_SCALAR,      /* `operand` */
    TERM_ENTRY,       /* `operand`[`literal`], as it was before the call */
    TERM_ELEMENT,     /* the present element of `operand`, likewise */
    TERM_INDEX,       /* of the present element */
    TERM_CONVERSION,  /* of its input */
    TERM_INSTRUCTION, /* `op` on its inputs */
    TERM_REDUCTION,   /* `literal` is a reduction_kind */
} term_kind;

typedef enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX, REDUCE_ARGMIN, REDUCE_ARGMAX } reduction_kind;

enum { MAX_INPUTS = 3 };

typedef struct term term;
struct term {
    term_kind kind;
    expression_type type;
    term_stage stage;
    uint32_t id; /* its place in the list */
    ir_op op;
    uint32_t operand;
    uint64_t literal;
    uint32_t input_count;
    const term *inputs[MAX_INPUTS];
    size_t position;
};

/* operand[subscript] = value */
typedef struct {
    uint32_t operand;
    uint64_t subscript;
    const term *value;
} expression_result;

struct expression {
    expression_summary summary;
    uint32_t operand_count;
    expression_operand operands[EXPRESSION_MAX_OPERANDS];
    IR_LIST(const term *) terms;
    const term *stores[EXPRESSION_MAX_OPERANDS]; /* what each element of an operand becomes, or NULL */
    const term *reductions[EXPRESSION_MAX_REDUCTIONS];
    IR_LIST(expression_result) results;
};

static inline bool type_is_float(expression_type type) {
    return expression_types[type].is_float;
}

static inline bool type_is_signed(expression_type type) {
    return expression_types[type].is_signed;
}

static inline uint32_t type_bits(expression_type type) {
    return 8 * expression_types[type].size;
}

/* The form of an operation for each kind of number; 0 where there is none. */
typedef struct {
    ir_op on_signed, on_unsigned, on_floats;
} op_family;

static inline ir_op op_for(op_family family, expression_type type) {
    return type_is_float(type) ? family.on_floats : type_is_signed(type) ? family.on_signed : family.on_unsigned;
}

#endif
