/* Kernels, and the state that is set on them before a launch. */
#include "kernel.h"

#include "allocation.h"
#include "context.h"
#include "image.h"

#include <stdio.h>

static bool is_passed_by_value(const spirv_arg *parameter) {
    return parameter->kind == SPIRV_ARG_VALUE || parameter->kind == SPIRV_ARG_STRUCT;
}

static sim_kernel *create_kernel(sim_module *module, const spirv_kernel *signature, const char *entry) {
    size_t size = sizeof(sim_kernel) + signature->arg_count * sizeof(sim_argument);
    sim_kernel *kernel = object_create(AMBI_SIM_KERNEL, size, &module->object, module->object.device);
    kernel->module = module;
    kernel->signature = signature;
    for (uint32_t i = 0; i < signature->arg_count; i++) {
        kernel->arguments[i].offset = kernel->values_size;
        kernel->values_size += is_passed_by_value(&signature->args[i]) ? signature->args[i].size : sizeof(void *);
    }
    kernel->values = allocate_zeroed(kernel->values_size);

    cl_int status;
    kernel->compiled = clCreateKernel(module->program.built, entry, &status);
    opencl_check(status, "clCreateKernel");
    const cl_mem *variables = &module->program.variables;
    if (*variables)
        opencl_check(clSetKernelArg(kernel->compiled, signature->arg_count, sizeof *variables, variables),
                     "clSetKernelArg");
    cl_ulong local_memory;
    opencl_check(clGetKernelWorkGroupInfo(kernel->compiled, opencl()->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                          sizeof local_memory, &local_memory, NULL),
                 "clGetKernelWorkGroupInfo");
    kernel->local_memory = local_memory;
    return kernel;
}

