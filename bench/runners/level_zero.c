/* Level Zero by hand: one immediate list, arguments set once, one event to wait on, and closed lists as graphs. */
#include "base/vendors.h"
#include "bench/runners/runner.h"

#include <level_zero/ze_api.h>

enum { MAX_DRIVERS = 16, MAX_DEVICES = 64, MAX_QUEUE_GROUPS = 16 };

/* In-order immediate lists are newer than the headers. Intel's older builds accept the flag and ignore it. */
enum { QUEUE_FLAG_IN_ORDER = 2, FIRST_IN_ORDER_BUILD = 32149 };

/* clang-format off */
#define LEVEL_ZERO_FUNCTIONS(X) \
    X(zeCommandListAppendBarrier) X(zeCommandListAppendLaunchKernel) X(zeCommandListAppendMemoryCopy) \
    X(zeCommandListClose) X(zeCommandListCreate) X(zeCommandListCreateImmediate) X(zeCommandListDestroy) \
    X(zeCommandQueueCreate) X(zeCommandQueueDestroy) X(zeCommandQueueExecuteCommandLists) \
    X(zeCommandQueueSynchronize) X(zeContextCreate) X(zeContextDestroy) X(zeDeviceGet) \
    X(zeDeviceGetCommandQueueGroupProperties) X(zeDeviceGetProperties) X(zeDriverGet) X(zeDriverGetProperties) \
    X(zeEventCreate) X(zeEventDestroy) X(zeEventHostReset) X(zeEventHostSynchronize) X(zeEventPoolCreate) \
    X(zeEventPoolDestroy) X(zeInit) X(zeKernelCreate) X(zeKernelDestroy) X(zeKernelSetArgumentValue) \
    X(zeKernelSetGroupSize) X(zeKernelSuggestGroupSize) X(zeMemAllocDevice) X(zeMemAllocHost) X(zeMemFree) \
    X(zeModuleCreate) X(zeModuleDestroy)
/* clang-format on */

typedef struct {
    runner base;
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    uint32_t ordinal; /* of the group of compute engines */
    bool in_order;
    ze_command_list_handle_t list;
    ze_command_queue_handle_t queue; /* replays closed lists */
    bool list_busy;
    bool queue_busy;
    ze_event_pool_handle_t event_pool;
    ze_event_handle_t done;
    LEVEL_ZERO_FUNCTIONS(FUNCTION_POINTER)
} level_zero_state;

static level_zero_state *state_of(runner *base) {
    return (level_zero_state *)base;
}

#define TRY(function, ...) runner_check(&self->base, #function, (int)self->function(__VA_ARGS__))

/* ---- The device ---- */

static bool find_device_of_driver(level_zero_state *self, unsigned *twins) {
    ze_device_handle_t devices[MAX_DEVICES];
    uint32_t count = 0;
    if (!TRY(zeDeviceGet, self->driver, &count, NULL)) return false;
    if (count > MAX_DEVICES) count = MAX_DEVICES;
    if (!TRY(zeDeviceGet, self->driver, &count, devices)) return false;
    for (uint32_t i = 0; i < count; i++) {
        ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
        self->device = devices[i];
        if (!TRY(zeDeviceGetProperties, self->device, &properties)) return false;
        if (runner_is_device(&self->base, properties.name, twins)) return true;
    }
    return false;
}

static bool find_device(level_zero_state *self) {
    ze_driver_handle_t drivers[MAX_DRIVERS];
    uint32_t count = 0;
    unsigned twins = 0;
    if (!TRY(zeInit, 0) || !TRY(zeDriverGet, &count, NULL)) return false;
    if (count > MAX_DRIVERS) count = MAX_DRIVERS;
    if (!TRY(zeDriverGet, &count, drivers)) return false;
    for (uint32_t i = 0; i < count; i++) {
        self->driver = drivers[i];
        if (find_device_of_driver(self, &twins)) return true;
    }
    runner_fail(&self->base, "Level Zero lists no device called %s", self->base.device->name);
    return false;
}

static bool find_compute_engines(level_zero_state *self) {
    ze_command_queue_group_properties_t groups[MAX_QUEUE_GROUPS] = {0};
    uint32_t count = 0;
    if (!TRY(zeDeviceGetCommandQueueGroupProperties, self->device, &count, NULL)) return false;
    if (count > MAX_QUEUE_GROUPS) count = MAX_QUEUE_GROUPS;
    for (uint32_t i = 0; i < count; i++) groups[i].stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    if (!TRY(zeDeviceGetCommandQueueGroupProperties, self->device, &count, groups)) return false;
    const uint32_t both = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    for (self->ordinal = 0; self->ordinal < count; self->ordinal++) {
        if ((groups[self->ordinal].flags & both) == both) return true;
    }
    runner_fail(&self->base, "the device has no engine that both runs kernels and copies");
    return false;
}

