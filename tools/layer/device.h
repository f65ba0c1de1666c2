/* Which devices the layer translates for, and what their compilers accept. */
#ifndef AMBI_TOOLS_LAYER_DEVICE_H
#define AMBI_TOOLS_LAYER_DEVICE_H

#include "spirv/target.h"
#include "tools/layer/layer.h"

/* True if any of its devices needs translation, since one program serves them all. False for an invalid handle, which
 * is then the driver's to report. */
bool context_is_translated(cl_context context);
bool platform_is_translated(cl_platform_id platform);

/* The caller frees the list. NULL, with a count of 0, after a failure. */
cl_device_id *context_devices(cl_context context, cl_uint *count, cl_int *status);

/* Checks a call's device list against the context; an empty list means all of its devices. */
cl_int check_devices(cl_context context, cl_uint count, const cl_device_id *devices);

/* What all the listed devices accept. */
cl_int common_target(cl_context context, cl_uint count, const cl_device_id *devices, spirv_target *target);

#endif
