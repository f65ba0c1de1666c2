/* Where spirv.h meets the IR, for code in spirv/ that makes one output from several modules or from none. */
#ifndef AMBI_SPIRV_MODULE_H
#define AMBI_SPIRV_MODULE_H

#include "spirv/ir/ir.h"

/* Adds a module's functions and kernels to `ir`, with its constants specialised. Call ir_prepare() after the last. */
void ir_load(ir_module *ir, const spirv_module *module, const spirv_constant_value *constants, uint32_t constant_count);

size_t ir_module_size(const spirv_module *module); /* in bytes */

/* Calls `build` on an empty module, which it must leave prepared, and emits that. */
spirv_status ir_build_and_emit(void (*build)(ir_module *ir, void *context), void *context, size_t input_size,
                               const spirv_options *options, spirv_output **output, spirv_error *error);

/* A module for spirv_reflect() and spirv_emit() alone, which may hold what SPIR-V cannot express. Each emit calls
 * `generate`, as above, so its context has to last until the last of them. */
spirv_status ir_generate_module(void (*generate)(ir_module *ir, void *context), void *context, size_t input_size,
                                spirv_module **module, spirv_error *error);

#endif
