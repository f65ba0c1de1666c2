/* Queries about programs and their builds, answered as a driver with SPIR-V would. */
#include "tools/layer/program.h"
#include "tools/layer/variables.h"

#include <stdlib.h>
#include <string.h>

static size_t length_of_names(const layer_program *program) {
    const spirv_reflection *reflection = program->module ? spirv_reflect(program->module) : NULL;
    size_t length = 0;
    for (uint32_t i = 0; reflection && i < reflection->kernel_count; i++) length += strlen(reflection->kernels[i].name);
    return length;
}

/* The driver's list without the setup, and with each name as the module spells it. */
static cl_int reply_kernel_names(const layer_program *program, query_reply reply) {
    size_t size = 0;
    cl_int status = driver.clGetProgramInfo(program->build.translated, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    if (status != CL_SUCCESS) return status;

    char *entries = calloc(size + 1, 1);
    char *names = entries ? calloc(size + length_of_names(program) + 1, 1) : NULL;
    if (names && size) {
        driver.clGetProgramInfo(program->build.translated, CL_PROGRAM_KERNEL_NAMES, size, entries, NULL);
        char *end = names, *rest = NULL;
        for (char *entry = strtok_r(entries, ";", &rest); entry; entry = strtok_r(NULL, ";", &rest)) {
            const spirv_kernel *kernel = program_kernel_of_entry(program, entry);
            if (!kernel && has_setup(program)) continue;
            if (end != names) *end++ = ';';
            end = stpcpy(end, kernel ? kernel->name : entry);
        }
    }
    free(entries);
    return reply_and_free(reply, names);
}

static cl_int reply_program_info(layer_program *program, cl_program_info name, query_reply reply) {
    const program_build *build = &program->build;
    bool is_executable = program_is_executable(program);
    /* What the driver has linked is its own to describe, binaries and their devices too. */
    bool is_drivers = program->has_source && build->translated;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply_uint(reply, program_references(program));
    case CL_PROGRAM_SOURCE: return reply_text(reply, "");
    case CL_PROGRAM_IL: return reply_bytes(reply, program->code, program->from_il ? program->code_size : 0);
    case CL_PROGRAM_NUM_DEVICES:
        if (is_drivers) break;
        return reply_uint(reply, program->devices.count);
    case CL_PROGRAM_DEVICES:
        if (is_drivers) break;
        return reply_bytes(reply, program->devices.ids, program->devices.count * sizeof(cl_device_id));
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        if (is_drivers) break;
        return program_reply_binaries(program, name, reply);
    case CL_PROGRAM_KERNEL_NAMES:
        return is_executable ? reply_kernel_names(program, reply) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
        return is_executable ? reply_uint(reply, has_setup(program)) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return is_executable ? reply_uint(reply, CL_FALSE) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_NUM_KERNELS:
        if (!is_executable) return CL_INVALID_PROGRAM_EXECUTABLE;
        if (!program->has_source) return reply_bytes(reply, &(size_t){program_kernel_count(program)}, sizeof(size_t));
        break;
    default: break;
    }
    cl_program asked = build->translated ? build->translated : program->handle;
    return driver.clGetProgramInfo(asked, name, reply.capacity, reply.value, reply.size);
}

static cl_int CL_API_CALL get_program_info(cl_program handle, cl_program_info name, size_t capacity, void *value,
                                           size_t *size) {
    query_reply reply = {capacity, value, size};
    layer_program *program = program_find(handle);
    if (program) {
        pthread_mutex_lock(&program->lock);
        cl_int status = reply_program_info(program, name, reply);
        pthread_mutex_unlock(&program->lock);
        return status;
    }
    if (name == CL_PROGRAM_IL) {
        cl_context context = NULL;
        driver.clGetProgramInfo(handle, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
        if (context_is_translated(context)) return reply_bytes(reply, NULL, 0);
    }
    return driver.clGetProgramInfo(handle, name, capacity, value, size);
}

/* The layer's log, and then the driver's. */
static cl_int reply_build_log(const program_build *build, cl_device_id device, query_reply reply) {
    const char *own = build->log ? build->log : "";
    size_t size = 0;
    if (build->translated)
        driver.clGetProgramBuildInfo(build->translated, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(strlen(own) + size + 1, 1);
    if (log) {
        char *end = stpcpy(log, own);
        if (size) driver.clGetProgramBuildInfo(build->translated, device, CL_PROGRAM_BUILD_LOG, size, end, NULL);
    }
    return reply_and_free(reply, log);
}

static cl_int reply_build_info(const layer_program *program, cl_device_id device, cl_program_build_info name,
                               query_reply reply) {
    static const program_build none = {.status = CL_BUILD_NONE, .binary_type = CL_PROGRAM_BINARY_TYPE_NONE};
    const program_build *build = program_covers(program, device) ? &program->build : &none;
    if (name == CL_PROGRAM_BUILD_OPTIONS) return reply_text(reply, build->options ? build->options : "");
    if (name == CL_PROGRAM_BUILD_LOG) return reply_build_log(build, device, reply);
    if (name == CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE && build->variables)
        return reply_bytes(reply, &(size_t){(size_t)build->output->variables.size}, sizeof(size_t));

    /* The driver knows which devices a translated program was built for. */
    if (build->translated)
        return driver.clGetProgramBuildInfo(build->translated, device, name, reply.capacity, reply.value, reply.size);
    if (name == CL_PROGRAM_BUILD_STATUS) return reply_bytes(reply, &build->status, sizeof build->status);
    if (name == CL_PROGRAM_BINARY_TYPE) return reply_uint(reply, build->binary_type);
    return driver.clGetProgramBuildInfo(program->handle, device, name, reply.capacity, reply.value, reply.size);
}

static cl_int CL_API_CALL get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name,
                                         size_t capacity, void *value, size_t *size) {
    layer_program *program = program_find(handle);
    if (!program) return driver.clGetProgramBuildInfo(handle, device, name, capacity, value, size);
    if (device_index(program->devices, device) == program->devices.count) return CL_INVALID_DEVICE;

    pthread_mutex_lock(&program->lock);
    cl_int status = reply_build_info(program, device, name, (query_reply){capacity, value, size});
    pthread_mutex_unlock(&program->lock);
    return status;
}

void intercept_program_info(cl_icd_dispatch *table) {
    table->clGetProgramInfo = get_program_info;
    table->clGetProgramBuildInfo = get_build_info;
}