static bool create_queues(level_zero_state *self) {
    ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    if (!TRY(zeDriverGetProperties, self->driver, &driver)) return false;
    self->in_order =
        self->base.device->vendor_id == INTEL_VENDOR_ID && (driver.driverVersion & 0xffff) >= FIRST_IN_ORDER_BUILD;

    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = self->ordinal,
                                    .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    if (!TRY(zeCommandQueueCreate, self->context, self->device, &desc, &self->queue)) return false;
    desc.flags = self->in_order ? QUEUE_FLAG_IN_ORDER : 0;
    return TRY(zeCommandListCreateImmediate, self->context, self->device, &desc, &self->list);
}

static void create_event(level_zero_state *self) {
    ze_event_pool_desc_t pool = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 1};
    ze_event_desc_t event = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    if (TRY(zeEventPoolCreate, self->context, &pool, 1, &self->device, &self->event_pool))
        TRY(zeEventCreate, self->event_pool, &event, &self->done);
}

static void open_device(runner *base) {
    level_zero_state *self = state_of(base);
    void *loader = runner_open_library(base, LIBRARY_LEVEL_ZERO);
#define FIND(name) runner_find_function(base, loader, #name, &self->name);
    LEVEL_ZERO_FUNCTIONS(FIND)
    if (runner_failed(base) || !find_device(self) || !find_compute_engines(self)) return;
    ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    if (TRY(zeContextCreate, self->driver, &desc, &self->context) && create_queues(self)) create_event(self);
}

static void close_device(runner *base) {
    level_zero_state *self = state_of(base);
    if (self->list) self->zeCommandListDestroy(self->list);
    if (self->queue) self->zeCommandQueueDestroy(self->queue);
    if (self->done) self->zeEventDestroy(self->done);
    if (self->event_pool) self->zeEventPoolDestroy(self->event_pool);
    if (self->context) self->zeContextDestroy(self->context);
}

/* ---- Waiting ---- */

static void wait_until_done(level_zero_state *self) {
    if (TRY(zeEventHostSynchronize, self->done, UINT64_MAX)) TRY(zeEventHostReset, self->done);
    self->list_busy = false;
}

static void finish(runner *base) {
    level_zero_state *self = state_of(base);
    if (self->list_busy && TRY(zeCommandListAppendBarrier, self->list, self->done, 0, NULL)) wait_until_done(self);
    if (self->queue_busy) TRY(zeCommandQueueSynchronize, self->queue, UINT64_MAX);
    self->queue_busy = false;
}

/* Call before each command of the immediate list. */
static void keep_order(level_zero_state *self) {
    if (self->list_busy && !self->in_order) TRY(zeCommandListAppendBarrier, self->list, NULL, 0, NULL);
    self->list_busy = true;
}

/* ---- Memory ---- */

static void *allocate(runner *base, size_t size) {
    level_zero_state *self = state_of(base);
    ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *buffer;
    return TRY(zeMemAllocDevice, self->context, &desc, size, 64, self->device, &buffer) ? buffer : NULL;
}

/* zeMemFree() does not wait for work that uses the memory. */
static void release(runner *base, void *buffer) {
    level_zero_state *self = state_of(base);
    finish(base);
    TRY(zeMemFree, self->context, buffer);
}

static pinned_memory pin(runner *base, size_t size) {
    level_zero_state *self = state_of(base);
    ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void *host;
    return (pinned_memory){.host = TRY(zeMemAllocHost, self->context, &desc, size, 64, &host) ? host : NULL};
}

static void unpin(runner *base, pinned_memory memory) {
    if (memory.host) release(base, memory.host);
}

static void copy_and_wait(level_zero_state *self, void *destination, const void *source, size_t size) {
    keep_order(self);
    if (TRY(zeCommandListAppendMemoryCopy, self->list, destination, source, size, self->done, 0, NULL))
        wait_until_done(self);
}

static void write_buffer(runner *base, void *buffer, const void *source, size_t size) {
    copy_and_wait(state_of(base), buffer, source, size);
}

static void read_buffer(runner *base, void *buffer, void *destination, size_t size) {
    copy_and_wait(state_of(base), destination, buffer, size);
}

