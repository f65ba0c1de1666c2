/* Contexts, and how they hang and are lost. */
#include "context.h"

#include "allocation.h"
#include "device.h"
#include "failure.h"
#include "schedule.h"
#include "settings.h"

#include <utlist.h>

#define MAX_POOLED (2 * MIB)

static sim_context *contexts;

static void hang_every_context(void) {
    for (sim_context *context = contexts; context; context = context->next) {
        if (context->health == CONTEXT_HEALTHY) context->health = CONTEXT_HUNG;
    }
    call_wake_sleepers();
}

void context_detect_hang(void) {
    for (sim_context *context = contexts; context; context = context->next) {
        if (context->health != CONTEXT_HUNG) continue;
        context->health = CONTEXT_LOST;
        schedule_abandon(context);
    }
}

bool context_any_lost(void) {
    for (const sim_context *context = contexts; context; context = context->next) {
        if (context->health == CONTEXT_LOST) return true;
    }
    return false;
}

ze_result_t context_admit(sim_context *context, ze_result_t out_of_memory) {
    if (context && context->health == CONTEXT_LOST) return ZE_RESULT_ERROR_DEVICE_LOST;
    switch (failure_of_this_call(out_of_memory != ZE_RESULT_SUCCESS)) {
    case AMBI_SIM_FAIL_NEVER:
    case AMBI_SIM_FAIL_ANY: break;
    case AMBI_SIM_FAIL_OOM: return out_of_memory;
    case AMBI_SIM_FAIL_HANG: hang_every_context(); break;
    case AMBI_SIM_FAIL_LOST:
        hang_every_context();
        context_detect_hang();
        return ZE_RESULT_ERROR_DEVICE_LOST;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                    ze_context_handle_t *handle) {
    SIM_CALL();
    driver_require(driver);
    REQUIRE_STRUCTURE(desc, CONTEXT_DESC);
    ze_result_t result = context_admit(NULL, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_context *context = object_create(AMBI_SIM_CONTEXT, sizeof *context, NULL, NULL);
    context->object.context = context;
    DL_APPEND(contexts, context);
    *handle = context->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simContextDestroy(ze_context_handle_t handle) {
    SIM_CALL();
    sim_context *context = object_claim(AMBI_SIM_CONTEXT, handle);
    object_destroy(&context->object);
    DL_DELETE(contexts, context);
    return ZE_RESULT_SUCCESS;
}

/* Like a poll, it does not notice a hang. */
static ze_result_t simContextGetStatus(ze_context_handle_t handle) {
    SIM_CALL();
    const sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    return context->health == CONTEXT_LOST ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

static ze_result_t simContextMakeMemoryResident(ze_context_handle_t handle, ze_device_handle_t device_handle,
                                                void *address, size_t size) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    const sim_device *device = device_find(device_handle);
    sim_allocation *allocation = memory_require(context, device, address, size, RULE_RESIDENCY);
    ze_result_t result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result == ZE_RESULT_SUCCESS) allocation->resident_mask |= device_bit(device);
    return result;
}

static ze_result_t simContextEvictMemory(ze_context_handle_t handle, ze_device_handle_t device_handle, void *address,
                                         size_t size) {
    SIM_CALL();
    const sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    const sim_device *device = device_find(device_handle);
    sim_allocation *allocation = memory_require(context, device, address, size, RULE_RESIDENCY);
    object_require_idle(&allocation->object, RULE_RESIDENCY, "evicted");
    REQUIRE(!settings.is_current_driver || allocation->size > MAX_POOLED, RULE_RESIDENCY,
            "an allocation of %zu bytes may be part of a pool, which is evicted as a whole", allocation->size);
    allocation->resident_mask &= ~device_bit(device);
    if (allocation->indirect_state == INDIRECT_RESIDENT) allocation->indirect_state = INDIRECT_EVICTED;
    return ZE_RESULT_SUCCESS;
}

DEFINE_TABLE(Context, ze_context_dditable_t, .pfnCreate = simContextCreate, .pfnDestroy = simContextDestroy,
             .pfnGetStatus = simContextGetStatus, .pfnMakeMemoryResident = simContextMakeMemoryResident,
             .pfnEvictMemory = simContextEvictMemory)
