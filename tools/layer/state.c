#include "tools/layer/state.h"

#include <stdlib.h>

cl_int reset_states(layer_program *program, device_list devices) {
    program_build *build = &program->build;
    if (!build->output->state) return CL_SUCCESS;
    if (!build->states) build->states = calloc(program->devices.count, sizeof *build->states);
    if (!build->states) return CL_OUT_OF_HOST_MEMORY;
    build->state_count = program->devices.count;

    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < devices.count && status == CL_SUCCESS; i++) {
        cl_mem *state = &build->states[device_index(program->devices, devices.ids[i])];
        if (*state) driver.clReleaseMemObject(*state);
        *state = driver.clCreateBuffer(program->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                       build->output->state_size, (void *)build->output->state, &status);
    }
    return status;
}

void drop_states(program_build *build) {
    for (cl_uint i = 0; i < build->state_count; i++)
        if (build->states[i]) driver.clReleaseMemObject(build->states[i]);
    free(build->states);
    build->states = NULL;
    build->state_count = 0;
}

cl_int bind_state(const layer_program *program, cl_kernel kernel, cl_uint index, cl_device_id device) {
    const program_build *build = &program->build;
    cl_uint at = device ? device_index(program->devices, device) : 0;
    while (!device && at < build->state_count && !build->states[at]) at++;
    if (at == build->state_count || !build->states[at]) return CL_INVALID_PROGRAM_EXECUTABLE;
    return driver.clSetKernelArg(kernel, index, sizeof(cl_mem), &build->states[at]);
}
