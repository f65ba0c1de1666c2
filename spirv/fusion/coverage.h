/* Proves which bytes of a buffer a launch is certain to write. Fusion asks only which it may write. */
#ifndef AMBI_SPIRV_FUSION_COVERAGE_H
#define AMBI_SPIRV_FUSION_COVERAGE_H

#include "spirv/fusion/fusion.h"

typedef struct {
    uint64_t start, end;
} spirv_span;

/* Of the sequence's first launch, and counted like the argument's `start`. It is the longest unbroken span that is
 * proved, and may be empty. */
spirv_span spirv_find_overwritten(const spirv_sequence *sequence, uint32_t argument);

#endif
