/* clBuildProgram and clCompileProgram. Compiling only fixes the specialisation constants. */
#include "tools/layer/build.h"

#include "tools/layer/options.h"
#include "tools/layer/variables.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The request ---- */

cl_int settle_request(const layer_program *program, build_request *request) {
    if (!request->notify && request->user_data) return CL_INVALID_VALUE;
    return settle_devices(program->devices, &request->devices);
}

bool driver_refuses_options(const layer_program *program, const build_request *request) {
    char *options = driver_options("", request->options);
    const char *source = "kernel void k(void) {}";
    cl_int status = CL_SUCCESS;
    cl_program trial =
        options && *options ? driver.clCreateProgramWithSource(program->context, 1, &source, NULL, &status) : NULL;
    if (trial) {
        status = driver.clCompileProgram(trial, request->devices.count, request->devices.ids, options, 0, NULL, NULL,
                                         NULL, NULL);
        driver.clReleaseProgram(trial);
    }
    free(options);
    return status == CL_INVALID_COMPILER_OPTIONS || status == CL_INVALID_BUILD_OPTIONS;
}

/* ---- The record of a build ---- */

void add_to_log(program_build *build, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    layer_log("%s", line);

    char *longer;
    if (asprintf(&longer, "%sambi: %s\n", build->log ? build->log : "", line) < 0) return;
    free(build->log);
    build->log = longer;
}

static void forget_devices(layer_program *program) {
    memset(program->build.covers, 0, program->devices.count * sizeof *program->build.covers);
}

/* A constant keeps its place in a list once it is set. */
static bool same_constants(const constant_list *earlier, const constant_list *later) {
    for (uint32_t i = 0; i < earlier->count; i++)
        if (earlier->values[i].bits != later->values[i].bits) return false;
    return earlier->count == later->count;
}

cl_int begin_build(layer_program *program, const char *options) {
    if (program->kernel_count) return CL_INVALID_OPERATION;
    char *copy = strdup(options ? options : "");
    if (!copy) return CL_OUT_OF_HOST_MEMORY;

    program_build *build = &program->build;
    free(build->options);
    free(build->log);
    build->options = copy;
    build->log = NULL;
    /* The one math option that makes results stricter, and so has to last through links and binaries. */
    bool divides_exactly = program->divides_exactly || (spirv_parse_math(copy) & SPIRV_MATH_ROUNDED_DIVISION);
    /* These two are all that a compiled object consists of, besides the module. */
    bool is_same = divides_exactly == build->divides_exactly && same_constants(&build->constants, &program->constants);
    if (build->binary_type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT && !is_same) forget_devices(program);
    build->divides_exactly = divides_exactly;
    copy_constants(&build->constants, &program->constants);
    return CL_SUCCESS;
}

/* There is one record, so other devices keep their place in it only if it still describes them. */
cl_int end_build(layer_program *program, const build_request *request, cl_int status, cl_program_binary_type type) {
    program_build *build = &program->build;
    if (status != CL_SUCCESS || type != build->binary_type) forget_devices(program);
    for (cl_uint i = 0; i < request->devices.count; i++)
        build->covers[device_index(program->devices, request->devices.ids[i])] = true;
    build->status = status == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    build->binary_type = status == CL_SUCCESS ? type : CL_PROGRAM_BINARY_TYPE_NONE;
    return status;
}

/* ---- Translation ---- */

/* Logs each kernel that was left out. A program fails only if none of its kernels is left. */
static bool keeps_a_kernel(layer_program *program, const spirv_output *output) {
    const spirv_reflection *reflection = spirv_reflect(program->module);
    uint32_t refused = 0;
    for (uint32_t i = 0; i < reflection->kernel_count; i++) {
        if (output->kernels[i].entry) continue;
        add_to_log(&program->build, "kernel '%s' is left out: %s", reflection->kernels[i].name,
                   output->kernels[i].refusal);
        refused++;
    }
    return refused == 0 || refused < reflection->kernel_count;
}

static cl_int print_module(layer_program *program, const build_request *request, spirv_output **output) {
    spirv_target target = common_target(request->devices);
    spirv_options options = {
        .format = SPIRV_FORMAT_OPENCL_C,
        .target = &target,
        .constants = program->build.constants.values,
        .constant_count = program->build.constants.count,
        .math = spirv_parse_math(request->options ? request->options : "") |
                (program->divides_exactly ? SPIRV_MATH_ROUNDED_DIVISION : 0),
        .variables = !program->has_source,
    };
    spirv_error error;
    spirv_status emitted = spirv_emit(program->module, &options, output, &error);
    if (emitted != SPIRV_OK) {
        add_to_log(&program->build, "%s", error.message);
        return emitted == SPIRV_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_BUILD_PROGRAM_FAILURE;
    }
    if (keeps_a_kernel(program, *output)) return CL_SUCCESS;
    spirv_output_free(*output);
    return CL_BUILD_PROGRAM_FAILURE;
}

