/* clLinkProgram. Modules are linked by spirv/link/ and translated as a whole, so that the translator sees every caller
 * of a function. */
#include "tools/layer/build.h"
#include "tools/layer/bundle.h"
#include "tools/layer/options.h"
#include "tools/layer/variables.h"

#include <stdlib.h>
#include <string.h>

/* ---- Planning ---- */

/* The inputs of a link, sorted by who links them. */
typedef struct {
    bundle modules;
    cl_program *objects; /* the driver's, with room for one more */
    cl_uint object_count;
    cl_device_id *devices; /* those that the inputs are compiled for */
    cl_uint device_count;
    bool divides_exactly;
} link_plan;

static void free_plan(link_plan *plan) {
    free(plan->modules.bytes);
    free(plan->objects);
    free(plan->devices);
}

static bool is_linkable(cl_program_binary_type type) {
    return type != CL_PROGRAM_BINARY_TYPE_NONE && type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

static cl_int check_context(cl_program handle, cl_context context) {
    cl_context own = NULL;
    cl_int status = driver.clGetProgramInfo(handle, CL_PROGRAM_CONTEXT, sizeof own, &own, NULL);
    return status == CL_SUCCESS && own != context ? CL_INVALID_CONTEXT : status;
}

static bool is_compiled_for(cl_program handle, cl_device_id device) {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    layer_program *input = program_find(handle);
    if (input) {
        pthread_mutex_lock(&input->lock);
        if (program_covers(input, device)) type = input->build.binary_type;
        pthread_mutex_unlock(&input->lock);
    } else {
        driver.clGetProgramBuildInfo(handle, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL);
    }
    return is_linkable(type);
}

/* A device is left out if no input is compiled for it, and is an error if only some are. */
static cl_int plan_devices(link_plan *plan, device_list wanted, cl_uint count, const cl_program *inputs) {
    for (const cl_device_id *device = wanted.ids; device < wanted.ids + wanted.count; device++) {
        cl_uint compiled = 0;
        for (cl_uint i = 0; i < count; i++) compiled += is_compiled_for(inputs[i], *device);
        if (compiled && compiled < count) return CL_INVALID_OPERATION;
        if (compiled) plan->devices[plan->device_count++] = *device;
    }
    return plan->device_count ? CL_SUCCESS : CL_INVALID_OPERATION;
}

/* The input's lock is held. */
static cl_int add_to_plan(link_plan *plan, const layer_program *input) {
    const program_build *build = &input->build;
    if (input->has_source) {
        plan->objects[plan->object_count++] = build->translated;
        return CL_SUCCESS;
    }
    if (!bundle_add(&plan->modules, input)) return CL_OUT_OF_HOST_MEMORY;
    plan->divides_exactly |= build->divides_exactly;
    return CL_SUCCESS;
}

static cl_int plan_link(link_plan *plan, const layer_program *program, cl_uint count, const cl_program *inputs) {
    plan->objects = calloc((size_t)count + 1, sizeof *plan->objects);
    plan->devices = calloc(program->devices.count, sizeof *plan->devices);
    cl_int status = plan->objects && plan->devices ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++) status = check_context(inputs[i], program->context);
    if (status == CL_SUCCESS) status = plan_devices(plan, program->devices, count, inputs);
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++) {
        layer_program *input = program_find(inputs[i]);
        if (!input) {
            plan->objects[plan->object_count++] = inputs[i];
        } else {
            pthread_mutex_lock(&input->lock);
            status = add_to_plan(plan, input);
            pthread_mutex_unlock(&input->lock);
        }
    }
    return status;
}

/* ---- Linking ---- */

static cl_int load_linked_modules(layer_program *program, const link_plan *plan) {
    spirv_error error;
    program->is_bundle = true;
    cl_int status = program_load(program, plan->modules.bytes, plan->modules.size, &error);
    if (status == CL_SUCCESS || status == CL_OUT_OF_HOST_MEMORY) return status;
    add_to_log(&program->build, "%s", error.message);
    return CL_LINK_PROGRAM_FAILURE;
}

/* Programs made from OpenCL C are the driver's to link, together with the translated modules as one more object. */
static cl_int link_with_driver(layer_program *program, link_plan *plan, const build_request *request) {
    program_build *build = &program->build;
    cl_int status = CL_SUCCESS;
    if (plan->modules.size) {
        build_request compilation = *request;
        compilation.options = "";
        status = translate_to(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, program, &compilation);
        if (status != CL_SUCCESS) return status;
        if (has_setup(program)) { /* the driver's libraries and binaries would lose them */
            add_to_log(build, "cannot link: a module whose globals have constructors cannot be joined to OpenCL C");
            drop_translation(build);
            return CL_LINK_PROGRAM_FAILURE;
        }
        plan->objects[plan->object_count++] = build->translated;
    }
    char *options = driver_link_options(request->options);
    if (!options) return CL_OUT_OF_HOST_MEMORY;
    cl_program linked = driver.clLinkProgram(program->context, request->devices.count, request->devices.ids, options,
                                             plan->object_count, plan->objects, NULL, NULL, &status);
    free(options);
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
    if (!is_library && has_option(request->options, "-enable-link-options")) return CL_INVALID_LINKER_OPTIONS;
    if (is_library && driver_refuses_options(program, request)) return CL_INVALID_LINKER_OPTIONS;
    program->has_source = plan->object_count > 0;
    program->divides_exactly = plan->divides_exactly;
    program->stored_options = strdup(request->options ? request->options : "");
    if (!program->stored_options) return CL_OUT_OF_HOST_MEMORY;

    cl_int status = begin_build(program, request->options);
    if (status == CL_SUCCESS && plan->modules.size) status = load_linked_modules(program, plan);
    if (status == CL_SUCCESS && program->has_source)
        status = link_with_driver(program, plan, request);
    else if (status == CL_SUCCESS && !is_library)
        status = link_executable(program, request);

    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) status = CL_LINK_PROGRAM_FAILURE;
    if (status == CL_INVALID_BUILD_OPTIONS) status = CL_INVALID_LINKER_OPTIONS;
    return end_build(program, request, status,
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

    cl_int status;
    layer_program *program = program_create(context, (device_list){devices, device_count}, &status);
    if (!program) return with_status(NULL, status, status_out);

    build_request request = {.options = options, .notify = notify, .user_data = user_data};
    link_plan plan = {0};
    status = settle_request(program, &request);
    if (status == CL_SUCCESS) status = plan_link(&plan, program, input_count, inputs);
    request.devices = (device_list){plan.devices, plan.device_count};
    if (status == CL_SUCCESS) status = run_link(program, &plan, &request);
    free_plan(&plan);

    /* A link that began and failed still gives a program, for its log. */
    if (status != CL_SUCCESS && status != CL_LINK_PROGRAM_FAILURE) {
        program_release(program);
        return with_status(NULL, status, status_out);
    }
    program->failed_to_link = status != CL_SUCCESS;
    cl_program handle = program->handle;
    if (notify) notify(handle, user_data);
    return with_status(handle, status, status_out);
}

void intercept_links(cl_icd_dispatch *table) {
    table->clLinkProgram = link_program;
}
