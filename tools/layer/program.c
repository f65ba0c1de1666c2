/* Creating, finding and releasing the layer's programs, and setting their specialisation constants. */
#include "tools/layer/program.h"

#include "tools/layer/bundle.h"
#include "tools/layer/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static layer_program *programs;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

void drop_translation(program_build *build) {
    drop_variables(build);
    if (build->translated) driver.clReleaseProgram(build->translated);
    if (build->output) spirv_output_free(build->output);
    build->translated = NULL;
    build->output = NULL;
}

static void destroy(layer_program *program) {
    drop_translation(&program->build);
    if (program->module) spirv_module_free(program->module);
    if (program->handle) driver.clReleaseProgram(program->handle);
    pthread_mutex_destroy(&program->lock);
    free(program->build.constants.values);
    free(program->build.covers);
    free(program->build.options);
    free(program->build.log);
    free(program->constants.values);
    free((void *)program->devices.ids);
    free(program->stored_options);
    free(program->code);
    free(program);
}

/* Each device is kept once, and as the context names it, so that any two programs of a context agree on it. */
static cl_int choose_devices(layer_program *program, device_list all, device_list given) {
    cl_device_id *own = calloc(given.count, sizeof *own);
    device_list *chosen = &program->devices;
    chosen->ids = own;
    program->build.covers = calloc(given.count, sizeof(bool));
    if (!own || !program->build.covers) return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < given.count; i++) {
        cl_uint listed = device_index(all, given.ids[i]), at = 0;
        if (listed == all.count) return CL_INVALID_DEVICE;
        while (at < chosen->count && own[at] != all.ids[listed]) at++;
        if (at == chosen->count) own[chosen->count++] = all.ids[listed];
    }
    program->has_every_device = chosen->count == all.count && memcmp(own, all.ids, all.count * sizeof *own) == 0;
    return CL_SUCCESS;
}

static cl_int take_devices(layer_program *program, device_list given) {
    cl_uint count;
    cl_int status;
    cl_device_id *all = context_devices(program->context, &count, &status);
    if (all) status = settle_devices((device_list){all, count}, &given);
    if (all && status == CL_SUCCESS) status = choose_devices(program, (device_list){all, count}, given);
    free(all);
    return status;
}

layer_program *program_create(cl_context context, device_list devices, cl_int *status) {
    layer_program *program = malloc(sizeof *program);
    if (!program) return with_status(NULL, CL_OUT_OF_HOST_MEMORY, status);
    *program = (layer_program){
        .context = context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .build = {.status = CL_BUILD_NONE, .binary_type = CL_PROGRAM_BINARY_TYPE_NONE},
        .references = 1,
    };

    const char *source = "/* Stands for a SPIR-V module. */\n";
    *status = take_devices(program, devices);
    if (*status == CL_SUCCESS) program->handle = driver.clCreateProgramWithSource(context, 1, &source, NULL, status);
    if (program->handle) {
        pthread_mutex_lock(&table_lock);
        HASH_ADD_PTR(programs, handle, program);
        bool added = program->hh.tbl != NULL;
        pthread_mutex_unlock(&table_lock);
        if (added) return program;
        *status = CL_OUT_OF_HOST_MEMORY;
    }
    destroy(program);
    return NULL;
}

cl_int program_load(layer_program *program, const void *code, size_t size, spirv_error *error) {
    spirv_module *module = NULL;
    spirv_status status = (program->is_bundle ? bundle_link : spirv_read)(code, size, &module, error);
    if (status != SPIRV_OK) return status == SPIRV_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_VALUE;

    size_t room = (size_t)spirv_reflect(module)->constant_count + 1;
    program->constants.values = calloc(room, sizeof(spirv_constant_value));
    program->build.constants.values = calloc(room, sizeof(spirv_constant_value));
    if (program->constants.values && program->build.constants.values) program->code = malloc(size);
    if (!program->code) {
        spirv_module_free(module);
        snprintf(error->message, sizeof error->message, "out of memory");
        return CL_OUT_OF_HOST_MEMORY;
    }
    memcpy(program->code, code, size);
    program->code_size = size;
    program->module = module;
    return CL_SUCCESS;
}

layer_program *program_find(cl_program handle) {
    layer_program *program;
    pthread_mutex_lock(&table_lock);
    HASH_FIND_PTR(programs, &handle, program);
    pthread_mutex_unlock(&table_lock);
    return program;
}

void program_retain(layer_program *program) {
    pthread_mutex_lock(&table_lock);
    program->references++;
    pthread_mutex_unlock(&table_lock);
}

void program_release(layer_program *program) {
    pthread_mutex_lock(&table_lock);
    bool was_last = --program->references == 0;
    /* Before the driver can give the handle's address to another program. */
    if (was_last) HASH_DEL(programs, program);
    pthread_mutex_unlock(&table_lock);
    if (was_last) destroy(program);
}

cl_uint program_references(layer_program *program) {
    pthread_mutex_lock(&table_lock);
    cl_uint references = program->references;
    pthread_mutex_unlock(&table_lock);
    return references;
}

