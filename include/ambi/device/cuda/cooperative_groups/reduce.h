/* Reductions in a tile or a coalesced group. */
#pragma once
#pragma clang system_header

#include "scan.h"

namespace cooperative_groups {

template <unsigned Size, class T, class Operator>
__AMBI_DEVICE T reduce(const thread_block_tile<Size> &tile, T value, Operator combine) {
#pragma unroll
    for (unsigned distance = Size / 2; distance; distance /= 2) value = combine(value, tile.shfl_xor(value, distance));
    return value;
}

template <class T, class Operator> __AMBI_DEVICE T reduce(const coalesced_group &group, T value, Operator combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

/* A chip may have an instruction for these. */
#define __AMBI_DIRECT_REDUCTION(T, name, operation)                                                                    \
    template <unsigned Size> __AMBI_DEVICE T reduce(const thread_block_tile<Size> &tile, T value, name<T>) {           \
        return __reduce_##operation##_sync(tile.get_mask(), value);                                                    \
    }                                                                                                                  \
    __AMBI_DEVICE T reduce(const coalesced_group &group, T value, name<T>) {                                           \
        return __reduce_##operation##_sync(group.get_mask(), value);                                                   \
    }

__AMBI_DIRECT_REDUCTION(int, plus, add)
__AMBI_DIRECT_REDUCTION(int, less, min)
__AMBI_DIRECT_REDUCTION(int, greater, max)
__AMBI_DIRECT_REDUCTION(unsigned, plus, add)
__AMBI_DIRECT_REDUCTION(unsigned, less, min)
__AMBI_DIRECT_REDUCTION(unsigned, greater, max)

} // namespace cooperative_groups
