/* Queries about kernels, answered from the module and not from the printed code. */
#include "tools/layer/kernel.h"

#include <stddef.h>

static cl_int CL_API_CALL get_kernel_info(cl_kernel handle, cl_kernel_info name, size_t capacity, void *value,
                                          size_t *size) {
    const layer_kernel *kernel = kernel_find(handle);
    query_reply reply = {capacity, value, size};
    if (kernel && name == CL_KERNEL_PROGRAM) return reply_bytes(reply, &kernel->program->handle, sizeof(cl_program));
    if (kernel && kernel->source && name == CL_KERNEL_FUNCTION_NAME) return reply_text(reply, kernel->source->name);
    if (kernel && kernel->source && name == CL_KERNEL_NUM_ARGS) return reply_uint(reply, kernel->source->arg_count);
    if (kernel && kernel->source && name == CL_KERNEL_ATTRIBUTES)
        return reply_text(reply, ""); /* only source has any */
    return driver.clGetKernelInfo(handle, name, capacity, value, size);
}

static cl_kernel_arg_address_qualifier address_qualifier(const spirv_arg *arg) {
    switch (arg->kind) {
    case SPIRV_ARG_BUFFER: return arg->is_constant ? CL_KERNEL_ARG_ADDRESS_CONSTANT : CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case SPIRV_ARG_IMAGE: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case SPIRV_ARG_LOCAL: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

static cl_kernel_arg_access_qualifier access_qualifier(const spirv_arg *arg) {
    if (arg->kind != SPIRV_ARG_IMAGE) return CL_KERNEL_ARG_ACCESS_NONE;
    if (!arg->may_write) return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return arg->may_read ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
}

static cl_int reply_type_qualifiers(const spirv_arg *arg, query_reply reply) {
    cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
    if (arg->is_const || arg->is_constant) qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
    if (arg->is_restrict) qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
    if (arg->is_volatile) qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
    return reply_bytes(reply, &qualifiers, sizeof qualifiers);
}

static cl_int CL_API_CALL get_arg_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                                       void *value, size_t *size) {
    const layer_kernel *kernel = kernel_find(handle);
    if (!kernel || !kernel->source) return driver.clGetKernelArgInfo(handle, index, name, capacity, value, size);
    if (index >= kernel->source->arg_count) return CL_INVALID_ARG_INDEX;

    const spirv_arg *arg = &kernel->source->args[index];
    query_reply reply = {capacity, value, size};
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply_uint(reply, address_qualifier(arg));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return reply_uint(reply, access_qualifier(arg));
    case CL_KERNEL_ARG_TYPE_NAME: return reply_text(reply, arg->base_type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply_type_qualifiers(arg, reply);
    case CL_KERNEL_ARG_NAME: return reply_text(reply, arg->name);
    default: return CL_INVALID_VALUE;
    }
}

/* ---- Sub-groups that the translator provides, of which the driver knows nothing ---- */

enum { MAX_DIMENSIONS = 3 };

/* 0 if the kernel uses the driver's sub-groups. */
static size_t provided_sub_group_size(const layer_kernel *kernel) {
    if (!kernel || !kernel->source) return 0;
    ptrdiff_t index = kernel->source - spirv_reflect(kernel->program->module)->kernels;
    return kernel->program->build.output->kernels[index].sub_group_size;
}

static cl_int reply_size(query_reply reply, size_t value) {
    return reply_bytes(reply, &value, sizeof value);
}

static size_t divide_up(size_t items, size_t width) {
    return (items + width - 1) / width;
}

static bool holds_sizes(size_t bytes) {
    return bytes && bytes % sizeof(size_t) == 0 && bytes <= MAX_DIMENSIONS * sizeof(size_t);
}

static cl_int reply_for_group(size_t width, cl_kernel_sub_group_info name, size_t input_size, const size_t *group,
                              query_reply reply) {
    if (!group || !holds_sizes(input_size)) return CL_INVALID_VALUE;
    size_t items = 1;
    for (size_t i = 0; i < input_size / sizeof *group; i++) items *= group[i];
    return reply_size(reply, name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ? divide_up(items, width) : width);
}

/* A one-dimensional group of that many sub-groups, or zeros if it would be too large. */
static cl_int reply_group_for_count(size_t width, size_t max_items, size_t input_size, const size_t *count,
                                    query_reply reply) {
    size_t size = reply.value ? reply.capacity : MAX_DIMENSIONS * sizeof(size_t);
    if (!count || input_size != sizeof *count || !holds_sizes(size)) return CL_INVALID_VALUE;
    bool fits = *count && *count <= max_items / width;
    size_t group[MAX_DIMENSIONS] = {fits ? *count * width : 0, fits, fits};
    return reply_bytes(reply, group, size);
}

static cl_int CL_API_CALL get_sub_group_info(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                                             size_t input_size, const void *input, size_t capacity, void *value,
                                             size_t *size) {
    size_t width = provided_sub_group_size(kernel_find(handle));
    if (!width) return driver.clGetKernelSubGroupInfo(handle, device, name, input_size, input, capacity, value, size);

    size_t max_items = 0;
    cl_int status =
        driver.clGetKernelWorkGroupInfo(handle, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof max_items, &max_items, NULL);
    if (status != CL_SUCCESS) return status;
    query_reply reply = {capacity, value, size};
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return reply_for_group(width, name, input_size, input, reply);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return reply_group_for_count(width, max_items, input_size, input, reply);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return reply_size(reply, divide_up(max_items, width));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply_size(reply, 0);
    default: return CL_INVALID_VALUE;
    }
}

void intercept_kernel_info(cl_icd_dispatch *table) {
    table->clGetKernelInfo = get_kernel_info;
    table->clGetKernelArgInfo = get_arg_info;
    table->clGetKernelSubGroupInfo = get_sub_group_info;
}
