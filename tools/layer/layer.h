/* What every part of the layer shares: the driver's entry points, the settings, and how to answer a query. */
#ifndef AMBI_TOOLS_LAYER_LAYER_H
#define AMBI_TOOLS_LAYER_LAYER_H

#include <CL/cl_icd.h>
#include <stdbool.h>

typedef enum { TRANSLATE_WHERE_NEEDED, TRANSLATE_ALWAYS, TRANSLATE_NEVER } translation_policy;

typedef struct {
    translation_policy policy;
    bool offers_fp16;
    bool logs;
} layer_settings;

/* Both are written once, by clInitLayer. `driver` is whatever lies below this layer. */
extern cl_icd_dispatch driver;
extern layer_settings settings;

/* One line on standard error, if AMBI_LOG asks for it. */
void layer_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The last three parameters of every clGet...Info call. */
typedef struct {
    size_t capacity;
    void *value;
    size_t *size;
} query_reply;

cl_int reply_bytes(query_reply reply, const void *bytes, size_t size);
cl_int reply_text(query_reply reply, const char *text);
cl_int reply_uint(query_reply reply, cl_uint number);

/* Replies with `text` and frees it. NULL stands for a failed allocation. */
cl_int reply_and_free(query_reply reply, char *text);

/* For calls that return an object: stores `status` if the caller wants it, and gives `object`. */
void *with_status(void *object, cl_int status, cl_int *status_out);

/* Each part puts its own entry points into the layer's table. */
void intercept_devices(cl_icd_dispatch *table);
void intercept_sub_devices(cl_icd_dispatch *table);
void intercept_programs(cl_icd_dispatch *table);
void intercept_program_info(cl_icd_dispatch *table);
void intercept_builds(cl_icd_dispatch *table);
void intercept_links(cl_icd_dispatch *table);
void intercept_binaries(cl_icd_dispatch *table);
void intercept_kernels(cl_icd_dispatch *table);
void intercept_kernel_info(cl_icd_dispatch *table);

#endif