static ze_result_t simKernelCreate(ze_module_handle_t module_handle, const ze_kernel_desc_t *desc,
                                   ze_kernel_handle_t *handle) {
    SIM_CALL();
    sim_module *module = object_find(AMBI_SIM_MODULE, module_handle);
    REQUIRE_STRUCTURE(desc, KERNEL_DESC);
    REQUIRE_FLAGS(desc->flags, ZE_KERNEL_FLAG_FORCE_RESIDENCY | ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY);
    REQUIRE(desc->pKernelName, RULE_ARGUMENT, "no kernel name");
    ze_result_t result = context_admit(module->object.context, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    const spirv_reflection *reflection = spirv_reflect(module->program.module);
    for (uint32_t i = 0; i < reflection->kernel_count; i++) {
        if (strcmp(reflection->kernels[i].name, desc->pKernelName) != 0) continue;
        const spirv_emitted_kernel *emitted = &module->program.output->kernels[i];
        if (!emitted->entry) {
            fprintf(stderr, "ambi-ze-sim: cannot run the kernel %s: %s\n", desc->pKernelName, emitted->refusal);
            return ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED;
        }
        *handle = create_kernel(module, &reflection->kernels[i], emitted->entry)->object.handle;
        return ZE_RESULT_SUCCESS;
    }
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
}

static ze_result_t simKernelDestroy(ze_kernel_handle_t handle) {
    SIM_CALL();
    sim_kernel *kernel = object_claim(AMBI_SIM_KERNEL, handle);
    object_destroy(&kernel->object);
    for (uint32_t i = 0; i < kernel->signature->arg_count; i++) object_release(kernel->arguments[i].resource);
    clReleaseKernel(kernel->compiled);
    free(kernel->values);
    return ZE_RESULT_SUCCESS;
}

/* ---- Arguments ---- */

/* An argument as the program passes it. */
typedef struct {
    const sim_kernel *kernel;
    uint32_t index;
    size_t size;
    const void *value;
} given_argument;

#define REQUIRE_ARGUMENT(condition, given, complaint)                                                                  \
    REQUIRE(condition, RULE_KERNEL_ARGUMENT, "argument %u of %s (%s, given as %zu bytes) %s", (given)->index,          \
            (given)->kernel->signature->name, (given)->kernel->signature->args[(given)->index].type_name,              \
            (given)->size, complaint)

static void *pointer_in(const given_argument *given) {
    REQUIRE_ARGUMENT(given->value && given->size == sizeof(void *), given, "must be one pointer or handle");
    void *pointer;
    memcpy(&pointer, given->value, sizeof pointer);
    return pointer;
}

/* Each of these gives the argument's resource, and in `word` what OpenCL takes for it. */
static sim_object *take_buffer(const given_argument *given, void **word) {
    if (!given->value) return NULL;
    *word = pointer_in(given);
    REQUIRE_ARGUMENT(*word, given, "points to a null pointer; for no buffer, pass a null value");
    const sim_object *kernel = &given->kernel->object;
    return &memory_require(kernel->context, kernel->device, *word, 0, RULE_KERNEL_ARGUMENT)->object;
}

static sim_object *take_image(const given_argument *given, const spirv_arg *parameter, void **word) {
    sim_image *image = object_find(AMBI_SIM_IMAGE, pointer_in(given));
    REQUIRE_ARGUMENT(image->dimensions == parameter->image_dimensions, given, "is an image of another dimension");
    REQUIRE(image->kernels_may_write || !parameter->may_write, RULE_IMAGE,
            "%s writes an image that was created without ZE_IMAGE_FLAG_KERNEL_WRITE", given->kernel->signature->name);
    *word = image->storage;
    return &image->object;
}

static sim_object *take_sampler(const given_argument *given, void **word) {
    sim_sampler *sampler = object_find(AMBI_SIM_SAMPLER, pointer_in(given));
    *word = sampler->sampler;
    return &sampler->object;
}

static sim_object *store_argument(const given_argument *given, char *slot) {
    const spirv_arg *parameter = &given->kernel->signature->args[given->index];
    sim_object *resource = NULL;
    void *word = NULL;
    switch (parameter->kind) {
    case SPIRV_ARG_VALUE:
    case SPIRV_ARG_STRUCT:
        REQUIRE_ARGUMENT(given->value && given->size == parameter->size, given, "has no value, or the wrong size");
        memcpy(slot, given->value, given->size);
        return NULL;
    case SPIRV_ARG_LOCAL:
        REQUIRE_ARGUMENT(!given->value && given->size > 0, given, "must be a size with a null value");
        memcpy(slot, &given->size, sizeof given->size);
        return NULL;
    case SPIRV_ARG_BUFFER: resource = take_buffer(given, &word); break;
    case SPIRV_ARG_IMAGE: resource = take_image(given, parameter, &word); break;
    case SPIRV_ARG_SAMPLER: resource = take_sampler(given, &word); break;
    }
    memcpy(slot, &word, sizeof word);
    return resource;
}

static ze_result_t simKernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index, size_t size,
                                             const void *value) {
    SIM_CALL();
    sim_kernel *kernel = object_claim(AMBI_SIM_KERNEL, handle);
    REQUIRE(index < kernel->signature->arg_count, RULE_KERNEL_ARGUMENT, "%s has no argument %u",
            kernel->signature->name, index);
    sim_argument *argument = &kernel->arguments[index];
    sim_object *resource =
        store_argument(&(given_argument){kernel, index, size, value}, kernel->values + argument->offset);
    if (resource) object_retain(resource);
    object_release(argument->resource);
    argument->resource = resource;
    argument->is_set = true;

    uint64_t thread = call_thread();
    if (argument->robbed_thread == thread) argument->robbed_thread = 0;
    if (argument->pending_thread && argument->pending_thread != thread)
        argument->robbed_thread = argument->pending_thread;
    argument->pending_thread = thread;
    return ZE_RESULT_SUCCESS;
}

/* ---- Other state ---- */

