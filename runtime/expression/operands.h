/* Checks an expression's operands: first as a list, and then against what the text does with them. */
#ifndef AMBI_RUNTIME_EXPRESSION_OPERANDS_H
#define AMBI_RUNTIME_EXPRESSION_OPERANDS_H

#include "runtime/expression/compiled.h"

ambi_status operands_check_list(const ambi_context *context, const ambi_operand *operands, size_t operand_count);

/* Also gives the bytes that the call touches at the start of each array; 0 for anything else. */
ambi_status operands_check_arrays(const compiled_expression *compiled, const ambi_operand *operands, size_t count,
                                  size_t *sizes);

static inline bool operand_is_variable(const ambi_operand *operand) {
    return operand->kind == AMBI_OPERAND_VARIABLE || operand->kind == AMBI_OPERAND_CONST_VARIABLE;
}

static inline bool operand_is_host_array(const ambi_operand *operand) {
    return operand->kind == AMBI_OPERAND_HOST || operand->kind == AMBI_OPERAND_CONST_HOST ||
           operand_is_variable(operand);
}

static inline size_t operand_element_size(const ambi_operand *operand) {
    return expression_types[operand->type].size;
}

#endif
