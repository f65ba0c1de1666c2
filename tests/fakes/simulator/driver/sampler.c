/* Samplers. */
#include "context.h"
#include "device.h"
#include "image.h"

static ze_result_t simSamplerCreate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
                                    const ze_sampler_desc_t *desc, ze_sampler_handle_t *handle) {
    /* The two APIs mean different things by "clamp". */
    static const cl_addressing_mode address_modes[] = {
        [ZE_SAMPLER_ADDRESS_MODE_NONE] = CL_ADDRESS_NONE,
        [ZE_SAMPLER_ADDRESS_MODE_REPEAT] = CL_ADDRESS_REPEAT,
        [ZE_SAMPLER_ADDRESS_MODE_CLAMP] = CL_ADDRESS_CLAMP_TO_EDGE,
        [ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] = CL_ADDRESS_CLAMP,
        [ZE_SAMPLER_ADDRESS_MODE_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT,
    };
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, context_handle);
    const sim_device *device = device_find(device_handle);
    REQUIRE_STRUCTURE(desc, SAMPLER_DESC);
    REQUIRE(desc->addressMode < COUNT_OF(address_modes) && desc->filterMode <= ZE_SAMPLER_FILTER_MODE_LINEAR,
            RULE_ARGUMENT, "an unknown address or filter mode");
    ze_result_t result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    cl_int status;
    cl_filter_mode filter = desc->filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    cl_sampler created =
        clCreateSampler(opencl()->context, desc->isNormalized != 0, address_modes[desc->addressMode], filter, &status);
    if (status != CL_SUCCESS) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    sim_sampler *sampler = object_create(AMBI_SIM_SAMPLER, sizeof *sampler, &context->object, device);
    sampler->sampler = created;
    *handle = sampler->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simSamplerDestroy(ze_sampler_handle_t handle) {
    SIM_CALL();
    sim_sampler *sampler = object_claim(AMBI_SIM_SAMPLER, handle);
    object_destroy(&sampler->object);
    clReleaseSampler(sampler->sampler);
    return ZE_RESULT_SUCCESS;
}

DEFINE_TABLE(Sampler, ze_sampler_dditable_t, .pfnCreate = simSamplerCreate, .pfnDestroy = simSamplerDestroy)