bool program_is_executable(const layer_program *program) {
    return program->build.translated && program->build.binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

bool program_covers(const layer_program *program, cl_device_id device) {
    cl_uint index = device_index(program->devices, device);
    return index < program->devices.count && program->build.covers[index];
}

cl_uint program_kernel_count(const layer_program *program) {
    cl_uint count = 0;
    for (uint32_t i = 0; i < spirv_reflect(program->module)->kernel_count; i++)
        count += program->build.output->kernels[i].entry != NULL;
    return count;
}

const spirv_kernel *program_kernel_of_entry(const layer_program *program, const char *entry) {
    if (!program->build.output) return NULL;
    const spirv_reflection *reflection = spirv_reflect(program->module);
    for (uint32_t i = 0; i < reflection->kernel_count; i++) {
        const char *emitted = program->build.output->kernels[i].entry;
        if (emitted && strcmp(emitted, entry) == 0) return &reflection->kernels[i];
    }
    return NULL;
}

/* ---- Specialisation constants ---- */

cl_int program_set_constant(layer_program *program, cl_uint id, size_t size, const void *value) {
    const spirv_reflection *reflection = spirv_reflect(program->module);
    uint32_t declared = 0;
    while (declared < reflection->constant_count && reflection->constants[declared].id != id) declared++;
    if (declared == reflection->constant_count) return CL_INVALID_SPEC_ID;
    if (!value || size != reflection->constants[declared].size) return CL_INVALID_VALUE;

    spirv_constant_value constant = {.id = id, .size = size};
    memcpy(&constant.bits, value, size);
    if (reflection->constants[declared].number.kind == SPIRV_NUMBER_BOOL) constant.bits = constant.bits != 0;

    pthread_mutex_lock(&program->lock);
    constant_list *list = &program->constants;
    uint32_t at = 0;
    while (at < list->count && list->values[at].id != id) at++;
    list->values[at] = constant;
    if (at == list->count) list->count++;
    pthread_mutex_unlock(&program->lock);
    return CL_SUCCESS;
}

void copy_constants(constant_list *to, const constant_list *from) {
    for (uint32_t i = 0; i < from->count; i++) to->values[i] = from->values[i];
    to->count = from->count;
}

/* ---- Entry points ---- */

static cl_program CL_API_CALL create_program_with_il(cl_context context, const void *il, size_t size,
                                                     cl_int *status_out) {
    if (!context_is_translated(context)) return driver.clCreateProgramWithIL(context, il, size, status_out);
    if (!il || !size) return with_status(NULL, CL_INVALID_VALUE, status_out);

    cl_int status;
    layer_program *program = program_create(context, (device_list){0}, &status);
    if (!program) return with_status(NULL, status, status_out);
    program->from_il = true;

    spirv_error error;
    status = program_load(program, il, size, &error);
    if (status == CL_SUCCESS) return with_status(program->handle, CL_SUCCESS, status_out);
    layer_log("clCreateProgramWithIL: %s", error.message);
    program_release(program);
    return with_status(NULL, status, status_out);
}

static cl_int CL_API_CALL set_specialization_constant(cl_program handle, cl_uint id, size_t size, const void *value) {
    layer_program *program = program_find(handle);
    if (program) return program->from_il ? program_set_constant(program, id, size, value) : CL_INVALID_PROGRAM;

    /* A driver without SPIR-V may have no such entry at all. */
    cl_context context = NULL;
    driver.clGetProgramInfo(handle, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    if (context_is_translated(context)) return CL_INVALID_PROGRAM;
    return driver.clSetProgramSpecializationConstant(handle, id, size, value);
}

static cl_int CL_API_CALL retain_program(cl_program handle) {
    layer_program *program = program_find(handle);
    if (!program) return driver.clRetainProgram(handle);
    program_retain(program);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL release_program(cl_program handle) {
    layer_program *program = program_find(handle);
    if (!program) return driver.clReleaseProgram(handle);
    program_release(program);
    return CL_SUCCESS;
}

/* ---- cl_khr_il_program ---- */

static const char extension_function[] = "clCreateProgramWithILKHR";

static cl_platform_id platform_of(cl_context context) {
    cl_uint count;
    cl_int status;
    cl_platform_id platform = NULL;
    cl_device_id *devices = context_devices(context, &count, &status);
    if (count) driver.clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    free(devices);
    return platform;
}

/* One address serves every device. A driver that has the extension for some need not have the core function. */
static cl_program CL_API_CALL create_program_by_extension(cl_context context, const void *il, size_t size,
                                                          cl_int *status) {
    cl_platform_id platform = context_is_translated(context) ? NULL : platform_of(context);
    void *own = platform ? driver.clGetExtensionFunctionAddressForPlatform(platform, extension_function) : NULL;
    return (own ? (__typeof__(&create_program_with_il))own : create_program_with_il)(context, il, size, status);
}

static void *CL_API_CALL get_platform_function(cl_platform_id platform, const char *name) {
    if (name && strcmp(name, extension_function) == 0 && platform_is_translated(platform))
        return (void *)create_program_by_extension;
    return driver.clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void *CL_API_CALL get_function(const char *name) {
    if (name && strcmp(name, extension_function) == 0) return (void *)create_program_by_extension;
    return driver.clGetExtensionFunctionAddress(name);
}

void intercept_programs(cl_icd_dispatch *table) {
    table->clCreateProgramWithIL = create_program_with_il;
    table->clSetProgramSpecializationConstant = set_specialization_constant;
    table->clRetainProgram = retain_program;
    table->clReleaseProgram = release_program;
    table->clGetExtensionFunctionAddressForPlatform = get_platform_function;
    table->clGetExtensionFunctionAddress = get_function;
}
