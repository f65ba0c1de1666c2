#include "a header.h"

/* With one work-item, n is 1. A division beside a remainder makes LLVM emit `freeze`. */
kernel void answer(global int *out) {
    uint total = get_global_id(0) + BASE + EXTRA, n = get_global_size(0);
    *out = total / n + total % n;
}
