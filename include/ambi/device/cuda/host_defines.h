/* CUDA's keywords, and what the other headers build on. */
#pragma once
#pragma clang system_header

#include <stddef.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __managed__ __attribute__((device))
/* With its own attribute, clang takes a static one for never changing unless host code in the same file names it. */
#define __constant__ __attribute__((device))

/* clang would give a kernel a calling convention that no pointer to a function has. Asking for one that the target
 * lacks leaves it a plain function, and `ambi compile` knows it by its section. */
#define __global__ __attribute__((global, pascal, section("ambi.kernel")))
#pragma clang diagnostic ignored "-Wignored-attributes"

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

/* These only guide NVIDIA's compiler. */
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __grid_constant__
#define __device_builtin__

#define CUDARTAPI
#define CUDART_CB

#define __AMBI_DEVICE static __device__ __forceinline__
#define __AMBI_ANYWHERE static __host__ __device__ __forceinline__

/* Ends the declaration of a function that no device has. A kernel that calls it is refused for this reason. */
#define __AMBI_REFUSED(reason) __asm__("ambi.refusal: " reason)

namespace __ambi {

/* SPIR-V's numbers for them. */
enum : int { device_scope = 1, block_scope = 2 };
enum : int { all_memory_in_order = 0x10 | 0x100 | 0x200 };

template <bool> struct provided {};
template <> struct provided<true> { template <class T> using type = T; };

/* The type T, for an overload that exists only if the condition holds. */
template <bool condition, class T> using only_if = typename provided<condition>::template type<T>;

/* Keeps a parameter out of the deduction of T. */
template <class T> struct identity { using type = T; };
template <class T> using same_as = typename identity<T>::type;

template <class To, class From> __AMBI_ANYWHERE To bits_as(From value) { return __builtin_bit_cast(To, value); }

} // namespace __ambi
