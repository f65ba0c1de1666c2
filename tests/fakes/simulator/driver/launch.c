/* Records kernel launches, and runs them on OpenCL. */
#include "image.h"
#include "kernel.h"
#include "list.h"
#include "settings.h"
#include "system.h"

#define MAX_SEARCHED_FOR_POINTERS KIB

typedef struct {
    const sim_kernel *kernel;
    sim_kernel_state state;
    uint32_t group_count[3];
    char values[]; /* as the kernel's */
} sim_launch;

static void *pointer_at(const char *bytes) {
    void *pointer;
    memcpy(&pointer, bytes, sizeof pointer);
    return pointer;
}

static size_t size_at(const char *bytes) {
    size_t size;
    memcpy(&size, bytes, sizeof size);
    return size;
}

static void require_offsets_fit(const sim_kernel *kernel, const sim_allocation *allocation) {
    REQUIRE(allocation->size <= 4 * GIB || kernel->module->program.has_large_offsets, RULE_LARGE_BUFFER,
            "%s uses an allocation of %zu bytes, but was built without -ze-opt-greater-than-4GB-buffer-required",
            kernel->signature->name, allocation->size);
}

/* ---- Residency ---- */

static bool is_resident(const sim_command *command, const sim_allocation *allocation) {
    static const ze_kernel_indirect_access_flags_t flag_of_type[] = {
        [ZE_MEMORY_TYPE_HOST] = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST,
        [ZE_MEMORY_TYPE_DEVICE] = ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
        [ZE_MEMORY_TYPE_SHARED] = ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED,
    };
    const sim_object *object = &allocation->object;
    if (object->is_destroyed || object->context != command->context) return false;
    if (object->device && object->device != command->device) return false;
    for (size_t i = 0; i < command->use_count; i++) {
        if (command->uses[i] == object) return true;
    }
    const sim_launch *launch = command->operands;
    bool has_access = launch->state.indirect_access & flag_of_type[allocation->type];
    return (has_access && allocation->indirect_state != INDIRECT_EVICTED) ||
           (allocation->resident_mask & device_bit(command->device));
}

static void make_new_memory_resident(void) {
    size_t count;
    sim_allocation *const *allocations = pages_list(&count);
    for (size_t i = 0; i < count; i++) {
        if (allocations[i]->indirect_state == INDIRECT_NOT_YET) allocations[i]->indirect_state = INDIRECT_RESIDENT;
    }
}

static void expose_resident_memory(const sim_command *command) {
    size_t count;
    sim_allocation *const *allocations = pages_list(&count);
    for (size_t i = 0; i < count; i++) {
        if (is_resident(command, allocations[i])) pages_expose(allocations[i]);
    }
}

static void check_pointers_in(const sim_command *command, const char *bytes, size_t size) {
    const sim_launch *launch = command->operands;
    for (size_t offset = 0; offset + sizeof(void *) <= size; offset += sizeof(void *)) {
        const sim_allocation *target = pages_find(pointer_at(bytes + offset));
        if (!target || target->object.is_destroyed || target->object.context != command->context) continue;
        if (target->object.device && target->object.device != command->device) continue;
        REQUIRE(is_resident(command, target), RULE_RESIDENCY,
                "%s can follow a pointer to memory from ze%s; that needs zeKernelSetIndirectAccess or "
                "zeContextMakeMemoryResident",
                launch->kernel->signature->name, target->object.created_in);
        require_offsets_fit(launch->kernel, target);
    }
}

/* Device memory that is not resident faults. Host and shared memory cannot be hidden from a kernel without hiding
 * them from other threads, so the arguments and the start of each buffer are searched for pointers to them. */
