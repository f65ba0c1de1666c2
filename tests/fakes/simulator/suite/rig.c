/* The rig that the scenarios share. */
#include "rig.h"

#include "samples.spv.h"
#include "spirv/spirv.h"

#include <dlfcn.h>

test_rig rig;

static struct {
    ambi_sim_kind kind;
    void *handle;
    ze_context_handle_t context;
} adopted[256];
static size_t adopted_count;

void *adopt(ambi_sim_kind kind, void *handle) {
    CHECK(adopted_count < sizeof adopted / sizeof *adopted);
    adopted[adopted_count].kind = kind;
    adopted[adopted_count].context = rig.context;
    return adopted[adopted_count++].handle = handle;
}

static ze_result_t destroy_adopted(size_t index) {
    void *handle = adopted[index].handle;
    switch (adopted[index].kind) {
    case AMBI_SIM_CONTEXT: return zeContextDestroy(handle);
    case AMBI_SIM_QUEUE: return zeCommandQueueDestroy(handle);
    case AMBI_SIM_LIST: return zeCommandListDestroy(handle);
    case AMBI_SIM_FENCE: return zeFenceDestroy(handle);
    case AMBI_SIM_EVENT_POOL: return zeEventPoolDestroy(handle);
    case AMBI_SIM_EVENT: return zeEventDestroy(handle);
    case AMBI_SIM_ALLOCATION: return zeMemFree(adopted[index].context, handle);
    case AMBI_SIM_IMAGE: return zeImageDestroy(handle);
    case AMBI_SIM_SAMPLER: return zeSamplerDestroy(handle);
    case AMBI_SIM_MODULE: return zeModuleDestroy(handle);
    case AMBI_SIM_KERNEL: return zeKernelDestroy(handle);
    default: return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    }
}

void destroy(void *handle) {
    size_t index = 0;
    while (adopted[index].handle != handle) CHECK(++index < adopted_count);
    OK(destroy_adopted(index));
    adopted_count--;
    memmove(&adopted[index], &adopted[index + 1], (adopted_count - index) * sizeof *adopted);
}

static uint32_t find_compute_group(void) {
    ze_command_queue_group_properties_t groups[] = {{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
                                                    {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES}};
    OK(zeDeviceGetCommandQueueGroupProperties(rig.device, &(uint32_t){2}, groups));
    return groups[0].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE ? 0 : 1;
}

void rig_set_up(void) {
    const char *path = getenv("ZE_ENABLE_ALT_DRIVERS");
    CHECK(path);
    OK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    rig.simulator = dlsym(dlopen(path, RTLD_NOW), "ambi_sim_control");
    CHECK(rig.simulator);
    OK(zeDriverGet(&(uint32_t){1}, &rig.driver));
    OK(zeDeviceGet(rig.driver, &(uint32_t){2}, rig.devices));
    rig.device = rig.devices[0];
    rig.group = find_compute_group();
    rig.context = make_context();
    rig.list = make_immediate_list(0);
}

void rig_take_down(void) {
    while (adopted_count > 0) destroy(adopted[adopted_count - 1].handle);
}

ze_context_handle_t make_context(void) {
    ze_context_handle_t context;
    OK(zeContextCreate(rig.driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    return adopt(AMBI_SIM_CONTEXT, context);
}

static ze_command_queue_desc_t queue_desc(ze_command_queue_flags_t flags) {
    return (ze_command_queue_desc_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .ordinal = rig.group,
                                     .flags = flags,
                                     .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
}

ze_command_list_handle_t make_immediate_list(ze_command_queue_flags_t flags) {
    ze_command_queue_desc_t desc = queue_desc(flags);
    ze_command_list_handle_t list;
    OK(zeCommandListCreateImmediate(rig.context, rig.device, &desc, &list));
    return adopt(AMBI_SIM_LIST, list);
}

ze_command_list_handle_t make_list(ze_command_list_flags_t flags) {
    ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, NULL, rig.group, flags};
    ze_command_list_handle_t list;
    OK(zeCommandListCreate(rig.context, rig.device, &desc, &list));
    return adopt(AMBI_SIM_LIST, list);
}

ze_command_queue_handle_t make_queue(void) {
    ze_command_queue_desc_t desc = queue_desc(0);
    ze_command_queue_handle_t queue;
    OK(zeCommandQueueCreate(rig.context, rig.device, &desc, &queue));
    return adopt(AMBI_SIM_QUEUE, queue);
}

ze_fence_handle_t make_fence(ze_command_queue_handle_t queue) {
    ze_fence_handle_t fence;
    OK(zeFenceCreate(queue, &(ze_fence_desc_t){.stype = ZE_STRUCTURE_TYPE_FENCE_DESC}, &fence));
    return adopt(AMBI_SIM_FENCE, fence);
}

ze_event_pool_handle_t make_event_pool(ze_event_pool_flags_t flags, uint32_t count) {
    ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL, flags, count};
    ze_event_pool_handle_t pool;
    OK(zeEventPoolCreate(rig.context, &desc, 0, NULL, &pool));
    return adopt(AMBI_SIM_EVENT_POOL, pool);
}

ze_event_handle_t make_event_with(ze_event_pool_flags_t flags, ze_event_scope_flags_t signal_scope) {
    ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = signal_scope};
    ze_event_handle_t event;
    OK(zeEventCreate(make_event_pool(flags, 1), &desc, &event));
    return adopt(AMBI_SIM_EVENT, event);
}

ze_event_handle_t make_event(void) {
    return make_event_with(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, ZE_EVENT_SCOPE_FLAG_HOST);
}

static const ze_host_mem_alloc_desc_t host_desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};

