/* An expression's text, parsed for one list of operands, and the kernels that calls have needed for it.
 * A context keeps those that were used last. They hold no handle, and so do not keep it alive. */
#ifndef AMBI_RUNTIME_EXPRESSION_COMPILED_H
#define AMBI_RUNTIME_EXPRESSION_COMPILED_H

#include "runtime/kernel/kernel.h"
#include "spirv/expression/expression.h"

#include <ambi/expression.h>

static inline bool operand_is_scalar(const ambi_operand *operand) {
    return operand->kind == AMBI_OPERAND_SCALAR || operand->kind == AMBI_OPERAND_PARAMETER;
}

typedef enum {
    FORM_NARROW,    /* an element for each work-item, which fills the device soonest */
    FORM_WIDE,      /* vectors, which move memory fastest */
    FORM_UNALIGNED, /* the same arithmetic, for arrays that start anywhere */
    FORMS,
} expression_form;

typedef struct {
    expression_layout layout;
    ambi_kernel *first;
    ambi_kernel *finish; /* NULL without results */
} expression_kernels;

typedef struct {
    object base;
    char *text;
    uint32_t operand_count;
    expression_operand operands[EXPRESSION_MAX_OPERANDS]; /* it owns the names */
    expression *parsed;
    const expression_summary *summary;

    os_mutex lock; /* for building a form */
    expression_kernels forms[FORMS];
} compiled_expression;

/* The operands have passed operands_check_list(). The caller gets a reference. */
ambi_status compiled_expression_find(ambi_context *context, const char *text, const ambi_operand *operands,
                                     uint32_t operand_count, compiled_expression **found);

/* Builds them if this is their first use. They last as long as the expression. */
ambi_status compiled_expression_kernels(compiled_expression *self, expression_form form,
                                        const expression_kernels **kernels);

#endif
