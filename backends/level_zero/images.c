/* Images and samplers. A backend_image or backend_sampler is the driver's handle itself. */
#include "backends/level_zero/objects.h"

enum { BITS_8, BITS_16, BITS_32 };

static const struct {
    ze_image_format_type_t type;
    int width;
} channel_types[] = {
    [AMBI_CHANNEL_FLOAT32] = {ZE_IMAGE_FORMAT_TYPE_FLOAT, BITS_32},
    [AMBI_CHANNEL_FLOAT16] = {ZE_IMAGE_FORMAT_TYPE_FLOAT, BITS_16},
    [AMBI_CHANNEL_UNORM8] = {ZE_IMAGE_FORMAT_TYPE_UNORM, BITS_8},
    [AMBI_CHANNEL_UNORM16] = {ZE_IMAGE_FORMAT_TYPE_UNORM, BITS_16},
    [AMBI_CHANNEL_SNORM8] = {ZE_IMAGE_FORMAT_TYPE_SNORM, BITS_8},
    [AMBI_CHANNEL_SNORM16] = {ZE_IMAGE_FORMAT_TYPE_SNORM, BITS_16},
    [AMBI_CHANNEL_UINT8] = {ZE_IMAGE_FORMAT_TYPE_UINT, BITS_8},
    [AMBI_CHANNEL_UINT16] = {ZE_IMAGE_FORMAT_TYPE_UINT, BITS_16},
    [AMBI_CHANNEL_UINT32] = {ZE_IMAGE_FORMAT_TYPE_UINT, BITS_32},
    [AMBI_CHANNEL_INT8] = {ZE_IMAGE_FORMAT_TYPE_SINT, BITS_8},
    [AMBI_CHANNEL_INT16] = {ZE_IMAGE_FORMAT_TYPE_SINT, BITS_16},
    [AMBI_CHANNEL_INT32] = {ZE_IMAGE_FORMAT_TYPE_SINT, BITS_32},
};

/* By the number of channels, and then by their width. */
static const ze_image_format_layout_t layouts[][3] = {
    [1] = {ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_LAYOUT_16, ZE_IMAGE_FORMAT_LAYOUT_32},
    [2] = {ZE_IMAGE_FORMAT_LAYOUT_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16, ZE_IMAGE_FORMAT_LAYOUT_32_32},
    [4] = {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16, ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32},
};

static const ze_sampler_address_mode_t address_modes[] = {
    [AMBI_ADDRESS_CLAMP_TO_EDGE] = ZE_SAMPLER_ADDRESS_MODE_CLAMP,
    [AMBI_ADDRESS_CLAMP_TO_BORDER] = ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
    [AMBI_ADDRESS_NONE] = ZE_SAMPLER_ADDRESS_MODE_NONE,
    [AMBI_ADDRESS_REPEAT] = ZE_SAMPLER_ADDRESS_MODE_REPEAT,
    [AMBI_ADDRESS_MIRROR] = ZE_SAMPLER_ADDRESS_MODE_MIRROR,
};

/* Missing channels read as they do in OpenCL: 0, and 1 for alpha. */
static ze_image_format_t format_of(const ambi_image_desc *desc) {
    return (ze_image_format_t){
        .layout = layouts[desc->channels][channel_types[desc->type].width],
        .type = channel_types[desc->type].type,
        .x = ZE_IMAGE_FORMAT_SWIZZLE_R,
        .y = desc->channels >= 2 ? ZE_IMAGE_FORMAT_SWIZZLE_G : ZE_IMAGE_FORMAT_SWIZZLE_0,
        .z = desc->channels == 4 ? ZE_IMAGE_FORMAT_SWIZZLE_B : ZE_IMAGE_FORMAT_SWIZZLE_0,
        .w = desc->channels == 4 ? ZE_IMAGE_FORMAT_SWIZZLE_A : ZE_IMAGE_FORMAT_SWIZZLE_1,
    };
}