static ze_result_t simKernelSetGroupSize(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
    SIM_CALL();
    sim_kernel *kernel = object_claim(AMBI_SIM_KERNEL, handle);
    REQUIRE(x > 0 && y > 0 && z > 0, RULE_LAUNCH, "a group size of 0");
    const uint32_t size[3] = {x, y, z};
    const uint32_t *required = kernel->signature->required_group_size;
    if ((__uint128_t)x * y * z > kernel->object.device->max_group_size ||
        (required[0] != 0 && memcmp(size, required, sizeof size) != 0))
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    memcpy(kernel->state.group_size, size, sizeof size);
    return ZE_RESULT_SUCCESS;
}

static uint32_t largest_divisor(uint32_t number, uint32_t limit) {
    while (number % limit != 0) limit--;
    return limit;
}

/* The specification does not promise that the suggestion meets a required size. */
static ze_result_t simKernelSuggestGroupSize(ze_kernel_handle_t handle, uint32_t global_x, uint32_t global_y,
                                             uint32_t global_z, uint32_t *x, uint32_t *y, uint32_t *z) {
    SIM_CALL();
    const sim_kernel *kernel = object_find(AMBI_SIM_KERNEL, handle);
    REQUIRE(global_x > 0 && global_y > 0 && global_z > 0, RULE_LAUNCH, "a global size of 0");
    uint32_t room = kernel->object.device->max_group_size;
    *x = largest_divisor(global_x, room);
    *y = largest_divisor(global_y, room / *x);
    *z = largest_divisor(global_z, room / *x / *y);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simKernelSetGlobalOffsetExp(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
    SIM_CALL();
    sim_kernel *kernel = object_claim(AMBI_SIM_KERNEL, handle);
    memcpy(kernel->state.global_offset, (uint32_t[]){x, y, z}, sizeof kernel->state.global_offset);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simKernelSetIndirectAccess(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t flags) {
    SIM_CALL();
    sim_kernel *kernel = object_claim(AMBI_SIM_KERNEL, handle);
    REQUIRE_FLAGS(flags, 2 * ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED - 1);
    kernel->state.indirect_access = flags;
    return ZE_RESULT_SUCCESS;
}

/* ---- Queries ---- */

static ze_result_t simKernelGetProperties(ze_kernel_handle_t handle, ze_kernel_properties_t *properties) {
    SIM_CALL();
    const sim_kernel *kernel = object_find(AMBI_SIM_KERNEL, handle);
    REQUIRE_STRUCTURE(properties, KERNEL_PROPERTIES);
    const spirv_kernel *signature = kernel->signature;
    uint32_t sub_group_size = signature->required_sub_group_size ? signature->required_sub_group_size : SUB_GROUP_SIZE;
    *properties = (ze_kernel_properties_t){
        .stype = properties->stype,
        .pNext = properties->pNext,
        .numKernelArgs = signature->arg_count,
        .requiredGroupSizeX = signature->required_group_size[0],
        .requiredGroupSizeY = signature->required_group_size[1],
        .requiredGroupSizeZ = signature->required_group_size[2],
        .requiredSubgroupSize = signature->required_sub_group_size,
        .maxSubgroupSize = sub_group_size,
        .maxNumSubgroups = kernel->object.device->max_group_size / sub_group_size,
        .localMemSize = (uint32_t)kernel->local_memory,
    };
    for (ze_base_properties_t *next = properties->pNext; next; next = next->pNext) {
        if (next->stype == ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES)
            ((ze_kernel_preferred_group_size_properties_t *)next)->preferredMultiple = sub_group_size;
    }
    return ZE_RESULT_SUCCESS;
}

DEFINE_TABLE(Kernel, ze_kernel_dditable_t, .pfnCreate = simKernelCreate, .pfnDestroy = simKernelDestroy,
             .pfnSetArgumentValue = simKernelSetArgumentValue, .pfnSetGroupSize = simKernelSetGroupSize,
             .pfnSuggestGroupSize = simKernelSuggestGroupSize, .pfnSetIndirectAccess = simKernelSetIndirectAccess,
             .pfnGetProperties = simKernelGetProperties)

DEFINE_TABLE(KernelExp, ze_kernel_exp_dditable_t, .pfnSetGlobalOffsetExp = simKernelSetGlobalOffsetExp)
