/* A driver with SPIR-V constructs globals before any kernel runs. The layer does that as the last step
 * of a build. */
#include "tools/layer/constructors.h"

#include "tools/layer/state.h"

static const char *constructor_entry(const layer_program *program, uint32_t index) {
    bool is_constructor = spirv_reflect(program->module)->kernels[index].is_constructor;
    return is_constructor ? program->build.output->kernels[index].entry : NULL;
}

bool has_constructors(const layer_program *program) {
    for (uint32_t i = 0; program->build.output && i < spirv_reflect(program->module)->kernel_count; i++)
        if (constructor_entry(program, i)) return true;
    return false;
}

static cl_int enqueue(const layer_program *program, cl_device_id device, cl_command_queue queue, const char *entry) {
    cl_int status;
    cl_kernel kernel = driver.clCreateKernel(program->build.translated, entry, &status);
    if (!kernel) return status;
    const size_t one = 1;
    if (program->build.states) status = bind_state(program, kernel, 0, device);
    if (status == CL_SUCCESS) status = driver.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (status == CL_SUCCESS) status = driver.clFinish(queue);
    driver.clReleaseKernel(kernel);
    return status;
}

static cl_int run_on(const layer_program *program, cl_device_id device) {
    cl_int status;
    cl_command_queue queue = driver.clCreateCommandQueue(program->context, device, 0, &status);
    if (!queue) return status;
    for (uint32_t i = 0; status == CL_SUCCESS && i < spirv_reflect(program->module)->kernel_count; i++) {
        const char *entry = constructor_entry(program, i);
        if (entry) status = enqueue(program, device, queue, entry);
    }
    driver.clReleaseCommandQueue(queue);
    return status;
}

cl_int run_constructors(const layer_program *program, device_list devices) {
    if (!has_constructors(program)) return CL_SUCCESS;
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < devices.count && status == CL_SUCCESS; i++) status = run_on(program, devices.ids[i]);
    return status;
}
