/* Some compilers keep one copy of a loop's variable for work-items whose values differ. This adds a zero to such
 * variables that seems to depend on the work-item. */
#ifndef AMBI_SPIRV_DRIVERS_LOOP_VARIABLES_H
#define AMBI_SPIRV_DRIVERS_LOOP_VARIABLES_H

#include "spirv/analysis/analysis.h"
#include "spirv/ir/builder.h"

typedef struct {
    /* Whether the fault can hit a loop. Loops are asked in order, and the headers of earlier ones that it can hit have
     * the mark `affected`. */
    bool (*affects)(const ir_block *header, const ir_loop *loop, uint32_t affected);
    ir_value *(*build_zero)(ir_builder *builder); /* of 32 bits */
    bool spares_floats_and_bools;
} ir_sharing_fault;

void ir_unshare_loop_variables(ir_module *module, const ir_sharing_fault *fault);

#endif
