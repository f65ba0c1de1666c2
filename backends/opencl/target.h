/* Describes an OpenCL device to spirv/. The layer and the Level Zero simulator use it too. */
#ifndef AMBI_BACKENDS_OPENCL_TARGET_H
#define AMBI_BACKENDS_OPENCL_TARGET_H

#include "spirv/drivers/compilers.h"

#include <CL/cl.h>
#include <stdbool.h>

typedef struct {
    spirv_driver kind;
    uint32_t version; /* the major one */
} opencl_driver;

/* `get_info` is the caller's way to clGetDeviceInfo. A query that fails counts as a missing feature. */
spirv_target opencl_describe_target(__typeof__(&clGetDeviceInfo) get_info, cl_device_id device);
opencl_driver opencl_identify_driver(__typeof__(&clGetDeviceInfo) get_info, cl_device_id device);

/* `list` is the answer to a query for extensions. */
bool opencl_lists_extension(const char *list, const char *extension);

/* Whether the device has the calls of OpenCL 1.2, and the 64-bit integers that the embedded profile may leave out. */
bool opencl_meets_minimum(__typeof__(&clGetDeviceInfo) get_info, cl_device_id device);

#endif
