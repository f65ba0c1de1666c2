/* The OpenCL CPU device that really runs the kernels. It is opened on first use. */
#ifndef AMBI_SIM_OPENCL_H
#define AMBI_SIM_OPENCL_H

#include "spirv/target.h"

#include <CL/cl.h>

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    spirv_target target;
} sim_opencl;

/* Needs no lock. */
const sim_opencl *opencl(void);

/* Call it without the lock. NULL, and a log from malloc, if the build fails. */
cl_program opencl_build(const char *source, const char *options, char **log);

/* The simulator checks a call before OpenCL sees it, so an error there is the simulator's own. */
void opencl_check(cl_int status, const char *call);

#endif
