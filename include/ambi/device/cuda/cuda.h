/* CUDA's driver API is of no use to kernels. Sources include this from habit, or for the version. */
#pragma once
#pragma clang system_header

#include <stdint.h>

#define CUDA_VERSION CUDART_VERSION
