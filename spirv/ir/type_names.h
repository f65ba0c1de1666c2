/* How OpenCL C spells types. */
#ifndef AMBI_SPIRV_IR_TYPE_NAMES_H
#define AMBI_SPIRV_IR_TYPE_NAMES_H

#include "spirv/ir/ir.h"

/* OpenCL C's name for a scalar, a vector, an image, a sampler or an event. */
const char *ir_plain_type_name(ir_arena *arena, const ir_type *type, bool is_signed);
const char *ir_address_space_name(SpvStorageClass storage);
const char *ir_access_name(SpvAccessQualifier access);

#endif
