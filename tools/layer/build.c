/* clBuildProgram, clCompileProgram and clLinkProgram.
 *
 * Compiling only fixes the specialisation constants. Modules are linked as SPIR-V and translated as a whole, so that
 * the translator sees every caller of a function. Each call ends before it returns, and then runs its callback.
 */
#include "tools/layer/constructors.h"
#include "tools/layer/device.h"
#include "tools/layer/link.h"
#include "tools/layer/options.h"
#include "tools/layer/program.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The one compile option that makes results stricter, and so has to last through links and binaries. */
#define EXACT_DIVISION "-cl-fp32-correctly-rounded-divide-sqrt"

typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

typedef struct {
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options;
    build_callback notify;
    void *user_data;
} build_request;

static cl_int check_request(cl_context context, const build_request *request) {
    if (!request->notify && request->user_data) return CL_INVALID_VALUE;
    return check_devices(context, request->device_count, request->devices);
}

/* ---- The record of a build: the program's lock is held, or nobody else has the program yet ---- */

__attribute__((format(printf, 2, 3))) static void add_to_log(program_build *build, const char *format, ...) {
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

static cl_int begin_build(layer_program *program, const char *options) {
    if (program->kernel_count) return CL_INVALID_OPERATION;
    char *copy = strdup(options ? options : "");
    if (!copy) return CL_OUT_OF_HOST_MEMORY;

    program_build *build = &program->build;
    free(build->options);
    free(build->log);
    build->options = copy;
    build->log = NULL;
    build->divides_exactly = program->divides_exactly || has_option(options, EXACT_DIVISION);
    copy_constants(&build->constants, &program->constants);
    return CL_SUCCESS;
}

static cl_int end_build(program_build *build, cl_int status, cl_program_binary_type type) {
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
    spirv_target target;
    cl_int status = common_target(program->context, request->device_count, request->devices, &target);
    if (status != CL_SUCCESS) return status;

    spirv_options options = {
        .format = SPIRV_FORMAT_OPENCL_C,
        .target = &target,
        .constants = program->build.constants.values,
        .constant_count = program->build.constants.count,
        .state_buffer = !program->has_source,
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
    cl_program kept = NULL;
    if (build->translated && strcmp(build->output->code, output->code) == 0) {
        kept = build->translated;
        build->translated = NULL;
    }
    drop_translation(build);
    build->output = output;
    const char *source = output->code;
    build->translated = kept ? kept : driver.clCreateProgramWithSource(program->context, 1, &source, NULL, &status);
    if (status == CL_SUCCESS && output->state)
        build->state = driver.clCreateBuffer(program->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                             output->state_size, (void *)output->state, &status);
    if (status != CL_SUCCESS) drop_translation(build);
    return status;
}

static cl_int construct_globals(layer_program *program, const build_request *request) {
    cl_int status = run_constructors(program, request->device_count, request->devices);
    if (status == CL_SUCCESS) return status;
    add_to_log(&program->build, "running the constructors of globals failed with OpenCL error %d", status);
    drop_translation(&program->build);
    return CL_BUILD_PROGRAM_FAILURE;
}

/* Has the driver make an executable or a compiled object of the module. */
static cl_int translate_to(cl_program_binary_type type, layer_program *program, const build_request *request) {
    cl_int status = translate(program, request);
    if (status != CL_SUCCESS) return status;
    char *required =
        driver_options(program->build.output->build_options, program->divides_exactly ? EXACT_DIVISION : "");
    char *options = required ? driver_options(required, request->options) : NULL;
    free(required);
    if (!options) return CL_OUT_OF_HOST_MEMORY;

    cl_program translated = program->build.translated;
    cl_uint count = request->device_count;
    if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        status = driver.clBuildProgram(translated, count, request->devices, options, NULL, NULL);
    else
        status = driver.clCompileProgram(translated, count, request->devices, options, 0, NULL, NULL, NULL, NULL);
    free(options);
    bool is_ready = status == CL_SUCCESS && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return is_ready ? construct_globals(program, request) : status;
}

/* ---- Building and compiling ---- */

static cl_int build_or_compile(cl_program_binary_type type, layer_program *program, const build_request *request) {
    cl_int status = check_request(program->context, request);
    if (status != CL_SUCCESS) return status;

    pthread_mutex_lock(&program->lock);
    status = begin_build(program, request->options);
    bool began = status == CL_SUCCESS;
    if (began) {
        if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
            status = translate_to(type, program, request);
        else
            drop_translation(&program->build);
        end_build(&program->build, status, type);
    }
    pthread_mutex_unlock(&program->lock);

    if (began && request->notify) request->notify(program->handle, request->user_data);
    return status;
}

static cl_int CL_API_CALL build_program(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                                        const char *options, build_callback notify, void *user_data) {
    layer_program *program = program_find(handle);
    if (!program) return driver.clBuildProgram(handle, device_count, devices, options, notify, user_data);
    if (!program->module || program->has_source) return CL_INVALID_OPERATION;
    build_request request = {device_count, devices, options, notify, user_data};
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
    build_request request = {device_count, devices, options, notify, user_data};
    return build_or_compile(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, program, &request);
}

/* ---- Linking ---- */

/* The inputs of a link, sorted by who links them. */
typedef struct {
    link_input *modules; /* each owns its copy of the constants */
    size_t module_count;
    cl_program *objects; /* the driver's, with room for one more */
    cl_uint object_count;
    bool divides_exactly;
} link_plan;

static void free_plan(link_plan *plan) {
    for (size_t i = 0; i < plan->module_count; i++) free((void *)plan->modules[i].constants);
    free(plan->modules);
    free(plan->objects);
}

/* The input's lock is held. */
static cl_int add_to_plan(link_plan *plan, const layer_program *input) {
    const program_build *build = &input->build;
    if (build->binary_type != CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT &&
        build->binary_type != CL_PROGRAM_BINARY_TYPE_LIBRARY)
        return CL_INVALID_OPERATION;
    if (input->has_source) {
        plan->objects[plan->object_count++] = build->translated;
        return CL_SUCCESS;
    }
    constant_list constants = {.values = calloc((size_t)build->constants.count + 1, sizeof *constants.values)};
    if (!constants.values) return CL_OUT_OF_HOST_MEMORY;
    copy_constants(&constants, &build->constants);
    plan->modules[plan->module_count++] =
        (link_input){input->code, input->code_size, constants.values, constants.count};
    plan->divides_exactly |= build->divides_exactly;
    return CL_SUCCESS;
}

static cl_int plan_link(link_plan *plan, cl_context context, cl_uint count, const cl_program *inputs) {
    plan->modules = calloc(count, sizeof *plan->modules);
    plan->objects = calloc((size_t)count + 1, sizeof *plan->objects);
    cl_int status = plan->modules && plan->objects ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++) {
        layer_program *input = program_find(inputs[i]);
        if (!input) {
            plan->objects[plan->object_count++] = inputs[i];
        } else if (input->context != context) {
            status = CL_INVALID_PROGRAM;
        } else {
            pthread_mutex_lock(&input->lock);
            status = add_to_plan(plan, input);
            pthread_mutex_unlock(&input->lock);
        }
    }
    return status;
}

static cl_int load_linked_modules(layer_program *program, const link_plan *plan) {
    void *code = NULL;
    size_t size = 0;
    spirv_error error;
    spirv_status linked = link_modules(plan->modules, plan->module_count, &code, &size, &error);
    cl_int status = linked == SPIRV_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_LINK_PROGRAM_FAILURE;
    if (linked == SPIRV_OK) status = program_load(program, code, size, &error);
    free(code);
    if (status == CL_SUCCESS || status == CL_OUT_OF_HOST_MEMORY) return status;
    add_to_log(&program->build, "%s", error.message);
    return CL_LINK_PROGRAM_FAILURE;
}

/* Programs made from OpenCL C are the driver's to link, together with the translated modules as one more object. */
static cl_int link_with_driver(layer_program *program, link_plan *plan, const build_request *request) {
    program_build *build = &program->build;
    cl_int status = CL_SUCCESS;
    if (plan->module_count) {
        build_request compilation = *request;
        compilation.options = "";
        status = translate_to(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, program, &compilation);
        if (status != CL_SUCCESS) return status;
        if (has_constructors(program)) { /* the driver's libraries and binaries would lose them */
            add_to_log(build, "cannot link: a module whose globals have constructors cannot be joined to OpenCL C");
            drop_translation(build);
            return CL_LINK_PROGRAM_FAILURE;
        }
        plan->objects[plan->object_count++] = build->translated;
    }
    cl_program linked = driver.clLinkProgram(program->context, request->device_count, request->devices,
                                             request->options, plan->object_count, plan->objects, NULL, NULL, &status);
    if (build->translated) driver.clReleaseProgram(build->translated);
    build->translated = linked;
    return status;
}

static cl_int link_executable(layer_program *program, const build_request *request) {
    const char *unresolved = spirv_reflect(program->module)->unresolved;
    if (unresolved) {
        add_to_log(&program->build, "cannot link: '%s' is used, but no module defines it", unresolved);
        return CL_LINK_PROGRAM_FAILURE;
    }
    return translate_to(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, program, request);
}

static cl_int run_link(layer_program *program, link_plan *plan, const build_request *request) {
    bool is_library = has_option(request->options, "-create-library");
    program->has_source = plan->object_count > 0;
    program->divides_exactly = plan->divides_exactly;

    cl_int status = begin_build(program, request->options);
    if (status == CL_SUCCESS && plan->module_count) status = load_linked_modules(program, plan);
    if (status == CL_SUCCESS && program->has_source)
        status = link_with_driver(program, plan, request);
    else if (status == CL_SUCCESS && !is_library)
        status = link_executable(program, request);

    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) status = CL_LINK_PROGRAM_FAILURE;
    if (status == CL_INVALID_BUILD_OPTIONS) status = CL_INVALID_LINKER_OPTIONS;
    return end_build(&program->build, status,
                     is_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}

static bool any_is_translated(cl_uint count, const cl_program *programs) {
    for (cl_uint i = 0; programs && i < count; i++)
        if (program_find(programs[i])) return true;
    return false;
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                           const char *options, cl_uint input_count, const cl_program *inputs,
                                           build_callback notify, void *user_data, cl_int *status_out) {
    if (!any_is_translated(input_count, inputs))
        return driver.clLinkProgram(context, device_count, devices, options, input_count, inputs, notify, user_data,
                                    status_out);

    build_request request = {device_count, devices, options, notify, user_data};
    link_plan plan = {0};
    cl_int status = check_request(context, &request);
    if (status == CL_SUCCESS) status = plan_link(&plan, context, input_count, inputs);
    layer_program *program = status == CL_SUCCESS ? program_create(context, &status) : NULL;
    if (program) status = run_link(program, &plan, &request);
    free_plan(&plan);
    if (!program) return with_status(NULL, status, status_out);

    /* A link that began and failed still gives a program, for its log. */
    if (status != CL_SUCCESS && status != CL_LINK_PROGRAM_FAILURE) {
        program_release(program);
        return with_status(NULL, status, status_out);
    }
    cl_program handle = program->handle;
    if (notify) notify(handle, user_data);
    return with_status(handle, status, status_out);
}

void intercept_builds(cl_icd_dispatch *table) {
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
}