static void check_stored_pointers(const sim_command *command) {
    const sim_launch *launch = command->operands;
    const sim_kernel *kernel = launch->kernel;
    for (uint32_t i = 0; i < kernel->signature->arg_count; i++) {
        const spirv_arg *parameter = &kernel->signature->args[i];
        const char *value = launch->values + kernel->arguments[i].offset;
        if (parameter->kind == SPIRV_ARG_VALUE || parameter->kind == SPIRV_ARG_STRUCT)
            check_pointers_in(command, value, parameter->size);
        if (parameter->kind != SPIRV_ARG_BUFFER || !parameter->may_read || !pointer_at(value)) continue;
        const char *buffer = pointer_at(value);
        const sim_allocation *allocation = pages_find(buffer);
        size_t size = (size_t)(allocation->base + allocation->size - buffer);
        check_pointers_in(command, buffer, size < MAX_SEARCHED_FOR_POINTERS ? size : MAX_SEARCHED_FOR_POINTERS);
    }
}

/* ---- Running ---- */

static cl_int set_opencl_argument(const sim_launch *launch, uint32_t index) {
    const sim_kernel *kernel = launch->kernel;
    const spirv_arg *parameter = &kernel->signature->args[index];
    const char *value = launch->values + kernel->arguments[index].offset;
    void *object;
    switch (parameter->kind) {
    case SPIRV_ARG_BUFFER: return system_set_pointer_argument(kernel->compiled, index, pointer_at(value));
    case SPIRV_ARG_LOCAL: return clSetKernelArg(kernel->compiled, index, size_at(value), NULL);
    case SPIRV_ARG_IMAGE:
    case SPIRV_ARG_SAMPLER:
        object = pointer_at(value);
        return clSetKernelArg(kernel->compiled, index, sizeof object, &object);
    default: return clSetKernelArg(kernel->compiled, index, parameter->size, value);
    }
}

/* A Level Zero launch does not say how many dimensions it has: the last that is in use decides. */
static void run_on_opencl(const sim_launch *launch) {
    size_t offset[3], global_size[3], group_size[3];
    cl_uint dimensions = 1;
    for (cl_uint i = 0; i < 3; i++) {
        offset[i] = launch->state.global_offset[i];
        group_size[i] = launch->state.group_size[i];
        global_size[i] = group_size[i] * launch->group_count[i];
        if (global_size[i] > 1 || offset[i] > 0) dimensions = i + 1;
    }
    for (uint32_t i = 0; i < launch->kernel->signature->arg_count; i++)
        opencl_check(set_opencl_argument(launch, i), "clSetKernelArg");
    opencl_check(clEnqueueNDRangeKernel(opencl()->queue, launch->kernel->compiled, dimensions, offset, global_size,
                                        group_size, 0, NULL, NULL),
                 "clEnqueueNDRangeKernel");
    opencl_check(clFinish(opencl()->queue), "clFinish");
    system_forget_pointer_arguments();
}

static void execute_launch(const sim_command *command) {
    const sim_launch *launch = command->operands;
    if (launch->kernel->signature->follows_pointers) {
        expose_resident_memory(command);
        check_stored_pointers(command);
    }
    pages_hide_others();
    pages_blame(launch->kernel->signature->name);
    run_on_opencl(launch);
    pages_blame(NULL);
    for (size_t i = 0; i < command->use_count; i++) {
        if (command->uses[i]->kind == AMBI_SIM_IMAGE) image_after_kernel((sim_image *)command->uses[i]);
    }
    counts.launches++;
}

/* ---- Recording ---- */

static void use_argument(sim_command *command, sim_kernel *kernel, uint32_t index) {
    sim_argument *argument = &kernel->arguments[index];
    const char *name = kernel->signature->name;
    REQUIRE(argument->is_set, RULE_KERNEL_ARGUMENT, "argument %u of %s was never set", index, name);
    REQUIRE(argument->robbed_thread != call_thread(), RULE_THREADS,
            "another thread replaced argument %u of %s between this thread's setting it and its launch", index, name);
    argument->pending_thread = 0;
    if (!argument->resource) return;
    command_use(command, argument->resource);
    if (argument->resource->kind != AMBI_SIM_ALLOCATION) return;
    const sim_allocation *allocation = (const sim_allocation *)argument->resource;
    require_offsets_fit(kernel, allocation);
    command->writes_for_host |= allocation->type != ZE_MEMORY_TYPE_DEVICE && kernel->signature->args[index].may_write;
}

