/* Passes that change how code is written and not what it does. All other passes use them to tidy up. */
#ifndef AMBI_SPIRV_PASSES_OPT_OPT_H
#define AMBI_SPIRV_PASSES_OPT_OPT_H

#include "spirv/analysis/analysis.h"
#include "spirv/ir/builder.h"
#include "spirv/ir/check.h"

void ir_simplify(ir_function *function);
void ir_promote_variables(ir_function *function);
void ir_demote_values(ir_function *function);
void ir_use_one_barrier(ir_function *kernel); /* whose callees have no barriers */
void ir_assume_alignments(ir_module *module); /* of kernels' parameters */
ir_rewriter ir_drop_assumption;

/* Call this after a pass. It checks each function, casts pointers whose types no longer match, simplifies, removes dead
 * code, and brings the order of functions up to date. */
void ir_clean_up(ir_module *module);

#endif
