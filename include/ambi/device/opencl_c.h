/* `ambi compile` and ambi_add_kernels() include this before a source in OpenCL C or C++ for OpenCL. It makes clang
 * offer what a driver would. */
#ifndef AMBI_DEVICE_OPENCL_C_H
#define AMBI_DEVICE_OPENCL_C_H

#pragma clang system_header

/* A driver defines the version of its device. The language's own is the one that is sure to hold. */
#ifndef __OPENCL_VERSION__
#if defined(__OPENCL_C_VERSION__)
#define __OPENCL_VERSION__ __OPENCL_C_VERSION__
#elif __OPENCL_CPP_VERSION__ == 100
#define __OPENCL_VERSION__ 200
#else
#define __OPENCL_VERSION__ 300
#endif
#endif

/* To a driver, both `inline` and `extern inline` define a function. In C99 the first does not, and in GNU C89 the
 * second does not. Nothing is inlined here: always_inline is only recorded in the module, where it lets several linked
 * files define the function. */
#if !defined(__cplusplus) && !defined(inline)
#define inline __attribute__((unused, always_inline))
#define __inline inline
#define __inline__ inline
#endif

/* Producers drop a trap. Ambi knows it by the end of its block, which only the optimiser would add. */
#define __builtin_trap() (__builtin_trap(), __builtin_unreachable())

/* Ambi provides a required size on every device. */
#ifndef cl_intel_required_subgroup_size
#define cl_intel_required_subgroup_size 1
#endif

/* clang's own header announces these, but Ambi cannot run them. */
#undef cl_arm_integer_dot_product_accumulate_int16
#undef cl_arm_integer_dot_product_accumulate_int8
#undef cl_arm_integer_dot_product_accumulate_saturate_int8
#undef cl_arm_integer_dot_product_int8
#undef cl_intel_bfloat16_conversions
#undef cl_intel_subgroup_buffer_prefetch
#undef cl_khr_kernel_clock
#undef cl_khr_subgroup_named_barrier
#undef __opencl_c_ext_fp16_global_atomic_add
#undef __opencl_c_ext_fp16_global_atomic_load_store
#undef __opencl_c_ext_fp16_global_atomic_min_max
#undef __opencl_c_ext_fp16_local_atomic_add
#undef __opencl_c_ext_fp16_local_atomic_load_store
#undef __opencl_c_ext_fp16_local_atomic_min_max
#undef __opencl_c_kernel_clock_scope_device
#undef __opencl_c_kernel_clock_scope_sub_group
#undef __opencl_c_kernel_clock_scope_work_group

#endif
