/* Prints a lowered module as OpenCL C. */
#ifndef AMBI_SPIRV_PRINT_PRINT_H
#define AMBI_SPIRV_PRINT_PRINT_H

#include "spirv/ir/ir.h"

/* Refuses the kernels that OpenCL C cannot express. It has to come before ir_print(). */
void c_refuse_inexpressible(ir_module *module);

ir_buffer ir_print(ir_module *module, const spirv_target *target);
const char *ir_print_build_options(const ir_module *module, const spirv_target *target);

#endif
