/* Start-up, and what the driver says about itself. */
#include "device.h"
#include "failure.h"
#include "pages.h"
#include "settings.h"

#include <stdio.h>

static struct {
    bool is_initialised;
    uint64_t start_time;
} driver;

void driver_require(ze_driver_handle_t handle) {
    REQUIRE((void *)handle == &driver, RULE_HANDLE, "the driver handle %p is not this driver's", (void *)handle);
}

uint32_t driver_spirv_version(void) {
    return settings.is_recent_driver ? ZE_MAKE_VERSION(1, 4) : ZE_MAKE_VERSION(1, 2);
}

/* Loaders start a driver more than once. */
static void initialise(void) {
    if (driver.is_initialised) return;
    driver.is_initialised = true;
    driver.start_time = now_in_nanoseconds();
    settings = settings_from_environment();
    if (settings.failure != AMBI_SIM_FAIL_NEVER) failure_arm(settings.failure, settings.failing_call);
    pages_start();
}

static ze_result_t simInit(ze_init_flags_t flags) {
    SIM_CALL();
    if (flags != 0 && !(flags & ZE_INIT_FLAG_GPU_ONLY)) return ZE_RESULT_ERROR_UNINITIALIZED;
    initialise();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t list_drivers(uint32_t *count, ze_driver_handle_t *handles) {
    if (!driver.is_initialised) return ZE_RESULT_ERROR_UNINITIALIZED;
    if (settle_count(count, 1, handles) > 0) handles[0] = (void *)&driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDriverGet(uint32_t *count, ze_driver_handle_t *handles) {
    SIM_CALL();
    return list_drivers(count, handles);
}

/* zeInitDrivers is API 1.10, which is newer than the headers. */
enum { INIT_DRIVER_TYPE_GPU = 1, STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x00020021 };

typedef struct {
    uint32_t stype;
    const void *next;
    uint32_t flags;
} init_driver_type_desc;

typedef struct {
    ze_pfnInit_t init;
    ze_result_t (*init_drivers)(uint32_t *count, ze_driver_handle_t *handles, init_driver_type_desc *desc);
} global_table_1_10;

static ze_result_t simInitDrivers(uint32_t *count, ze_driver_handle_t *handles, init_driver_type_desc *desc) {
    SIM_CALL();
    REQUIRE(desc && desc->stype == STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC, RULE_ARGUMENT,
            "expected a structure whose stype is ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC");
    if (!(desc->flags & INIT_DRIVER_TYPE_GPU)) return ZE_RESULT_ERROR_UNINITIALIZED;
    initialise();
    return list_drivers(count, handles);
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *pDdiTable) {
    pDdiTable->pfnInit = simInit;
    bool table_has_room = version >= ZE_MAKE_VERSION(1, 10);
    if (table_has_room && settings_from_environment().is_recent_driver)
        ((global_table_1_10 *)pDdiTable)->init_drivers = simInitDrivers;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDriverGetApiVersion(ze_driver_handle_t handle, ze_api_version_t *version) {
    SIM_CALL();
    driver_require(handle);
    *version = (ze_api_version_t)ZE_MAKE_VERSION(settings.driver_version >> 24, settings.driver_version >> 16 & 0xFF);
    return ZE_RESULT_SUCCESS;
}

/* Like Intel's, the UUID differs from run to run. */
static ze_result_t simDriverGetProperties(ze_driver_handle_t handle, ze_driver_properties_t *properties) {
    SIM_CALL();
    driver_require(handle);
    REQUIRE_STRUCTURE(properties, DRIVER_PROPERTIES);
    properties->driverVersion = settings.driver_version;
    properties->uuid = (ze_driver_uuid_t){{0}};
    memcpy(properties->uuid.id, &driver.start_time, sizeof driver.start_time);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDriverGetExtensionProperties(ze_driver_handle_t handle, uint32_t *count,
                                                   ze_driver_extension_properties_t *properties) {
    static const char *const names[] = {ZE_GLOBAL_OFFSET_EXP_NAME,
                                        ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                                        ZE_IMAGE_COPY_EXT_NAME,
                                        "ZE_experimental_immediate_command_list_append",
                                        "ZE_experimental_mutable_command_list",
                                        "ZE_extension_device_usablemem_size_properties"};
    enum { IN_OLD_DRIVER = 2, IN_RECENT_DRIVER = 4 };
    SIM_CALL();
    driver_require(handle);
    uint32_t in_earlier_driver = settings.is_recent_driver ? IN_RECENT_DRIVER : IN_OLD_DRIVER;
    uint32_t written =
        settle_count(count, settings.is_current_driver ? COUNT_OF(names) : in_earlier_driver, properties);
    for (uint32_t i = 0; i < written; i++) {
        snprintf(properties[i].name, sizeof properties[i].name, "%s", names[i]);
        properties[i].version = ZE_MAKE_VERSION(1, 0);
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDriverGetExtensionFunctionAddress(ze_driver_handle_t handle, const char *name, void **address) {
    SIM_CALL();
    driver_require(handle);
    REQUIRE(name && address, RULE_ARGUMENT, "a null pointer");
    return ZE_RESULT_ERROR_INVALID_ARGUMENT; /* there are no vendor functions */
}

DEFINE_TABLE(Driver, ze_driver_dditable_t, .pfnGet = simDriverGet, .pfnGetApiVersion = simDriverGetApiVersion,
             .pfnGetProperties = simDriverGetProperties, .pfnGetExtensionProperties = simDriverGetExtensionProperties,
             .pfnGetExtensionFunctionAddress = simDriverGetExtensionFunctionAddress)
