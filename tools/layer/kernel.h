/* A kernel of a translated program. */
#ifndef AMBI_TOOLS_LAYER_KERNEL_H
#define AMBI_TOOLS_LAYER_KERNEL_H

#include "tools/layer/program.h"

typedef struct {
    cl_kernel handle;
    layer_program *program;      /* holds a reference */
    const spirv_kernel *source;  /* NULL for one that was linked in from OpenCL C */
    pthread_mutex_t launch_lock; /* held from setting the hidden argument until the launch has taken it */
    cl_uint references;          /* the application's; guarded by the table's lock */
    UT_hash_handle hh;
} layer_kernel;

/* NULL if the handle is not one of the layer's. The caller's own reference keeps the result alive. */
layer_kernel *kernel_find(cl_kernel handle);

#endif
