/* Puts a kernel's fault into words. */
#ifndef AMBI_RUNTIME_CORE_FAULT_MESSAGE_H
#define AMBI_RUNTIME_CORE_FAULT_MESSAGE_H

#include "base/error.h"
#include "spirv/kernel_fault.h"

/* Sets the thread's message, and gives AMBI_ERROR_KERNEL_FAULT. */
ambi_status fault_describe(const spirv_kernel_fault *fault);

#endif
