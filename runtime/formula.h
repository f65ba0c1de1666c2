/* A formula is an expression's text, parsed for one list of operands, and the kernels that calls have needed for it.
 * A context keeps those that were used last. They hold no handle, and so do not keep it alive. */
#ifndef AMBI_RUNTIME_FORMULA_H
#define AMBI_RUNTIME_FORMULA_H

#include "runtime/kernel.h"
#include "spirv/expression/expression.h"

#include <ambi/expression.h>

enum { FORMULAS_KEPT = 128 };

typedef enum {
    FORM_NARROW,    /* an element for each work-item, which fills the device soonest */
    FORM_WIDE,      /* vectors, which move memory fastest */
    FORM_UNALIGNED, /* the same arithmetic, for arrays that start anywhere */
    FORMS,
} formula_form;

typedef struct {
    expression_layout layout;
    ambi_kernel *first;
    ambi_kernel *finish; /* NULL without results */
} formula_kernels;

typedef struct {
    object base;
    char *text;
    uint32_t operand_count;
    expression_operand operands[EXPRESSION_MAX_OPERANDS]; /* it owns the names */
    expression *parsed;
    const expression_summary *summary;

    os_mutex lock; /* for building a form */
    formula_kernels forms[FORMS];
} formula;

typedef struct formula_cache formula_cache;

ambi_status formula_cache_create(formula_cache **cache);
void formula_cache_destroy(formula_cache *cache);

/* The operands have passed operands_check_list(). The caller gets a reference. */
ambi_status formula_find(ambi_context *context, const char *text, const ambi_operand *operands, uint32_t operand_count,
                         formula **found);

/* Builds them if this is their first use. They last as long as the formula. */
ambi_status formula_get_kernels(formula *self, formula_form form, const formula_kernels **kernels);

#endif