/* ---- Kernels ---- */

static void *load(runner *base, const program *code, size_t producer) {
    (void)producer;
    level_zero_state *self = state_of(base);
    ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                             .format = ZE_MODULE_FORMAT_IL_SPIRV,
                             .inputSize = code->driver_module.size,
                             .pInputModule = code->driver_module.bytes,
                             .pBuildFlags = code->math_options};
    ze_module_handle_t module;
    return TRY(zeModuleCreate, self->context, self->device, &desc, &module, NULL) ? module : NULL;
}

static void unload(runner *base, void *module) {
    level_zero_state *self = state_of(base);
    TRY(zeModuleDestroy, module);
}

static void update(runner *base, call *work, size_t index) {
    level_zero_state *self = state_of(base);
    const ambi_arg *arg = &work->args[index];
    bool is_buffer = arg->kind == AMBI_ARG_BUFFER;
    const void *value = is_buffer && !arg->as.pointer ? NULL : arg_bytes(arg);
    TRY(zeKernelSetArgumentValue, work->handle, (uint32_t)index, is_buffer ? sizeof(void *) : arg->size, value);
}

/* The group size is part of a kernel's state, so it is settled here and kept in the call. */
static void set_group_size(level_zero_state *self, call *work) {
    const size_t *global = work->range.global;
    size_t *group = work->range.group;
    uint32_t x = (uint32_t)group[0], y = (uint32_t)group[1], z = (uint32_t)group[2];
    if (!x && !TRY(zeKernelSuggestGroupSize, work->handle, (uint32_t)global[0], (uint32_t)global[1],
                   (uint32_t)global[2], &x, &y, &z))
        return;
    work->range = ambi_range_grouped(work->range, x, y, z);
    TRY(zeKernelSetGroupSize, work->handle, x, y, z);
}

static void bind_call(runner *base, void *module, call *work) {
    level_zero_state *self = state_of(base);
    ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = work->name};
    ze_kernel_handle_t kernel;
    if (!TRY(zeKernelCreate, module, &desc, &kernel)) return;
    work->handle = kernel;
    set_group_size(self, work);
    for (size_t i = 0; i < work->arg_count; i++) update(base, work, i);
}

static void unbind_call(runner *base, call *work) {
    level_zero_state *self = state_of(base);
    TRY(zeKernelDestroy, work->handle);
}

static void append_launch(level_zero_state *self, ze_command_list_handle_t list, const call *work) {
    const size_t *global = work->range.global, *group = work->range.group;
    ze_group_count_t groups = {(uint32_t)(global[0] / group[0]), (uint32_t)(global[1] / group[1]),
                               (uint32_t)(global[2] / group[2])};
    TRY(zeCommandListAppendLaunchKernel, list, work->handle, &groups, NULL, 0, NULL);
}

static void launch(runner *base, const call *work) {
    level_zero_state *self = state_of(base);
    keep_order(self);
    append_launch(self, self->list, work);
}

/* ---- Graphs ---- */

static void *record(runner *base, const recording *wanted) {
    level_zero_state *self = state_of(base);
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .commandQueueGroupOrdinal = self->ordinal};
    ze_command_list_handle_t list;
    if (!TRY(zeCommandListCreate, self->context, self->device, &desc, &list)) return NULL;
    for (size_t i = 0; i < wanted->count; i++) {
        if (i > 0) TRY(zeCommandListAppendBarrier, list, NULL, 0, NULL);
        append_launch(self, list, &wanted->calls[i]);
    }
    TRY(zeCommandListClose, list);
    return list;
}

/* A list may not be submitted while it is still running. */
static void replay(runner *base, void *graph) {
    level_zero_state *self = state_of(base);
    ze_command_list_handle_t list = graph;
    finish(base);
    self->queue_busy = TRY(zeCommandQueueExecuteCommandLists, self->queue, 1, &list, NULL);
}

static void discard(runner *base, void *graph) {
    level_zero_state *self = state_of(base);
    TRY(zeCommandListDestroy, graph);
}

const runner_ops level_zero_runner = {
    .name = "Level Zero",
    .size = sizeof(level_zero_state),
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .pin = pin,
    .unpin = unpin,
    .load = load,
    .unload = unload,
    .bind = bind_call,
    .unbind = unbind_call,
    .update = update,
    .launch = launch,
    .finish = finish,
    .record = record,
    .replay = replay,
    .discard = discard,
};
