/* Scans in a tile or a coalesced group, and the operators that they share with reductions. */
#pragma once
#pragma clang system_header

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __AMBI_OPERATOR(name, result)                                                                                  \
    template <class T> struct name {                                                                                   \
        __AMBI_MEMBER T operator()(T a, T b) const { return result; }                                                  \
    }

__AMBI_OPERATOR(plus, a + b);
__AMBI_OPERATOR(less, b < a ? b : a);
__AMBI_OPERATOR(greater, a < b ? b : a);
__AMBI_OPERATOR(bit_and, (a & b));
__AMBI_OPERATOR(bit_or, a | b);
__AMBI_OPERATOR(bit_xor, a ^ b);

template <class Group, class T, class Operator = plus<T>>
__AMBI_DEVICE T inclusive_scan(const Group &group, T value, Operator combine = {}) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = combine(earlier, value);
    }
    return value;
}

template <class Group, class T, class Operator = plus<T>>
__AMBI_DEVICE T exclusive_scan(const Group &group, T value, Operator combine = {}) {
    T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? earlier : T{};
}

} // namespace cooperative_groups