ambi_status level_zero_image_create(backend_context *opaque, const ambi_image_desc *desc, backend_image **image) {
    const level_zero_context *context = (level_zero_context *)opaque;
    ze_image_desc_t image_desc = {
        .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .flags = ZE_IMAGE_FLAG_KERNEL_WRITE,
        .type = desc->depth > 0 ? ZE_IMAGE_TYPE_3D : ZE_IMAGE_TYPE_2D,
        .format = format_of(desc),
        .width = desc->width,
        .height = (uint32_t)desc->height,
        .depth = desc->depth > 0 ? (uint32_t)desc->depth : 1,
    };
    ze_image_handle_t handle = NULL;
    TRY(TRANSFERRING(ZE_CALL(zeImageCreate, context->handle, context->device, &image_desc, &handle)));
    *image = (backend_image *)handle;
    return AMBI_OK;
}

void level_zero_image_destroy(backend_context *context, backend_image *image) {
    (void)context;
    ZE_RELEASE(zeImageDestroy, (ze_image_handle_t)image);
}

static ambi_status append_image_copy(ze_command_list_handle_t list, ze_image_handle_t image,
                                     const ambi_image_region *region, void *pixels, bool to_image) {
    ze_image_region_t box = {(uint32_t)region->origin[0], (uint32_t)region->origin[1], (uint32_t)region->origin[2],
                             (uint32_t)region->extent[0], (uint32_t)region->extent[1], (uint32_t)region->extent[2]};
    if (to_image) return ZE_APPEND(zeCommandListAppendImageCopyFromMemory, list, image, pixels, &box, NULL, 0, NULL);
    return ZE_APPEND(zeCommandListAppendImageCopyToMemory, list, pixels, image, &box, NULL, 0, NULL);
}

ambi_status level_zero_image_copy(backend_queue *opaque, backend_image *image, const ambi_image_region *region,
                                  void *pixels, bool to_image) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    ambi_status status = level_zero_command_begin(queue, ENGINE_COMPUTE, NULL);
    if (status == AMBI_OK)
        status =
            TRANSFERRING(append_image_copy(level_zero_list(queue), (ze_image_handle_t)image, region, pixels, to_image));
    return level_zero_command_end(queue, status, NULL);
}

/* Intel's drivers from before API 1.3 have the two clamping modes the wrong way round. */
static ze_sampler_address_mode_t address_mode_of(const level_zero_context *context, ambi_address_mode mode) {
    bool swaps = context->description->vendor_id == INTEL_VENDOR_ID && context->api_version < ZE_API_VERSION_1_3;
    if (swaps && mode == AMBI_ADDRESS_CLAMP_TO_EDGE) return ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    if (swaps && mode == AMBI_ADDRESS_CLAMP_TO_BORDER) return ZE_SAMPLER_ADDRESS_MODE_CLAMP;
    return address_modes[mode];
}

ambi_status level_zero_sampler_create(backend_context *opaque, const ambi_sampler_desc *desc,
                                      backend_sampler **sampler) {
    const level_zero_context *context = (level_zero_context *)opaque;
    ze_sampler_desc_t sampler_desc = {
        .stype = ZE_STRUCTURE_TYPE_SAMPLER_DESC,
        .addressMode = address_mode_of(context, desc->address_mode),
        .filterMode =
            desc->flags & AMBI_SAMPLER_LINEAR ? ZE_SAMPLER_FILTER_MODE_LINEAR : ZE_SAMPLER_FILTER_MODE_NEAREST,
        .isNormalized = (desc->flags & AMBI_SAMPLER_NORMALIZED) != 0,
    };
    ze_sampler_handle_t handle = NULL;
    TRY(ZE_CALL(zeSamplerCreate, context->handle, context->device, &sampler_desc, &handle));
    *sampler = (backend_sampler *)handle;
    return AMBI_OK;
}

void level_zero_sampler_destroy(backend_context *context, backend_sampler *sampler) {
    (void)context;
    ZE_RELEASE(zeSamplerDestroy, (ze_sampler_handle_t)sampler);
}
