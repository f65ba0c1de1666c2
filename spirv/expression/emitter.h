/* What the parts of the kernel builder share. values.c turns terms into instructions, reductions.c combines values, and
 * kernels.c puts loops around both. */
#ifndef AMBI_SPIRV_EXPRESSION_EMITTER_H
#define AMBI_SPIRV_EXPRESSION_EMITTER_H

#include "spirv/expression/terms.h"
#include "spirv/ir/builder.h"

/* One kernel, as it is being built. Every index and count in it has 64 bits. */
typedef struct {
    const expression *parsed;
    expression_layout layout;
    ir_module *module;
    ir_builder builder;
    ir_value *operands[EXPRESSION_MAX_OPERANDS]; /* parameters; NULL for those that are not used */
    ir_value *count, *span, *partials;
    ir_value **values; /* of each term, by id; for the element that was built last */
} emitter;

/* ---- values.c ---- */

const ir_type *emit_type(const emitter *self, expression_type type);
const ir_type *emit_stored_type(const emitter *self, expression_type type); /* a bool is a byte */
ir_value *emit_u64(const emitter *self, uint64_t number);
ir_value *emit_address(emitter *self, ir_value *pointer, ir_value *index);

void emit_uniform_values(emitter *self);

/* Loads, computes and stores `length` elements from `first` on. `inputs[r][i]` gets what element i gives to reduction
 * r. */
void emit_elements(emitter *self, ir_value *first, uint32_t length, ir_value *inputs[][EXPRESSION_MAX_VECTOR_LENGTH]);

/* Assigns the single values. The reductions' terms must have their `values` by now. */
void emit_results(emitter *self);

/* ---- reductions.c ---- */

/* A reduction's result for some of the elements, or two pointers to where that is kept. */
typedef struct {
    ir_value *value;
    ir_value *index; /* NULL except for argmin and argmax */
} partial;

partial partial_of_nothing(const emitter *self, const term *reduction);
partial partial_combine(emitter *self, const term *reduction, partial first, partial second);
partial partial_load(emitter *self, partial pointers);
void partial_store(emitter *self, partial pointers, partial contents);

#endif
