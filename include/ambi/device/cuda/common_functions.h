/* What a kernel may use of the C library, and the standard headers that nvcc includes for every source. */
#pragma once
#pragma clang system_header

extern "C" {
__device__ int printf(const char *format, ...);
__device__ void __assert_fail(const char *expression, const char *file, unsigned line, const char *function) noexcept
    __attribute__((noreturn));
}

__device__ void *malloc(size_t) noexcept __AMBI_REFUSED("calls malloc() or new, but kernels have no heap");
__AMBI_DEVICE void free(void *) noexcept {} /* every virtual destructor has a form that calls it */
__device__ long clock() noexcept __AMBI_REFUSED("calls clock(), but kernels have no clock");
__device__ long long clock64() __AMBI_REFUSED("calls clock64(), but kernels have no clock");

__AMBI_DEVICE void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
__AMBI_DEVICE void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

/* What libstdc++'s constexpr functions call in place of `throw`, as in array::at() and std::visit(). */
#define __AMBI_THROWER(name)                                                                                           \
    template <class... T> __AMBI_DEVICE __attribute__((noreturn)) void __throw_##name(T...) { __builtin_trap(); }

namespace std {
__AMBI_THROWER(bad_optional_access)
__AMBI_THROWER(bad_variant_access)
__AMBI_THROWER(out_of_range)
__AMBI_THROWER(out_of_range_fmt)
} // namespace std

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <utility>
