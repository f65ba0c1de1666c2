/* Describes a prepared module's kernels. */
#ifndef AMBI_SPIRV_ANALYSIS_REFLECT_H
#define AMBI_SPIRV_ANALYSIS_REFLECT_H

#include "spirv/ir/ir.h"

/* Fills in `kernels`, `kernel_count` and `instruction_count`, from the module's `results`. */
void ir_reflect(ir_module *module, spirv_reflection *reflection);

#endif
