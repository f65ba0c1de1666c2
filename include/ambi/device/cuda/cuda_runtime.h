/* Everything else that this header stands for has been included before the source. */
#pragma once
#pragma clang system_header

#include "cuda_runtime_api.h"

#define __CUDA_RUNTIME_H__ /* sources test for it */
