/* Modules and their build logs. */
#include "context.h"
#include "kernel.h"

typedef struct {
    sim_object object;
    char text[];
} sim_build_log;

static ze_module_build_log_handle_t create_build_log(const char *text) {
    size_t size = strlen(text) + 1;
    sim_build_log *log = object_create(AMBI_SIM_BUILD_LOG, sizeof *log + size, NULL, NULL);
    memcpy(log->text, text, size);
    return log->object.handle;
}

/* Other threads go on meanwhile, but may not destroy the context. */
static ze_result_t build_unlocked(sim_context *context, sim_program *program, const sim_device *device,
                                  const ze_module_desc_t *desc, char **log) {
    context->object.in_flight++;
    unlock_simulator();
    ze_result_t result = program_build(program, device, desc, log);
    lock_simulator();
    context->object.in_flight--;
    return result;
}

static ze_result_t simModuleCreate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
                                   const ze_module_desc_t *desc, ze_module_handle_t *handle,
                                   ze_module_build_log_handle_t *log_handle) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, context_handle);
    const sim_device *device = device_find(device_handle);
    REQUIRE_STRUCTURE(desc, MODULE_DESC);
    REQUIRE(desc->format <= ZE_MODULE_FORMAT_NATIVE && desc->pInputModule && desc->inputSize > 0, RULE_ARGUMENT,
            "an unknown format, or no input");
    ze_result_t result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_program program;
    char *log;
    result = build_unlocked(context, &program, device, desc, &log);
    if (log_handle) *log_handle = create_build_log(log ? log : "");
    free(log);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_module *module = object_create(AMBI_SIM_MODULE, sizeof *module, &context->object, device);
    module->program = program;
    counts.native_modules += desc->format == ZE_MODULE_FORMAT_NATIVE;
    *handle = module->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simModuleDestroy(ze_module_handle_t handle) {
    SIM_CALL();
    sim_module *module = object_claim(AMBI_SIM_MODULE, handle);
    object_destroy(&module->object);
    program_free(&module->program);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simModuleGetNativeBinary(ze_module_handle_t handle, size_t *size, uint8_t *binary) {
    SIM_CALL();
    const sim_module *module = object_find(AMBI_SIM_MODULE, handle);
    return copy_out(module->program.native_binary, module->program.native_size, size, binary);
}

static ze_result_t simModuleGetKernelNames(ze_module_handle_t handle, uint32_t *count, const char **names) {
    SIM_CALL();
    const sim_module *module = object_find(AMBI_SIM_MODULE, handle);
    const spirv_reflection *reflection = spirv_reflect(module->program.module);
    uint32_t written = settle_count(count, reflection->kernel_count, names);
    for (uint32_t i = 0; i < written; i++) names[i] = reflection->kernels[i].name;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simModuleBuildLogDestroy(ze_module_build_log_handle_t handle) {
    SIM_CALL();
    object_destroy(object_claim(AMBI_SIM_BUILD_LOG, handle));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simModuleBuildLogGetString(ze_module_build_log_handle_t handle, size_t *size, char *text) {
    SIM_CALL();
    const sim_build_log *log = object_find(AMBI_SIM_BUILD_LOG, handle);
    return copy_out(log->text, strlen(log->text) + 1, size, text);
}

DEFINE_TABLE(Module, ze_module_dditable_t, .pfnCreate = simModuleCreate, .pfnDestroy = simModuleDestroy,
             .pfnGetNativeBinary = simModuleGetNativeBinary, .pfnGetKernelNames = simModuleGetKernelNames)

DEFINE_TABLE(ModuleBuildLog, ze_module_build_log_dditable_t, .pfnDestroy = simModuleBuildLogDestroy,
             .pfnGetString = simModuleBuildLogGetString)
