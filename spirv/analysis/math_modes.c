/* Math modes: how they are spelled, and which one a function has. A driver takes a mode as options for a whole build,
 * so a kernel gets only what every one of its instructions allows. */
#include "spirv/analysis/analysis.h"

#include <stdio.h>
#include <string.h>

enum { IMPLIED_BY_UNSAFE = SPIRV_MATH_CONTRACT | SPIRV_MATH_MAD | SPIRV_MATH_NO_SIGNED_ZEROS };

/* An option comes before those that it includes. */
static const struct {
    const char *name;
    uint32_t math;
} options[] = {
    {"-cl-fast-relaxed-math", SPIRV_MATH_UNSAFE | IMPLIED_BY_UNSAFE | SPIRV_MATH_FINITE},
    {"-cl-unsafe-math-optimizations", SPIRV_MATH_UNSAFE | IMPLIED_BY_UNSAFE},
    {"-cl-finite-math-only", SPIRV_MATH_FINITE},
    {"-cl-no-signed-zeros", SPIRV_MATH_NO_SIGNED_ZEROS},
    {"-cl-mad-enable", SPIRV_MATH_MAD},
    {"-ffp-contract=fast", SPIRV_MATH_CONTRACT},
    {"-cl-denorms-are-zero", SPIRV_MATH_FLUSH_DENORMALS},
    {"-cl-fp32-correctly-rounded-divide-sqrt", SPIRV_MATH_ROUNDED_DIVISION},
};

static uint32_t with_implied(uint32_t math) {
    return math & SPIRV_MATH_UNSAFE ? math | IMPLIED_BY_UNSAFE : math;
}

uint32_t spirv_parse_math(const char *text) {
    static const char blanks[] = " \t\r\n";
    uint32_t math = 0;
    for (size_t length; (length = strcspn(text += strspn(text, blanks), blanks)); text += length) {
        for (size_t i = 0; i < IR_LENGTH(options); i++)
            if (strlen(options[i].name) == length && memcmp(options[i].name, text, length) == 0)
                math |= options[i].math;
    }
    return math;
}

spirv_math_options spirv_spell_math(uint32_t math) {
    spirv_math_options spelled = {""};
    math = with_implied(math);
    for (size_t i = 0; i < IR_LENGTH(options); i++) {
        if (options[i].math & ~math) continue;
        math &= ~options[i].math;
        size_t used = strlen(spelled.text);
        snprintf(spelled.text + used, sizeof spelled.text - used, "%s ", options[i].name);
    }
    return spelled;
}

const ir_type *ir_float_type_of(const ir_value *instruction) {
    if (ir_op_has(instruction->op, IR_OP_MOVES | IR_OP_ENDS_BLOCK)) return NULL;
    if (ir_is(instruction->type, IR_FLOAT)) return ir_scalar_of(instruction->type);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (ir_is(instruction->operands[i]->type, IR_FLOAT)) return ir_scalar_of(instruction->operands[i]->type);
    return NULL;
}

static uint32_t allowed_by_flags(uint32_t flags) {
    static const struct {
        uint32_t flags, math;
    } rules[] = {
        {IR_NO_SIGNED_ZEROS, SPIRV_MATH_NO_SIGNED_ZEROS},
        {IR_NOT_NAN | IR_NOT_INFINITE, SPIRV_MATH_FINITE},
        {IR_NO_SIGNED_ZEROS | IR_MAY_INVERT | IR_MAY_TRANSFORM, SPIRV_MATH_UNSAFE},
    };
    uint32_t math = 0;
    for (size_t i = 0; i < IR_LENGTH(rules); i++)
        if (!(rules[i].flags & ~flags)) math |= rules[i].math;
    return math;
}

/* The elements of a matrix may be floats, whatever the types of these operands are. */
static bool may_compute_with_floats(const ir_value *instruction) {
    ir_op op = instruction->op;
    return op == IR_OP_MATRIX_MULTIPLY || op == IR_NEWER(CooperativeMatrixMulAddKHR) || op == IR_OP_ON_ELEMENTS ||
           ir_float_type_of(instruction);
}

void ir_find_math(ir_function *function) {
    uint32_t given = function->math | IR_MATH_MATTERS;
    function->math = 0;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (!may_compute_with_floats(instruction)) continue;
        uint32_t own = with_implied(given | allowed_by_flags(instruction->flags));
        if ((instruction->flags & IR_ROUNDED) && !ir_op_has(instruction->op, IR_OP_CONVERTS))
            own |= SPIRV_MATH_ROUNDED_DIVISION;
        if (own & SPIRV_MATH_CONTRACT) instruction->flags |= IR_MAY_CONTRACT;
        function->math = ir_join_math(function->math, own);
    }
}

uint32_t ir_kernel_math(const ir_kernel *kernel) {
    uint32_t math = kernel->function->math;
    if (math & IR_MATH_MUST_FLUSH) math |= SPIRV_MATH_FLUSH_DENORMALS;
    return math & ~(uint32_t)(SPIRV_MATH_CONTRACT | IR_MATH_MUST_FLUSH);
}
