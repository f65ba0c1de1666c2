/* threadIdx, blockIdx, blockDim and gridDim. They are no macros, since host code has variables of these names. */
#pragma once
#pragma clang system_header

#define __AMBI_AXIS(axis, number, query)                                                                               \
    __declspec(property(get = get_##axis)) unsigned axis;                                                              \
    __AMBI_DEVICE unsigned get_##axis() { return query(number); }

#define __AMBI_INDEX(name, query)                                                                                      \
    static constexpr __device__ struct __ambi_##name {                                                                 \
        __AMBI_AXIS(x, 0, query)                                                                                       \
        __AMBI_AXIS(y, 1, query)                                                                                       \
        __AMBI_AXIS(z, 2, query)                                                                                       \
        __device__ __forceinline__ operator uint3() const { return {x, y, z}; }                                        \
        __device__ __forceinline__ operator dim3() const { return {x, y, z}; }                                         \
    } name {                                                                                                           \
    }

__AMBI_INDEX(threadIdx, __builtin_spirv_local_invocation_id);
__AMBI_INDEX(blockIdx, __builtin_spirv_workgroup_id);
__AMBI_INDEX(blockDim, __builtin_spirv_workgroup_size);
__AMBI_INDEX(gridDim, __builtin_spirv_num_workgroups);
