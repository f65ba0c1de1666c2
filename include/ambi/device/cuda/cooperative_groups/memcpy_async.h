/* Copies that a group shares. Each thread has done its part when the call returns, so a wait is only a barrier. */
#pragma once
#pragma clang system_header

#include "../cooperative_groups.h"

namespace cooperative_groups {

/* These sizes count elements. */
template <class Group, class T>
__AMBI_DEVICE void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
    for (size_t i = group.thread_rank(); i < room && i < count; i += group.size()) to[i] = from[i];
}

template <class Group> __AMBI_DEVICE void memcpy_async(const Group &group, void *to, const void *from, size_t bytes) {
    if (((size_t)to | (size_t)from | bytes) % 4 == 0)
        memcpy_async(group, (unsigned *)to, bytes / 4, (const unsigned *)from, bytes / 4);
    else
        memcpy_async(group, (char *)to, bytes, (const char *)from, bytes);
}

template <class Group> __AMBI_DEVICE void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> __AMBI_DEVICE void wait_prior(const Group &group) { group.sync(); }

} // namespace cooperative_groups
