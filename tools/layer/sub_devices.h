/* Which device each sub-device was made from. */
#ifndef AMBI_TOOLS_LAYER_SUB_DEVICES_H
#define AMBI_TOOLS_LAYER_SUB_DEVICES_H

#include "tools/layer/layer.h"

/* NULL for a root device, and for a handle that never was a device. */
cl_device_id parent_of(cl_device_id device);

#endif
