/* `ambi compile` and ambi_add_kernels() include this before a CUDA source. It builds the language from what clang
 * offers for SPIR-V. The headers in cuda/ have the names that sources include, and that folder is on the search path.
 *
 * A function named __spirv_* and left undefined becomes the instruction of that name. */
#ifndef AMBI_DEVICE_CUDA_H
#define AMBI_DEVICE_CUDA_H

#pragma clang system_header

/* There clang gives kernels a size_t of 32 bits. Only a warning can be made fatal, which saves pages of further errors.
 */
#ifdef _WIN32
#pragma clang diagnostic fatal "-W#warnings"
#warning "a clang for Windows cannot compile CUDA to SPIR-V; make the module on Linux or in WSL, and it runs here too"
#endif

/* Sources take either of the first two to mean that they are compiled as CUDA. */
#define __NVCC__ 1
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 9
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1
#undef __CUDA_ARCH_LIST__
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__

/* The order matters. The device's overloads must come before the C++ library, which then takes them into std. */
/* clang-format off */
#include "cuda/host_defines.h"
#include "cuda/math_functions.h"
#include "cuda/common_functions.h"
#include "cuda/vector_types.h"
#include "cuda/device_launch_parameters.h"
#include "cuda/device_functions.h"
#include "cuda/device_atomic_functions.h"
#include "cuda/warp_functions.h"
#include "cuda/cuda_runtime.h"
/* clang-format on */

#endif
