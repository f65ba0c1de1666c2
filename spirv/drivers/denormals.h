/* Flushing denormal floats to zero, for a driver that may ignore the option for it. */
#ifndef AMBI_SPIRV_DRIVERS_DENORMALS_H
#define AMBI_SPIRV_DRIVERS_DENORMALS_H

#include "spirv/ir/builder.h"

/* Does nothing unless the module's math mode asks for it. */
void ir_flush_denormals(ir_module *module);

/* Takes 32-bit floats, and turns each denormal into a zero of its sign. */
ir_value *ir_build_flushed(ir_builder *builder, ir_value *floats);

#endif
