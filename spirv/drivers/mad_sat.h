/* mad_sat() of 32 and 64 bits, whose overflow most drivers' libraries misjudge for some operands. */
#ifndef AMBI_SPIRV_DRIVERS_MAD_SAT_H
#define AMBI_SPIRV_DRIVERS_MAD_SAT_H

#include "spirv/ir/builder.h"

ir_rewriter ir_expand_mad_sat;

#endif
