/* The oneAPI Level Zero loader, opened at run time, and the one way to call it. */
#ifndef AMBI_BACKENDS_LEVEL_ZERO_LOADER_H
#define AMBI_BACKENDS_LEVEL_ZERO_LOADER_H

#include "base/error.h"

#include <level_zero/ze_api.h>

/* clang-format off */
#define LEVEL_ZERO_ENTRY_POINTS(X)                                                                                     \
    X(zeInit) X(zeDriverGet) X(zeDriverGetApiVersion) X(zeDriverGetProperties) X(zeDriverGetExtensionProperties)       \
    X(zeDeviceGet) X(zeDeviceGetProperties) X(zeDeviceGetComputeProperties) X(zeDeviceGetModuleProperties)             \
    X(zeDeviceGetMemoryProperties) X(zeDeviceGetImageProperties) X(zeDeviceGetCommandQueueGroupProperties)             \
    X(zeContextCreate) X(zeContextDestroy) X(zeContextMakeMemoryResident) X(zeContextEvictMemory)                      \
    X(zeMemAllocDevice) X(zeMemAllocHost) X(zeMemAllocShared) X(zeMemFree)                                             \
    X(zeMemGetAllocProperties) X(zeMemGetAddressRange)                                                                 \
    X(zeImageCreate) X(zeImageDestroy) X(zeSamplerCreate) X(zeSamplerDestroy)                                          \
    X(zeModuleCreate) X(zeModuleDestroy) X(zeModuleGetNativeBinary)                                                    \
    X(zeModuleBuildLogGetString) X(zeModuleBuildLogDestroy)                                                            \
    X(zeKernelCreate) X(zeKernelDestroy) X(zeKernelGetProperties) X(zeKernelSetArgumentValue)                          \
    X(zeKernelSetGroupSize) X(zeKernelSetGlobalOffsetExp) X(zeKernelSetIndirectAccess)                                 \
    X(zeEventPoolCreate) X(zeEventPoolDestroy) X(zeEventCreate) X(zeEventDestroy) X(zeEventHostReset)                  \
    X(zeEventHostSynchronize) X(zeEventQueryKernelTimestamp)                                                           \
    X(zeCommandListCreate) X(zeCommandListCreateImmediate) X(zeCommandListClose) X(zeCommandListDestroy)               \
    X(zeCommandListAppendBarrier) X(zeCommandListAppendWaitOnEvents) X(zeCommandListAppendLaunchKernel)                \
    X(zeCommandListAppendMemoryCopy) X(zeCommandListAppendMemoryCopyRegion) X(zeCommandListAppendMemoryFill)           \
    X(zeCommandListAppendImageCopyFromMemory) X(zeCommandListAppendImageCopyToMemory)
/* clang-format on */

/* Values from later versions of the API than the 1.4 headers that Ambi builds on. */
enum {
    LEVEL_ZERO_QUEUE_FLAG_IN_ORDER = 2,
    LEVEL_ZERO_STRUCTURE_TYPE_DRIVER_TYPES = 0x20021,
    LEVEL_ZERO_STRUCTURE_TYPE_USABLE_MEMORY = 0x20041,
    LEVEL_ZERO_DRIVER_TYPE_GPU = 1,
    LEVEL_ZERO_STRUCTURE_TYPE_MUTABLE_PROPERTIES = 0x20015,
    LEVEL_ZERO_STRUCTURE_TYPE_MUTABLE_LIST = 0x20016,
    LEVEL_ZERO_STRUCTURE_TYPE_MUTABLE_COMMAND = 0x20017,
    LEVEL_ZERO_STRUCTURE_TYPE_MUTATIONS = 0x20018,
    LEVEL_ZERO_STRUCTURE_TYPE_MUTATED_ARGUMENT = 0x20019,
    LEVEL_ZERO_MUTABLE_ARGUMENTS = 1,
};

/* An extension of Intel's, for the properties of modules. */
#define LEVEL_ZERO_DOT_PRODUCTS_NAME "ZE_intel_experimental_device_module_dp_properties"
enum { LEVEL_ZERO_STRUCTURE_TYPE_DOT_PRODUCTS = 0x30013, LEVEL_ZERO_HAS_MATRIX_ENGINES = 2 };
typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t flags;
} level_zero_dot_products;

#define LEVEL_ZERO_LIST_APPEND_NAME "ZE_experimental_immediate_command_list_append"
#define LEVEL_ZERO_MUTABLE_LIST_NAME "ZE_experimental_mutable_command_list"
#define LEVEL_ZERO_USABLE_MEMORY_NAME "ZE_extension_device_usablemem_size_properties"

typedef struct {
    uint32_t stype;
    void *pNext;
    uint64_t size;
} level_zero_usable_memory;

/* The layout of several newer descriptors. */
typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} level_zero_flags_desc;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t list_flags, command_flags;
} level_zero_mutable_properties;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint64_t command;
    uint32_t index;
    size_t size;
    const void *value;
} level_zero_mutated_argument;

typedef struct {
#define DECLARE(name) __typeof__(name) *(name);
    LEVEL_ZERO_ENTRY_POINTS(DECLARE)
#undef DECLARE

    /* NULL with an older loader. */
    ze_result_t (*zeInitDrivers)(uint32_t *count, ze_driver_handle_t *drivers, level_zero_flags_desc *types);
    ze_result_t (*zeCommandListHostSynchronize)(ze_command_list_handle_t list, uint64_t timeout);
    ze_result_t (*zeCommandListImmediateAppendCommandListsExp)(ze_command_list_handle_t immediate, uint32_t count,
                                                               ze_command_list_handle_t *lists,
                                                               ze_event_handle_t signal, uint32_t wait_count,
                                                               ze_event_handle_t *waits);
    ze_result_t (*zeCommandListGetNextCommandIdExp)(ze_command_list_handle_t list, const level_zero_flags_desc *desc,
                                                    uint64_t *command);
    ze_result_t (*zeCommandListUpdateMutableCommandsExp)(ze_command_list_handle_t list,
                                                         const level_zero_flags_desc *mutations);
    __typeof__(zeDevicePciGetPropertiesExt) *zeDevicePciGetPropertiesExt;
    bool (*zelCheckIsLoaderInTearDown)(void);
} level_zero_loader;

/* Written once, by level_zero_open_loader(). */
extern level_zero_loader ze;

ambi_status level_zero_open_loader(void);

/* Turns the result of `call` into a status, and a failure into the thread's message. */
ambi_status level_zero_status(const char *call, ze_result_t result);

/* True late in exit(), when the drivers have gone and taken their objects with them. */
bool level_zero_is_unloaded(void);

#define ZE_CALL(name, ...) level_zero_status(#name, ze.name(__VA_ARGS__))

/* For calls that give something up. They go on after a device is lost, and nothing can be done about a failure. */
#define ZE_RELEASE(name, ...) (level_zero_is_unloaded() ? (void)0 : (void)ze.name(__VA_ARGS__))

#endif
