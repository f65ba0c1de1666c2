/* Images: their formats, and their pixels in OpenCL's. */
#include "image.h"

#include "context.h"
#include "device.h"

/* ---- Formats ---- */

typedef struct {
    size_t channels, channel_size;
} layout_shape;

static const layout_shape layouts[] = {
    [ZE_IMAGE_FORMAT_LAYOUT_8] = {1, 1},           [ZE_IMAGE_FORMAT_LAYOUT_16] = {1, 2},
    [ZE_IMAGE_FORMAT_LAYOUT_32] = {1, 4},          [ZE_IMAGE_FORMAT_LAYOUT_8_8] = {2, 1},
    [ZE_IMAGE_FORMAT_LAYOUT_16_16] = {2, 2},       [ZE_IMAGE_FORMAT_LAYOUT_32_32] = {2, 4},
    [ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8] = {4, 1},     [ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16] = {4, 2},
    [ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32] = {4, 4},
};

typedef struct {
    ze_image_format_type_t type;
    uint32_t size;
    cl_channel_type opencl_type;
    uint32_t one; /* the bits of the value 1 */
} channel_kind;

static const channel_kind channel_kinds[] = {
    {ZE_IMAGE_FORMAT_TYPE_UINT, 1, CL_UNSIGNED_INT8, 1},    {ZE_IMAGE_FORMAT_TYPE_UINT, 2, CL_UNSIGNED_INT16, 1},
    {ZE_IMAGE_FORMAT_TYPE_UINT, 4, CL_UNSIGNED_INT32, 1},   {ZE_IMAGE_FORMAT_TYPE_SINT, 1, CL_SIGNED_INT8, 1},
    {ZE_IMAGE_FORMAT_TYPE_SINT, 2, CL_SIGNED_INT16, 1},     {ZE_IMAGE_FORMAT_TYPE_SINT, 4, CL_SIGNED_INT32, 1},
    {ZE_IMAGE_FORMAT_TYPE_UNORM, 1, CL_UNORM_INT8, 0xFF},   {ZE_IMAGE_FORMAT_TYPE_UNORM, 2, CL_UNORM_INT16, 0xFFFF},
    {ZE_IMAGE_FORMAT_TYPE_SNORM, 1, CL_SNORM_INT8, 0x7F},   {ZE_IMAGE_FORMAT_TYPE_SNORM, 2, CL_SNORM_INT16, 0x7FFF},
    {ZE_IMAGE_FORMAT_TYPE_FLOAT, 2, CL_HALF_FLOAT, 0x3C00}, {ZE_IMAGE_FORMAT_TYPE_FLOAT, 4, CL_FLOAT, 0x3F800000},
};

static const channel_kind *find_channel_kind(const ze_image_format_t *format) {
    if (format->layout >= COUNT_OF(layouts)) return NULL;
    for (size_t i = 0; i < COUNT_OF(channel_kinds); i++) {
        if (channel_kinds[i].type == format->type && channel_kinds[i].size == layouts[format->layout].channel_size)
            return &channel_kinds[i];
    }
    return NULL;
}

/* The order in which the image is stored; 0 for a swizzle that OpenCL cannot express. */
static cl_channel_order find_channel_order(const ze_image_format_t *format) {
    const ze_image_format_swizzle_t swizzles[] = {format->x, format->y, format->z, format->w};
    const ze_image_format_swizzle_t bgra[] = {ZE_IMAGE_FORMAT_SWIZZLE_B, ZE_IMAGE_FORMAT_SWIZZLE_G,
                                              ZE_IMAGE_FORMAT_SWIZZLE_R, ZE_IMAGE_FORMAT_SWIZZLE_A};
    if (format->layout == ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 && memcmp(swizzles, bgra, sizeof bgra) == 0) return CL_BGRA;

    size_t channels = layouts[format->layout].channels;
    for (ze_image_format_swizzle_t channel = ZE_IMAGE_FORMAT_SWIZZLE_R; channel < COUNT_OF(swizzles); channel++) {
        ze_image_format_swizzle_t if_absent =
            channel == ZE_IMAGE_FORMAT_SWIZZLE_A ? ZE_IMAGE_FORMAT_SWIZZLE_1 : ZE_IMAGE_FORMAT_SWIZZLE_0;
        bool is_default = swizzles[channel] == if_absent || swizzles[channel] == ZE_IMAGE_FORMAT_SWIZZLE_X;
        if (swizzles[channel] != channel && !(channel >= channels && is_default)) return 0;
    }
    return channels == 1 ? CL_R : CL_RGBA;
}

/* ---- Pixels ---- */

typedef enum { READ_ROWS, WRITE_ROWS, POISON_ROWS, PAD_ROWS } row_operation;

static void operate_on_row(const sim_image *image, row_operation operation, char *stored, char *linear, size_t width) {
    size_t padding = image->stored_pixel_size - image->pixel_size;
    size_t step = padding ? 1 : width; /* in pixels */
    size_t size = step * image->pixel_size;
    for (size_t x = 0; x < width; x += step, stored += image->stored_pixel_size) {
        if (operation == READ_ROWS) memcpy(linear + x * image->pixel_size, stored, size);
        if (operation == WRITE_ROWS) memcpy(stored, linear + x * image->pixel_size, size);
        if (operation == POISON_ROWS) memset(stored, POISON, size);
        memcpy(stored + size, image->padding, padding);
    }
}

