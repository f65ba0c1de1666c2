/* Element-wise expressions: from text to a SPIR-V module. As pure as spirv.h; a parsed expression never changes. */
#ifndef AMBI_SPIRV_EXPRESSION_EXPRESSION_H
#define AMBI_SPIRV_EXPRESSION_EXPRESSION_H

#include "spirv/spirv.h"

/* docs/expressions.md states these. */
enum {
    EXPRESSION_MAX_DEPTH = 128,
    EXPRESSION_MAX_OPERATIONS = 4096,
    EXPRESSION_MAX_OPERANDS = 32,
    EXPRESSION_MAX_REDUCTIONS = 8,
};

/* From TYPE_INT32 on, C's usual arithmetic conversions give the later of two. */
typedef enum {
    TYPE_BOOL = 1,
    TYPE_INT8,
    TYPE_UINT8,
    TYPE_INT16,
    TYPE_UINT16,
    TYPE_INT32,
    TYPE_UINT32,
    TYPE_INT64,
    TYPE_UINT64,
    TYPE_FLOAT,
    TYPE_DOUBLE,
} expression_type;

typedef struct {
    const char *name;
    uint32_t size;
    bool is_signed, is_float;
} expression_type_info;

extern const expression_type_info expression_types[TYPE_DOUBLE + 1];

/* ---- Parsing ---- */

typedef struct {
    const char *name;
    expression_type type;
    bool is_array;
    bool is_const;
} expression_operand;

/* What the text does with an operand. A position is a byte offset in the text. */
typedef struct {
    bool is_used;
    bool is_read; /* what it held before the call matters */
    bool is_written;
    bool by_element;  /* each element of the range is read or written */
    uint64_t entries; /* one more than the highest subscript used; a reduction's result has subscript 0 */
    size_t position;  /* of its first mention */
} expression_use;

/* What a caller must know of the text to run it. */
typedef struct {
    expression_use uses[EXPRESSION_MAX_OPERANDS];
    bool has_results; /* it assigns single values, after the pass over the elements */
    uint32_t reduction_count;
    uint32_t operation_count; /* as EXPRESSION_MAX_OPERATIONS counts them */
    bool needs_doubles;
    size_t double_position;
} expression_summary;

#define EXPRESSION_NOWHERE SIZE_MAX

typedef struct expression expression;

/* Keeps nothing that it is given. A mistake is SPIRV_INVALID, at `*position`; EXPRESSION_NOWHERE if it is in a name. */
spirv_status expression_parse(const char *text, const expression_operand *operands, uint32_t operand_count,
                              expression **parsed, size_t *position, spirv_error *error);
const expression_summary *expression_summarize(const expression *parsed);
void expression_free(expression *parsed);

/* ---- Emitting ----
 *
 * The kernel EXPRESSION_KERNEL takes the operands that are used, in order, and then `ulong count`. Without results, a
 * work-item takes `vector_length` consecutive elements, and the range may be padded.
 *
 * With results it also takes `ulong span` and `global ulong *partials`, and each group takes `span` elements, a
 * multiple of vector_length * group_size. A lone group assigns the results itself. Several leave
 * EXPRESSION_PARTIAL_SIZE bytes each for every reduction in `partials`; one group of EXPRESSION_FINISH_KERNEL must then
 * follow, with the same arguments except that `count` is the number of those groups. */

#define EXPRESSION_KERNEL "expression"
#define EXPRESSION_FINISH_KERNEL "expression_finish"
enum { EXPRESSION_MAX_VECTOR_LENGTH = 4, EXPRESSION_PARTIAL_SIZE = 16 };

typedef struct {
    uint32_t address_bits;
    uint32_t group_size;    /* a power of two */
    uint32_t vector_length; /* 1 or EXPRESSION_MAX_VECTOR_LENGTH */
    bool is_aligned;        /* every array that is used by element starts at a whole vector */
    bool is_for_cpu;        /* which changes no result */
} expression_layout;

/* A module in SPIR-V's binary form, for spirv_read(). */
spirv_status expression_emit(const expression *parsed, expression_layout layout, spirv_output **output,
                             spirv_error *error);

#endif
