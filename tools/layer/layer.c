/* The two functions that the OpenCL loader calls, and the helpers of layer.h. */
#include "tools/layer/layer.h"

#include <CL/cl_layer.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define EXPORT __attribute__((visibility("default")))
#define ENTRY_COUNT (sizeof(cl_icd_dispatch) / sizeof(void *))

/* The last entry that the layer calls or replaces. */
#define ENTRIES_NEEDED (offsetof(cl_icd_dispatch, clSetProgramSpecializationConstant) / sizeof(void *) + 1)

cl_icd_dispatch driver;
layer_settings settings;

void layer_log(const char *format, ...) {
    if (!settings.logs) return;
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("ambi-cl-layer: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

cl_int reply_bytes(query_reply reply, const void *bytes, size_t size) {
    if (reply.value && reply.capacity < size) return CL_INVALID_VALUE;
    if (reply.value && size) memcpy(reply.value, bytes, size);
    if (reply.size) *reply.size = size;
    return CL_SUCCESS;
}

cl_int reply_text(query_reply reply, const char *text) {
    return reply_bytes(reply, text, strlen(text) + 1);
}

cl_int reply_uint(query_reply reply, cl_uint number) {
    return reply_bytes(reply, &number, sizeof number);
}

cl_int reply_and_free(query_reply reply, char *text) {
    cl_int status = text ? reply_text(reply, text) : CL_OUT_OF_HOST_MEMORY;
    free(text);
    return status;
}

void *with_status(void *object, cl_int status, cl_int *status_out) {
    if (status_out) *status_out = status;
    return object;
}

static bool variable_is(const char *name, const char *expected) {
    const char *value = getenv(name);
    return strcasecmp(value ? value : "", expected) == 0;
}

static layer_settings read_settings(void) {
    layer_settings result = {
        .policy = TRANSLATE_WHERE_NEEDED,
        .offers_fp16 = variable_is("AMBI_LAYER_FP16", "on") || variable_is("AMBI_LAYER_FP16", "1"),
        .logs = !variable_is("AMBI_LOG", "") && !variable_is("AMBI_LOG", "off"),
    };
    if (variable_is("AMBI_SPIRV", "translate")) result.policy = TRANSLATE_ALWAYS;
    if (variable_is("AMBI_SPIRV", "native")) result.policy = TRANSLATE_NEVER;
    return result;
}

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                                         size_t *param_value_size_ret) {
    query_reply reply = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_LAYER_API_VERSION: return reply_uint(reply, CL_LAYER_API_VERSION_100);
    case CL_LAYER_NAME: return reply_text(reply, "Ambi SPIR-V layer");
    default: return CL_INVALID_VALUE;
    }
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    static cl_icd_dispatch table;
    static atomic_flag started = ATOMIC_FLAG_INIT;

    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || num_entries < ENTRIES_NEEDED)
        return CL_INVALID_VALUE;
    /* Listed twice, the layer would end up below itself. */
    if (atomic_flag_test_and_set(&started)) return CL_INVALID_VALUE;

    size_t count = num_entries < ENTRY_COUNT ? num_entries : ENTRY_COUNT;
    memcpy(&driver, target_dispatch, count * sizeof(void *));
    settings = read_settings();
    table = driver;
    if (settings.policy != TRANSLATE_NEVER) {
        intercept_devices(&table);
        intercept_sub_devices(&table);
        intercept_programs(&table);
        intercept_program_info(&table);
        intercept_builds(&table);
        intercept_links(&table);
        intercept_binaries(&table);
        intercept_kernels(&table);
        intercept_kernel_info(&table);
    }
    *num_entries_ret = (cl_uint)count;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
