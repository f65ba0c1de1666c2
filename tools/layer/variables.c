#include "tools/layer/variables.h"

#include <stdlib.h>

cl_int reset_variables(layer_program *program, device_list devices) {
    program_build *build = &program->build;
    const spirv_variables *variables = &build->output->variables;
    if (!variables->size) return CL_SUCCESS;
    if (!build->variables) build->variables = calloc(program->devices.count, sizeof *build->variables);
    if (!build->variables) return CL_OUT_OF_HOST_MEMORY;
    build->variables_count = program->devices.count;

    void *bytes = spirv_copy_variables(variables);
    cl_int status = bytes ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < devices.count && status == CL_SUCCESS; i++) {
        cl_mem *buffer = &build->variables[device_index(program->devices, devices.ids[i])];
        if (*buffer) driver.clReleaseMemObject(*buffer);
        *buffer = driver.clCreateBuffer(program->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                        (size_t)variables->size, bytes, &status);
    }
    free(bytes);
    return status;
}

void drop_variables(program_build *build) {
    for (cl_uint i = 0; i < build->variables_count; i++)
        if (build->variables[i]) driver.clReleaseMemObject(build->variables[i]);
    free(build->variables);
    build->variables = NULL;
    build->variables_count = 0;
}

cl_int bind_variables(const layer_program *program, cl_kernel kernel, cl_uint index, cl_device_id device) {
    const program_build *build = &program->build;
    cl_uint at = device ? device_index(program->devices, device) : 0;
    while (!device && at < build->variables_count && !build->variables[at]) at++;
    if (at == build->variables_count || !build->variables[at]) return CL_INVALID_PROGRAM_EXECUTABLE;
    return driver.clSetKernelArg(kernel, index, sizeof(cl_mem), &build->variables[at]);
}

bool has_setup(const layer_program *program) {
    return program->build.output && program->build.output->setup.entry;
}

static cl_int run_setup_on(const layer_program *program, cl_kernel setup, cl_device_id device) {
    const size_t one = 1;
    cl_int status = program->build.variables ? bind_variables(program, setup, 0, device) : CL_SUCCESS;
    cl_command_queue queue =
        status == CL_SUCCESS ? driver.clCreateCommandQueue(program->context, device, 0, &status) : NULL;
    if (!queue) return status;
    status = driver.clEnqueueNDRangeKernel(queue, setup, 1, NULL, &one, &one, 0, NULL, NULL);
    if (status == CL_SUCCESS) status = driver.clFinish(queue);
    driver.clReleaseCommandQueue(queue);
    return status;
}

cl_int run_setup(const layer_program *program, device_list devices) {
    if (!has_setup(program)) return CL_SUCCESS;
    cl_int status;
    cl_kernel setup = driver.clCreateKernel(program->build.translated, program->build.output->setup.entry, &status);
    if (!setup) return status;
    for (cl_uint i = 0; i < devices.count && status == CL_SUCCESS; i++)
        status = run_setup_on(program, setup, devices.ids[i]);
    driver.clReleaseKernel(setup);
    return status;
}
