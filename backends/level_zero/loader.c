/* Finds the loader's entry points, and says what its results mean. */
#include "backends/level_zero/loader.h"

#include "base/numbers.h"
#include "base/os.h"

level_zero_loader ze;

static const struct {
    const char *name;
    void *slot;
} entry_points[] = {
#define ENTRY_POINT(name) {#name, &ze.name},
    LEVEL_ZERO_ENTRY_POINTS(ENTRY_POINT)
#undef ENTRY_POINT
};

ambi_status level_zero_open_loader(void) {
    const char *reason = NULL;
    void *library = os_library_open(OS_LEVEL_ZERO_LOADER, &reason);
    if (!library)
        return fail(AMBI_ERROR_NO_DEVICE,
                    "the Level Zero loader could not be opened (%s); for an Intel GPU, install %s", reason,
                    OS_ADVICE("it (Debian: libze1)", "Intel's graphics driver"));
    for (size_t i = 0; i < COUNT_OF(entry_points); i++) {
        if (!os_library_find(library, entry_points[i].name, entry_points[i].slot))
            return fail(AMBI_ERROR_NO_DEVICE, OS_LEVEL_ZERO_LOADER " has no %s; install a newer Level Zero loader",
                        entry_points[i].name);
    }
    os_library_find(library, "zeInitDrivers", &ze.zeInitDrivers);
    os_library_find(library, "zeCommandListHostSynchronize", &ze.zeCommandListHostSynchronize);
    os_library_find(library, "zeCommandListImmediateAppendCommandListsExp",
                    &ze.zeCommandListImmediateAppendCommandListsExp);
    os_library_find(library, "zeCommandListGetNextCommandIdExp", &ze.zeCommandListGetNextCommandIdExp);
    os_library_find(library, "zeCommandListUpdateMutableCommandsExp", &ze.zeCommandListUpdateMutableCommandsExp);
    os_library_find(library, "zeDevicePciGetPropertiesExt", &ze.zeDevicePciGetPropertiesExt);
    os_library_find(library, "zelCheckIsLoaderInTearDown", &ze.zelCheckIsLoaderInTearDown);
    return AMBI_OK;
}

bool level_zero_is_unloaded(void) {
    return ze.zelCheckIsLoaderInTearDown && ze.zelCheckIsLoaderInTearDown();
}

#define RESULT(name) "ZE_RESULT_" #name, ZE_RESULT_##name

static const struct {
    const char *name;
    ze_result_t result;
    ambi_status status;
} results[] = {
    {RESULT(ERROR_DEVICE_LOST), AMBI_ERROR_DEVICE_LOST},
    {RESULT(ERROR_DEVICE_REQUIRES_RESET), AMBI_ERROR_DEVICE_LOST},
    {RESULT(ERROR_OUT_OF_HOST_MEMORY), AMBI_ERROR_OUT_OF_HOST_MEMORY},
    {RESULT(ERROR_OUT_OF_DEVICE_MEMORY), AMBI_ERROR_OUT_OF_DEVICE_MEMORY},
    {RESULT(ERROR_UNSUPPORTED_SIZE), AMBI_ERROR_OUT_OF_DEVICE_MEMORY},
    {RESULT(ERROR_MODULE_BUILD_FAILURE), AMBI_ERROR_BUILD_FAILED},
    {RESULT(ERROR_MODULE_LINK_FAILURE), AMBI_ERROR_BUILD_FAILED},
    {RESULT(ERROR_INVALID_MODULE_UNLINKED), AMBI_ERROR_BUILD_FAILED},
    {RESULT(ERROR_INVALID_NATIVE_BINARY), AMBI_ERROR_BUILD_FAILED},
    {RESULT(ERROR_INVALID_KERNEL_NAME), AMBI_ERROR_BUILD_FAILED},
    {RESULT(ERROR_UNSUPPORTED_VERSION), AMBI_ERROR_UNSUPPORTED},
    {RESULT(ERROR_UNSUPPORTED_FEATURE), AMBI_ERROR_UNSUPPORTED},
    {RESULT(ERROR_UNSUPPORTED_ALIGNMENT), AMBI_ERROR_UNSUPPORTED},
    {RESULT(ERROR_UNSUPPORTED_ENUMERATION), AMBI_ERROR_UNSUPPORTED},
    {RESULT(ERROR_UNSUPPORTED_IMAGE_FORMAT), AMBI_ERROR_UNSUPPORTED},
    {RESULT(ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE), AMBI_ERROR_UNSUPPORTED},
    {RESULT(ERROR_INVALID_GROUP_SIZE_DIMENSION), AMBI_ERROR_INVALID_ARGUMENT},
    {RESULT(NOT_READY), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_DEVICE_IN_LOW_POWER_STATE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INSUFFICIENT_PERMISSIONS), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_NOT_AVAILABLE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_DEPENDENCY_UNAVAILABLE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_UNINITIALIZED), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_ARGUMENT), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_NULL_HANDLE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_NULL_POINTER), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_SIZE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_ENUMERATION), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_SYNCHRONIZATION_OBJECT), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_KERNEL_ARGUMENT_INDEX), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_KERNEL_ARGUMENT_SIZE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_INVALID_COMMAND_LIST_TYPE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_HANDLE_OBJECT_IN_USE), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_OVERLAPPING_REGIONS), AMBI_ERROR_DRIVER},
    {RESULT(ERROR_UNKNOWN), AMBI_ERROR_DRIVER},
};

#define SYSTEM_LOG OS_ADVICE("dmesg", "the Event Viewer")
#define COMPILER_PACKAGES OS_ADVICE("Debian: libigc1 and libigdfcl1", "install the driver again")

static const char *remedy(ze_result_t result, ambi_status status) {
    if (status == AMBI_ERROR_DEVICE_LOST)
        return ": the GPU hung or was reset, often by a kernel that ran too long or wrote out of bounds "
               "(see " SYSTEM_LOG "); release the context and create a new one";
    if (result == ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE)
        return ": the driver lacks a library that it needs, usually its compiler (" COMPILER_PACKAGES ")";
    return "";
}

ambi_status level_zero_status(const char *call, ze_result_t result) {
    if (result == ZE_RESULT_SUCCESS) return AMBI_OK;
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (results[i].result == result)
            return fail(results[i].status, "%s failed with %s (0x%x)%s", call, results[i].name, (unsigned)result,
                        remedy(result, results[i].status));
    }
    return fail(AMBI_ERROR_DRIVER, "%s failed with result 0x%x", call, (unsigned)result);
}
