/* Barriers, fences, and the intrinsics for integers, floats and memory. */
#pragma once
#pragma clang system_header

/* ---- Barriers and fences ---- */

__device__ void __spirv_ControlBarrier(int execution, int memory, int semantics);
__device__ void __spirv_MemoryBarrier(int memory, int semantics);

__AMBI_DEVICE void __syncthreads() {
    __spirv_ControlBarrier(__ambi::block_scope, __ambi::block_scope, __ambi::all_memory_in_order);
}
/* A work-group function would need every thread, also those that have returned. */
__AMBI_DEVICE int __syncthreads_count(int predicate) {
    __shared__ int count;
    __syncthreads();
    count = 0;
    __syncthreads();
    if (predicate) __scoped_atomic_fetch_add(&count, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    __syncthreads();
    return count;
}
__AMBI_DEVICE int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
__AMBI_DEVICE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }

__AMBI_DEVICE void __threadfence_block() { __spirv_MemoryBarrier(__ambi::block_scope, __ambi::all_memory_in_order); }
__AMBI_DEVICE void __threadfence() { __spirv_MemoryBarrier(__ambi::device_scope, __ambi::all_memory_in_order); }
__AMBI_DEVICE void __threadfence_system() { __threadfence(); }

__AMBI_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__AMBI_DEVICE void __brkpt() { __builtin_trap(); }
__AMBI_DEVICE void __nanosleep(unsigned) {} /* it may sleep for no time at all */

/* ---- Where a pointer leads. Constant memory counts as global. ---- */

extern "C" {
__device__ __attribute__((address_space(1))) char *__to_global(const void *);
__device__ __attribute__((address_space(3))) char *__to_local(const void *);
}

__AMBI_DEVICE unsigned __isGlobal(const void *pointer) { return __to_global(pointer) != nullptr; }
__AMBI_DEVICE unsigned __isShared(const void *pointer) { return __to_local(pointer) != nullptr; }
__AMBI_DEVICE unsigned __isConstant(const void *) { return 0; }
__AMBI_DEVICE unsigned __isLocal(const void *pointer) { return !__isGlobal(pointer) && !__isShared(pointer); }

/* ---- Loads and stores with a hint for the caches ---- */

namespace __ambi {

template <size_t size> struct word { using type = unsigned long long; };
template <> struct word<1> { using type = unsigned char; };
template <> struct word<2> { using type = unsigned short; };
template <> struct word<4> { using type = unsigned; };

/* Sees what other blocks have written. */
template <class T> __AMBI_DEVICE T load_afresh(const T *address) {
    using Word = typename word<alignof(T)>::type;
    struct {
        Word at[sizeof(T) / sizeof(Word)];
    } words;
#pragma unroll
    for (size_t i = 0; i < sizeof(T) / sizeof(Word); i++) words.at[i] = ((const volatile Word *)address)[i];
    return bits_as<T>(words);
}

} // namespace __ambi

template <class T> __AMBI_DEVICE T __ldg(const T *address) { return *address; }
template <class T> __AMBI_DEVICE T __ldca(const T *address) { return *address; }
template <class T> __AMBI_DEVICE T __ldcs(const T *address) { return *address; }
template <class T> __AMBI_DEVICE T __ldlu(const T *address) { return *address; }
template <class T> __AMBI_DEVICE T __ldcg(const T *address) { return __ambi::load_afresh(address); }
template <class T> __AMBI_DEVICE T __ldcv(const T *address) { return __ambi::load_afresh(address); }
template <class T> __AMBI_DEVICE void __stwb(T *address, __ambi::same_as<T> value) { *address = value; }
template <class T> __AMBI_DEVICE void __stcg(T *address, __ambi::same_as<T> value) { *address = value; }
template <class T> __AMBI_DEVICE void __stcs(T *address, __ambi::same_as<T> value) { *address = value; }
template <class T> __AMBI_DEVICE void __stwt(T *address, __ambi::same_as<T> value) { *address = value; }

#include "intrinsics/floats.h"
#include "intrinsics/integers.h"
#include "intrinsics/special_functions.h"
