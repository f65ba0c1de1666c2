/* Passes that mend what producers write, for every target. */
#ifndef AMBI_SPIRV_PASSES_REPAIR_REPAIR_H
#define AMBI_SPIRV_PASSES_REPAIR_REPAIR_H

#include "spirv/passes/opt/opt.h"

void ir_mend_llvm_helper(ir_function *function); /* before its blocks are ordered */
void ir_size_pointer_arrays(ir_function *function);
void ir_mend_copy(ir_value *copy);
void ir_restore_traps(ir_function *function);

void ir_unroll_nested_calls(ir_module *module); /* before functions are ordered */
void ir_use_literal_strings(ir_module *module);
void ir_mend_format(ir_value *print); /* a part of the last */

/* Each of these says whether it has changed anything. */
bool ir_separate_kernels(ir_module *module);
bool ir_unwrap_kernels(ir_module *module);
bool ir_hand_down_float_modes(ir_module *module);

void ir_resolve_image_choices(ir_module *module);
void ir_pad_odd_vectors(ir_module *module);
void ir_widen_odd_integers(ir_module *module);
void ir_align_local_parameters(ir_module *module);

#endif