ze_result_t try_device_memory(size_t size, size_t alignment, bool relaxes_limit, void **address) {
    ze_relaxed_allocation_limits_exp_desc_t relaxed = {.stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
                                                       .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                       .pNext = relaxes_limit ? &relaxed : NULL};
    ze_result_t result = zeMemAllocDevice(rig.context, &desc, size, alignment, rig.device, address);
    if (result == ZE_RESULT_SUCCESS) adopt(AMBI_SIM_ALLOCATION, *address);
    return result;
}

void *device_memory(size_t size) {
    void *address;
    OK(try_device_memory(size, 0, true, &address));
    return address;
}

void *host_memory(size_t size) {
    void *address;
    OK(zeMemAllocHost(rig.context, &host_desc, size, 0, &address));
    return adopt(AMBI_SIM_ALLOCATION, address);
}

void *shared_memory(size_t size) {
    ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *address;
    OK(zeMemAllocShared(rig.context, &desc, &host_desc, size, 0, rig.device, &address));
    return adopt(AMBI_SIM_ALLOCATION, address);
}

/* A compiler's own output may be invalid or too new, so it is rewritten as Ambi would. The result is never freed. */
ze_module_desc_t desc_of_compiled(const void *bytes, size_t size) {
    const spirv_target target = {.features = SPIRV_FEATURE_FP64 | SPIRV_FEATURE_IMAGES,
                                 .address_bits = 64,
                                 .spirv_version = SPIRV_VERSION(1, 2),
                                 .max_group_size = 256};
    static spirv_output *output;
    spirv_module *module;
    spirv_error error;
    CHECK(spirv_read(bytes, size, &module, &error) == SPIRV_OK);
    CHECK(spirv_emit(module, &(spirv_options){.format = SPIRV_FORMAT_BINARY, .target = &target}, &output, &error) ==
          SPIRV_OK);
    spirv_module_free(module);
    return (ze_module_desc_t){
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC, .inputSize = output->size, .pInputModule = output->code};
}

ze_result_t try_module(ze_module_desc_t desc, ze_module_handle_t *module) {
    ze_result_t result = zeModuleCreate(rig.context, rig.device, &desc, module, NULL);
    if (result == ZE_RESULT_SUCCESS) adopt(AMBI_SIM_MODULE, *module);
    return result;
}

ze_kernel_handle_t make_kernel_of(ze_module_handle_t module, const char *name) {
    ze_kernel_handle_t kernel;
    OK(zeKernelCreate(module, &(ze_kernel_desc_t){.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name},
                      &kernel));
    ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    OK(zeKernelGetProperties(kernel, &properties));
    if (properties.requiredGroupSizeX == 0) OK(zeKernelSetGroupSize(kernel, 1, 1, 1));
    return adopt(AMBI_SIM_KERNEL, kernel);
}

ze_kernel_handle_t make_kernel(const char *name) {
    static ze_module_handle_t samples;
    if (!samples) OK(try_module(desc_of_compiled(samples_spv, samples_spv_size), &samples));
    return make_kernel_of(samples, name);
}

void set_pointer(ze_kernel_handle_t kernel, uint32_t index, const void *pointer) {
    OK(zeKernelSetArgumentValue(kernel, index, sizeof pointer, &pointer));
}

void set_int(ze_kernel_handle_t kernel, uint32_t index, int value) {
    OK(zeKernelSetArgumentValue(kernel, index, sizeof value, &value));
}

void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t group_count) {
    OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){group_count, 1, 1}, NO_EVENTS));
}

void fill(ze_command_list_handle_t list, void *address, int value, size_t size, ze_event_handle_t signal) {
    OK(zeCommandListAppendMemoryFill(list, address, &value, sizeof value, size, signal, 0, NULL));
}

void copy(ze_command_list_handle_t list, void *destination, const void *source, size_t size) {
    OK(zeCommandListAppendMemoryCopy(list, destination, source, size, NO_EVENTS));
}

void barrier(ze_command_list_handle_t list) {
    OK(zeCommandListAppendBarrier(list, NO_EVENTS));
}

void submit(ze_command_queue_handle_t queue, ze_command_list_handle_t list, ze_fence_handle_t fence) {
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
}

void finish(ze_command_list_handle_t list) {
    ze_event_handle_t done = make_event();
    OK(zeCommandListAppendBarrier(list, done, 0, NULL));
    OK(zeEventHostSynchronize(done, FOREVER));
}

int read_int(const void *address) {
    int value = 0;
    barrier(rig.list);
    copy(rig.list, &value, address, sizeof value);
    finish(rig.list);
    return value;
}
