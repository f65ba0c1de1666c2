/* Which devices the layer translates for, and what their compilers accept. */
#ifndef AMBI_TOOLS_LAYER_DEVICE_H
#define AMBI_TOOLS_LAYER_DEVICE_H

#include "spirv/target.h"
#include "tools/layer/layer.h"

typedef struct {
    const cl_device_id *ids;
    cl_uint count;
} device_list;

/* True if any of its devices needs translation, since one program serves them all. False for an invalid handle, which
 * is then the driver's to report. */
bool context_is_translated(cl_context context);
bool platform_is_translated(cl_platform_id platform);

/* The caller frees the list. NULL, with a count of 0, after a failure. */
cl_device_id *context_devices(cl_context context, cl_uint *count, cl_int *status);

/* `list.count` if the device is not in it. A sub-device also counts as its parent, which PoCL lists in its place. */
cl_uint device_index(device_list list, cl_device_id device);

/* Checks the device list of a call, and makes an empty one stand for all of `allowed`. */
cl_int settle_devices(device_list allowed, device_list *given);

/* What all of these devices accept. */
spirv_target common_target(device_list devices);

#endif
