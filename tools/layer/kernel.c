/* Kernels of translated programs. They are the driver's own objects. The layer remembers them to keep their program
 * alive, to describe them as the module does, and to set their hidden argument. */
#include "tools/layer/kernel.h"

#include "tools/layer/variables.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static layer_kernel *kernels;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

/* Until some kernel has one, setting an argument needs no look-up. */
static atomic_bool has_hidden_arguments;

/* Until it depends on the device for some kernel, a launch needs none either. */
static atomic_bool has_several_states;

layer_kernel *kernel_find(cl_kernel handle) {
    layer_kernel *kernel;
    pthread_mutex_lock(&table_lock);
    HASH_FIND_PTR(kernels, &handle, kernel);
    pthread_mutex_unlock(&table_lock);
    return kernel;
}

static cl_kernel discard(cl_kernel handle, cl_int status, cl_int *status_out) {
    driver.clReleaseKernel(handle);
    return with_status(NULL, status, status_out);
}

/* Records a new kernel of the driver, or releases it and returns NULL. The program's lock is held. */
static cl_kernel adopt(layer_program *program, cl_kernel handle, const spirv_kernel *source, cl_int *status) {
    if (!handle) return NULL;
    if (source && program->build.variables) {
        atomic_store(&has_hidden_arguments, true);
        if (program->build.variables_count > 1) atomic_store(&has_several_states, true);
        cl_int set = bind_variables(program, handle, source->arg_count, NULL);
        if (set != CL_SUCCESS) return discard(handle, set, status);
    }
    layer_kernel *kernel = malloc(sizeof *kernel);
    bool added = false;
    if (kernel) {
        *kernel = (layer_kernel){.handle = handle,
                                 .program = program,
                                 .source = source,
                                 .launch_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .references = 1};
        pthread_mutex_lock(&table_lock);
        HASH_ADD_PTR(kernels, handle, kernel);
        added = kernel->hh.tbl != NULL;
        pthread_mutex_unlock(&table_lock);
    }
    if (!added) {
        free(kernel);
        return discard(handle, CL_OUT_OF_HOST_MEMORY, status);
    }
    program->kernel_count++;
    program_retain(program);
    return handle;
}

static cl_int CL_API_CALL retain_kernel(cl_kernel handle) {
    layer_kernel *kernel;
    pthread_mutex_lock(&table_lock);
    HASH_FIND_PTR(kernels, &handle, kernel);
    if (kernel) kernel->references++;
    pthread_mutex_unlock(&table_lock);
    return driver.clRetainKernel(handle);
}

static cl_int CL_API_CALL release_kernel(cl_kernel handle) {
    layer_kernel *kernel;
    pthread_mutex_lock(&table_lock);
    HASH_FIND_PTR(kernels, &handle, kernel);
    bool was_last = kernel && --kernel->references == 0;
    if (was_last) HASH_DEL(kernels, kernel);
    pthread_mutex_unlock(&table_lock);

    cl_int status = driver.clReleaseKernel(handle);
    if (was_last) {
        pthread_mutex_lock(&kernel->program->lock);
        kernel->program->kernel_count--;
        pthread_mutex_unlock(&kernel->program->lock);
        program_release(kernel->program);
        pthread_mutex_destroy(&kernel->launch_lock);
        free(kernel);
    }
    return status;
}

/* ---- Creation: the program's lock is held in all but the entry points ---- */

static cl_kernel create_named(layer_program *program, const char *name, cl_int *status) {
    if (!program_is_executable(program)) return with_status(NULL, CL_INVALID_PROGRAM_EXECUTABLE, status);
    if (!name) return with_status(NULL, CL_INVALID_VALUE, status);

    const spirv_reflection *reflection = program->module ? spirv_reflect(program->module) : NULL;
    for (uint32_t i = 0; reflection && i < reflection->kernel_count; i++) {
        if (strcmp(reflection->kernels[i].name, name) != 0) continue;
        const char *entry = program->build.output->kernels[i].entry;
        if (!entry) return with_status(NULL, CL_INVALID_KERNEL_NAME, status);
        cl_kernel handle = driver.clCreateKernel(program->build.translated, entry, status);
        return adopt(program, handle, &reflection->kernels[i], status);
    }
    if (!program->has_source) return with_status(NULL, CL_INVALID_KERNEL_NAME, status);
    return adopt(program, driver.clCreateKernel(program->build.translated, name, status), NULL, status);
}

static cl_kernel CL_API_CALL create_kernel(cl_program handle, const char *name, cl_int *status) {
    layer_program *program = program_find(handle);
    if (!program) return driver.clCreateKernel(handle, name, status);
    pthread_mutex_lock(&program->lock);
    cl_kernel kernel = create_named(program, name, status);
    pthread_mutex_unlock(&program->lock);
    return kernel;
}

static cl_kernel adopt_unnamed(layer_program *program, cl_kernel handle, cl_int *status) {
    size_t size = 0;
    driver.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *entry = calloc(size + 1, 1);
    if (!entry) return discard(handle, CL_OUT_OF_HOST_MEMORY, status);
    driver.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, entry, NULL);
    const spirv_kernel *source = program_kernel_of_entry(program, entry);
    free(entry);
    return adopt(program, handle, source, status);
}