static void operate(const sim_image *image, row_operation operation, const ze_image_region_t *region,
                    sim_pixels linear) {
    const size_t extent[] = {image->whole.width, image->whole.height, image->whole.depth};
    size_t row_pitch, slice_pitch;
    cl_int status;
    char *mapped = clEnqueueMapImage(opencl()->queue, image->storage, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                     (size_t[3]){0}, extent, &row_pitch, &slice_pitch, 0, NULL, NULL, &status);
    opencl_check(status, "clEnqueueMapImage");
    for (size_t z = 0; z < region->depth; z++) {
        for (size_t y = 0; y < region->height; y++) {
            char *stored = mapped + (region->originZ + z) * slice_pitch + (region->originY + y) * row_pitch +
                           region->originX * image->stored_pixel_size;
            char *row = linear.start ? linear.start + z * linear.slice_pitch + y * linear.row_pitch : stored;
            operate_on_row(image, operation, stored, row, region->width);
        }
    }
    opencl_check(clEnqueueUnmapMemObject(opencl()->queue, image->storage, mapped, 0, NULL, NULL), "unmapping an image");
    opencl_check(clFinish(opencl()->queue), "clFinish");
}

void image_read(const sim_image *image, const ze_image_region_t *region, sim_pixels destination) {
    operate(image, READ_ROWS, region, destination);
}

void image_write(const sim_image *image, const ze_image_region_t *region, sim_pixels source) {
    operate(image, WRITE_ROWS, region, source);
}

void image_after_kernel(const sim_image *image) {
    if (image->kernels_may_write && image->stored_pixel_size != image->pixel_size)
        operate(image, PAD_ROWS, &image->whole, (sim_pixels){0});
}

/* ---- Images ---- */

static const struct {
    uint32_t dimensions;
    uint32_t max_size;
    cl_mem_object_type opencl_type;
} shapes[ZE_IMAGE_TYPE_BUFFER + 1] = {
    [ZE_IMAGE_TYPE_1D] = {1, MAX_IMAGE_SIZE, CL_MEM_OBJECT_IMAGE1D},
    [ZE_IMAGE_TYPE_2D] = {2, MAX_IMAGE_SIZE, CL_MEM_OBJECT_IMAGE2D},
    [ZE_IMAGE_TYPE_3D] = {3, MAX_IMAGE_SIZE_3D, CL_MEM_OBJECT_IMAGE3D},
};

static ze_result_t check_support(const ze_image_desc_t *desc) {
    REQUIRE_STRUCTURE(desc, IMAGE_DESC);
    REQUIRE_FLAGS(desc->flags, ZE_IMAGE_FLAG_KERNEL_WRITE | ZE_IMAGE_FLAG_BIAS_UNCACHED);
    REQUIRE(desc->type < COUNT_OF(shapes) && desc->miplevels == 0, RULE_IMAGE, "an unknown type, or mipmap levels");
    if (shapes[desc->type].dimensions == 0) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    if (!find_channel_kind(&desc->format) || !find_channel_order(&desc->format))
        return ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
    return ZE_RESULT_SUCCESS;
}

static uint32_t checked_size(const ze_image_desc_t *desc, uint32_t dimension, uint64_t size) {
    if (dimension >= shapes[desc->type].dimensions) return 1;
    REQUIRE(size > 0 && size <= shapes[desc->type].max_size, RULE_IMAGE, "a side of %ju pixels; the limit is %u", size,
            shapes[desc->type].max_size);
    return (uint32_t)size;
}

static ze_result_t simImageCreate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
                                  const ze_image_desc_t *desc, ze_image_handle_t *handle) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, context_handle);
    const sim_device *device = device_find(device_handle);
    ze_result_t result = check_support(desc);
    if (result == ZE_RESULT_SUCCESS) result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    ze_image_region_t whole = {.width = checked_size(desc, 0, desc->width),
                               .height = checked_size(desc, 1, desc->height),
                               .depth = checked_size(desc, 2, desc->depth)};
    const channel_kind *kind = find_channel_kind(&desc->format);
    cl_image_format format = {find_channel_order(&desc->format), kind->opencl_type};
    cl_image_desc shape = {.image_type = shapes[desc->type].opencl_type,
                           .image_width = whole.width,
                           .image_height = whole.height,
                           .image_depth = whole.depth};
    cl_int status;
    cl_mem storage = clCreateImage(opencl()->context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED) return ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
    if (status != CL_SUCCESS) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;

    sim_image *image = object_create(AMBI_SIM_IMAGE, sizeof *image, &context->object, device);
    size_t channels = layouts[desc->format.layout].channels;
    image->dimensions = shapes[desc->type].dimensions;
    image->whole = whole;
    image->pixel_size = channels * kind->size;
    image->stored_pixel_size = channels == 2 ? 2 * image->pixel_size : image->pixel_size;
    memcpy(image->padding + kind->size, &kind->one, kind->size);
    image->kernels_may_write = desc->flags & ZE_IMAGE_FLAG_KERNEL_WRITE;
    image->storage = storage;
    operate(image, POISON_ROWS, &whole, (sim_pixels){0});
    *handle = image->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simImageDestroy(ze_image_handle_t handle) {
    SIM_CALL();
    sim_image *image = object_claim(AMBI_SIM_IMAGE, handle);
    object_destroy(&image->object);
    clReleaseMemObject(image->storage);
    return ZE_RESULT_SUCCESS;
}

DEFINE_TABLE(Image, ze_image_dditable_t, .pfnCreate = simImageCreate, .pfnDestroy = simImageDestroy)
