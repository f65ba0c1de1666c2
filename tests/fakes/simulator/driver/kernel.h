/* Modules and kernels. */
#ifndef AMBI_SIM_KERNEL_H
#define AMBI_SIM_KERNEL_H

#include "program.h"

typedef struct {
    sim_object object;
    sim_program program;
} sim_module;

typedef struct {
    bool is_set;
    size_t offset;           /* of its value in the kernel's `values` */
    sim_object *resource;    /* the allocation, image or sampler, retained; or NULL */
    uint64_t pending_thread; /* set it, and no launch has taken it yet; or 0 */
    uint64_t robbed_thread;  /* set it, and another thread replaced that value before any launch; or 0 */
} sim_argument;

/* What a launch takes from its kernel when it is appended, besides the arguments. */
typedef struct {
    uint32_t group_size[3]; /* zeros until it is set */
    uint32_t global_offset[3];
    ze_kernel_indirect_access_flags_t indirect_access;
} sim_kernel_state;

typedef struct {
    sim_object object;
    const sim_module *module;
    const spirv_kernel *signature;
    cl_kernel compiled;
    size_t local_memory; /* without that of arguments */
    sim_kernel_state state;

    /* Each argument as OpenCL takes it: its bytes, an address, an OpenCL object, or the size of local memory. */
    char *values;
    size_t values_size;
    sim_argument arguments[];
} sim_kernel;

#endif
