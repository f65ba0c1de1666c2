/* Some compilers put a variable at the null address, where a pointer to it cannot be told from a null pointer. */
#ifndef AMBI_SPIRV_DRIVERS_NULL_ADDRESS_H
#define AMBI_SPIRV_DRIVERS_NULL_ADDRESS_H

#include "spirv/ir/ir.h"

void ir_keep_locals_off_null(ir_module *module); /* after ir_pass_down_locals() */
void ir_keep_privates_off_null(ir_module *module);

#endif
