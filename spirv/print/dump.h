/* The IR as text, for people. Nothing reads it back, and its form may change. */
#ifndef AMBI_SPIRV_PRINT_DUMP_H
#define AMBI_SPIRV_PRINT_DUMP_H

#include "spirv/ir/ir.h"

/* Works at any point after reading, and changes nothing. The text is in the module's arena. */
const char *ir_dump(ir_module *module);

#endif
