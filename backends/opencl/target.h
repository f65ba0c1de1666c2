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

/* A device, and the caller's ways to ask about it. A query that fails counts as a missing feature. */
typedef struct {
    __typeof__(&clGetDeviceInfo) get_info;
    __typeof__(&clGetPlatformInfo) get_platform_info;
    cl_device_id device;
} device_queries;

spirv_target opencl_describe_target(device_queries queries);
opencl_driver opencl_identify_driver(device_queries queries);

/* `list` is the answer to a query for extensions. */
bool opencl_lists_extension(const char *list, const char *extension);

/* Whether the device has the calls of OpenCL 1.2, and the 64-bit integers that the embedded profile may leave out. */
bool opencl_meets_minimum(device_queries queries);

#endif