static bool same_output(const spirv_output *a, const spirv_output *b) {
    const spirv_variables *one = &a->variables, *other = &b->variables;
    return strcmp(a->code, b->code) == 0 && one->size == other->size && one->initial_size == other->initial_size &&
           (!one->size || memcmp(one->initial, other->initial, one->initial_size) == 0);
}

/* Leaves the printed code in an unbuilt program of the driver. If the code is what the last build had, that build's
 * program stays, and with it what was built for other devices. */
static cl_int translate(layer_program *program, const build_request *request) {
    program_build *build = &program->build;
    spirv_output *output = NULL;
    cl_int status = print_module(program, request, &output);
    if (status != CL_SUCCESS) {
        drop_translation(build);
        return status;
    }
    if (build->translated && same_output(build->output, output)) {
        spirv_output_free(build->output);
    } else {
        if (build->translated) forget_devices(program);
        drop_translation(build);
        const char *source = output->code;
        build->translated = driver.clCreateProgramWithSource(program->context, 1, &source, NULL, &status);
    }
    build->output = output;
    if (status == CL_SUCCESS) status = reset_variables(program, request->devices);
    if (status != CL_SUCCESS) drop_translation(build);
    return status;
}

static cl_int construct_globals(layer_program *program, const build_request *request) {
    cl_int status = run_setup(program, request->devices);
    if (status == CL_SUCCESS) return status;
    add_to_log(&program->build, "running the constructors of globals failed with OpenCL error %d", status);
    drop_translation(&program->build);
    return CL_BUILD_PROGRAM_FAILURE;
}

cl_int translate_to(cl_program_binary_type type, layer_program *program, const build_request *request) {
    cl_int status = translate(program, request);
    if (status != CL_SUCCESS) return status;
    char *options = driver_options(program->build.output->build_options, request->options);
    if (!options) return CL_OUT_OF_HOST_MEMORY;

    cl_program translated = program->build.translated;
    device_list devices = request->devices;
    if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        status = driver.clBuildProgram(translated, devices.count, devices.ids, options, NULL, NULL);
    else
        status = driver.clCompileProgram(translated, devices.count, devices.ids, options, 0, NULL, NULL, NULL, NULL);
    free(options);
    bool is_ready = status == CL_SUCCESS && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return is_ready ? construct_globals(program, request) : status;
}

/* ---- Building and compiling ---- */

static cl_int build_or_compile(cl_program_binary_type type, layer_program *program, build_request *request) {
    cl_int status = settle_request(program, request);
    if (status != CL_SUCCESS) return status;
    if (type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT && driver_refuses_options(program, request))
        return CL_INVALID_COMPILER_OPTIONS;

    pthread_mutex_lock(&program->lock);
    status = begin_build(program, request->options);
    bool began = status == CL_SUCCESS;
    if (began) {
        if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
            status = translate_to(type, program, request);
        else
            drop_translation(&program->build);
        end_build(program, request, status, type);
    }
    pthread_mutex_unlock(&program->lock);

    if (began && request->notify) request->notify(program->handle, request->user_data);
    return status;
}

/* The module is only a part of such a program, so the executable that the link made stays as it is. */
static cl_int build_with_source(layer_program *program, build_request *request) {
    cl_int status = settle_request(program, request);
    if (status != CL_SUCCESS) return status;

    pthread_mutex_lock(&program->lock);
    bool is_built = program_is_executable(program) && !program->kernel_count;
    for (cl_uint i = 0; i < request->devices.count; i++) is_built &= program_covers(program, request->devices.ids[i]);
    pthread_mutex_unlock(&program->lock);

    if (is_built && request->notify) request->notify(program->handle, request->user_data);
    return is_built ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_int CL_API_CALL build_program(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                                        const char *options, build_callback notify, void *user_data) {
    layer_program *program = program_find(handle);
    if (!program) return driver.clBuildProgram(handle, device_count, devices, options, notify, user_data);
    if (!options || !*options) options = program->stored_options;
    build_request request = {{devices, device_count}, options, notify, user_data};
    /* OpenCL has no build of a linked program, but drivers take one. */
    if (program->has_source) return build_with_source(program, &request);
    if (!program->module || program->failed_to_link) return CL_INVALID_OPERATION;
    return build_or_compile(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, program, &request);
}

static cl_int CL_API_CALL compile_program(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                                          const char *options, cl_uint header_count, const cl_program *headers,
                                          const char **header_names, build_callback notify, void *user_data) {
    layer_program *program = program_find(handle);
    if (!program)
        return driver.clCompileProgram(handle, device_count, devices, options, header_count, headers, header_names,
                                       notify, user_data);
    if (!program->from_il) return CL_INVALID_OPERATION;
    build_request request = {{devices, device_count}, options, notify, user_data};
    return build_or_compile(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, program, &request);
}

void intercept_builds(cl_icd_dispatch *table) {
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
}
