#include "tests/fakes/opencl/layer.h"

#include <string.h>

cl_int layer_answer(const void *bytes, size_t size, void *value, size_t *used) {
    if (value) memcpy(value, bytes, size);
    if (used) *used = size;
    return CL_SUCCESS;
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    return layer_answer(&version, sizeof version, param_value, param_value_size_ret);
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                          const cl_icd_dispatch **layer_dispatch_ret) {
    cl_uint entries = sizeof *target_dispatch / sizeof(void *);
    *num_entries_ret = entries < num_entries ? entries : num_entries;
    *layer_dispatch_ret = layer_start(target_dispatch);
    return CL_SUCCESS;
}