static void require_local_memory_fits(const sim_kernel *kernel) {
    size_t total = kernel->local_memory;
    for (uint32_t i = 0; i < kernel->signature->arg_count; i++) {
        if (kernel->signature->args[i].kind != SPIRV_ARG_LOCAL) continue;
        if (__builtin_add_overflow(total, size_at(kernel->values + kernel->arguments[i].offset), &total))
            total = SIZE_MAX;
    }
    REQUIRE(total <= MAX_LOCAL_MEMORY, RULE_LAUNCH, "%s needs %zu bytes of local memory, and the device has %d",
            kernel->signature->name, total, MAX_LOCAL_MEMORY);
}

static sim_launch *record_launch(const sim_kernel *kernel, const ze_group_count_t *groups) {
    REQUIRE(groups, RULE_ARGUMENT, "no group counts");
    REQUIRE(kernel->state.group_size[0] > 0, RULE_LAUNCH, "the group size of %s was never set",
            kernel->signature->name);
    sim_launch *launch = allocate_zeroed(sizeof *launch + kernel->values_size);
    *launch = (sim_launch){kernel, kernel->state, {groups->groupCountX, groups->groupCountY, groups->groupCountZ}};
    memcpy(launch->values, kernel->values, kernel->values_size);
    for (size_t i = 0; i < COUNT_OF(launch->group_count); i++) {
        REQUIRE(launch->group_count[i] > 0 && launch->group_count[i] <= MAX_GROUP_COUNT, RULE_LAUNCH,
                "a group count of %u", launch->group_count[i]);
    }
    return launch;
}

static ze_result_t simCommandListAppendLaunchKernel(ze_command_list_handle_t handle, ze_kernel_handle_t kernel_handle,
                                                    const ze_group_count_t *groups, ze_event_handle_t signal,
                                                    uint32_t wait_count, ze_event_handle_t *waits) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    sim_kernel *kernel = object_claim(AMBI_SIM_KERNEL, kernel_handle);
    REQUIRE(list->engine->computes, RULE_ENGINE, "a kernel is appended to a list of a copy-only queue group");
    /* It stands for the kernels with implicit arguments, such as those with real calls, that Intel's refuses there. */
    if (list->is_mutable && kernel->state.indirect_access) return ZE_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE;
    sim_command *command = list_make_command(list, (sim_dependencies){signal, wait_count, waits});
    command_use(command, &kernel->object);
    for (uint32_t i = 0; i < kernel->signature->arg_count; i++) use_argument(command, kernel, i);
    require_local_memory_fits(kernel);
    command->operands = record_launch(kernel, groups);
    command->execute = execute_launch;
    list->stream.names_all_memory |= settings.is_current_driver && list->is_immediate && kernel->state.indirect_access;
    if (list->stream.names_all_memory) make_new_memory_resident();
    return list_append(list, command);
}

void launch_set_value(sim_command *command, uint32_t index, const void *value, size_t size) {
    REQUIRE(command->execute == execute_launch, RULE_ARGUMENT, "the mutable command is not a launch");
    sim_launch *launch = command->operands;
    const spirv_kernel *signature = launch->kernel->signature;
    const spirv_arg *parameter = index < signature->arg_count ? &signature->args[index] : NULL;
    bool is_value = parameter && (parameter->kind == SPIRV_ARG_VALUE || parameter->kind == SPIRV_ARG_STRUCT);
    REQUIRE(is_value && size == parameter->size, RULE_KERNEL_ARGUMENT, "argument %u of %s is not a value of %zu bytes",
            index, signature->name, size);
    memcpy(launch->values + launch->kernel->arguments[index].offset, value, size);
}

void launch_fill_table(ze_command_list_dditable_t *table) {
    table->pfnAppendLaunchKernel = simCommandListAppendLaunchKernel;
}