/* The driver's own call would include the setup, which is no kernel of the module's. */
static cl_int create_in_driver(const layer_program *program, cl_uint capacity, cl_kernel *created, cl_uint *count) {
    const program_build *build = &program->build;
    if (!has_setup(program)) return driver.clCreateKernelsInProgram(build->translated, capacity, created, count);
    *count = program_kernel_count(program);
    if (created && capacity < *count) return CL_INVALID_VALUE;
    cl_int status = CL_SUCCESS;
    cl_uint made = 0;
    for (const spirv_emitted_kernel *at = build->output->kernels; created && made < *count; at++) {
        if (!at->entry) continue;
        created[made] = driver.clCreateKernel(build->translated, at->entry, &status);
        if (!created[made]) break;
        made++;
    }
    while (status != CL_SUCCESS && made > 0) driver.clReleaseKernel(created[--made]);
    return status;
}

static cl_int CL_API_CALL create_kernels(cl_program handle, cl_uint capacity, cl_kernel *created, cl_uint *count_out) {
    layer_program *program = program_find(handle);
    if (!program) return driver.clCreateKernelsInProgram(handle, capacity, created, count_out);

    cl_uint count = 0;
    cl_int status = CL_INVALID_PROGRAM_EXECUTABLE;
    pthread_mutex_lock(&program->lock);
    if (program_is_executable(program)) status = create_in_driver(program, capacity, created, &count);
    cl_uint made = status == CL_SUCCESS && created ? count : 0;
    for (cl_uint i = 0; i < made; i++) created[i] = adopt_unnamed(program, created[i], &status);
    pthread_mutex_unlock(&program->lock);

    for (cl_uint i = 0; status != CL_SUCCESS && i < made; i++)
        if (created[i]) release_kernel(created[i]);
    if (status == CL_SUCCESS && count_out) *count_out = count;
    return status;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel handle, cl_int *status) {
    cl_kernel clone = driver.clCloneKernel(handle, status);
    layer_kernel *kernel = kernel_find(handle);
    if (!kernel) return clone;
    pthread_mutex_lock(&kernel->program->lock);
    clone = adopt(kernel->program, clone, kernel->source, status);
    pthread_mutex_unlock(&kernel->program->lock);
    return clone;
}

/* ---- Arguments ---- */

static bool is_hidden(cl_kernel handle, cl_uint index) {
    const layer_kernel *kernel = atomic_load(&has_hidden_arguments) ? kernel_find(handle) : NULL;
    return kernel && kernel->source && index >= kernel->source->arg_count;
}

static cl_int CL_API_CALL set_arg(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    return is_hidden(handle, index) ? CL_INVALID_ARG_INDEX : driver.clSetKernelArg(handle, index, size, value);
}

static cl_int CL_API_CALL set_arg_pointer(cl_kernel handle, cl_uint index, const void *pointer) {
    return is_hidden(handle, index) ? CL_INVALID_ARG_INDEX : driver.clSetKernelArgSVMPointer(handle, index, pointer);
}

/* ---- Launches ---- */

/* NULL unless the kernel's hidden argument depends on the device. */
static layer_kernel *find_with_several_states(cl_kernel handle) {
    layer_kernel *kernel = atomic_load(&has_several_states) ? kernel_find(handle) : NULL;
    return kernel && kernel->source && kernel->program->build.variables_count > 1 ? kernel : NULL;
}

static cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                        const size_t *offset, const size_t *size, const size_t *group,
                                        cl_uint wait_count, const cl_event *waits, cl_event *event) {
    layer_kernel *kernel = find_with_several_states(handle);
    if (!kernel)
        return driver.clEnqueueNDRangeKernel(queue, handle, dimensions, offset, size, group, wait_count, waits, event);

    cl_device_id device;
    cl_int status = driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    if (status != CL_SUCCESS) return status;
    pthread_mutex_lock(&kernel->launch_lock);
    status = bind_variables(kernel->program, handle, kernel->source->arg_count, device);
    if (status == CL_SUCCESS)
        status =
            driver.clEnqueueNDRangeKernel(queue, handle, dimensions, offset, size, group, wait_count, waits, event);
    pthread_mutex_unlock(&kernel->launch_lock);
    return status;
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel handle, cl_uint wait_count,
                                       const cl_event *waits, cl_event *event) {
    const size_t one = 1;
    if (!find_with_several_states(handle)) return driver.clEnqueueTask(queue, handle, wait_count, waits, event);
    return enqueue_range(queue, handle, 1, NULL, &one, &one, wait_count, waits, event);
}

void intercept_kernels(cl_icd_dispatch *table) {
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clRetainKernel = retain_kernel;
    table->clReleaseKernel = release_kernel;
    table->clSetKernelArg = set_arg;
    table->clSetKernelArgSVMPointer = set_arg_pointer;
    table->clEnqueueNDRangeKernel = enqueue_range;
    table->clEnqueueTask = enqueue_task;
}
