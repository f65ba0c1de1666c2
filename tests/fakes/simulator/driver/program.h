/* The simulated compiler: from SPIR-V or a native binary to an OpenCL program. */
#ifndef AMBI_SIM_PROGRAM_H
#define AMBI_SIM_PROGRAM_H

#include "device.h"
#include "opencl.h"
#include "spirv/spirv.h"

typedef struct {
    void *native_binary;
    size_t native_size;
    bool has_large_offsets; /* it was built for buffers over 4 GiB */
    spirv_module *module;
    spirv_output *output;
    cl_program built;
    cl_mem variables; /* those of program scope, or NULL */
} sim_program;

/* Call it without the lock. On failure there is nothing to free but `log`, which is either NULL or from malloc. */
ze_result_t program_build(sim_program *program, const sim_device *device, const ze_module_desc_t *desc, char **log);
void program_free(sim_program *program);

#endif
