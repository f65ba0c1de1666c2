/* Functions that several drivers' libraries get wrong, in terms of those that they get right. */
#ifndef AMBI_SPIRV_DRIVERS_LIBRARY_H
#define AMBI_SPIRV_DRIVERS_LIBRARY_H

#include "spirv/ir/builder.h"

ir_rewriter ir_expand_mad_sat, ir_store_three_halves;

#endif
