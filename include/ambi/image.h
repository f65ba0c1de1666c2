/* 2D and 3D images, and the samplers that kernels read them with. */
#ifndef AMBI_IMAGE_H
#define AMBI_IMAGE_H

#include "base.h"

typedef enum ambi_channel_type {
    AMBI_CHANNEL_FLOAT32 = 0,
    AMBI_CHANNEL_FLOAT16 = 1,
    AMBI_CHANNEL_UNORM8 = 2,
    AMBI_CHANNEL_UNORM16 = 3,
    AMBI_CHANNEL_SNORM8 = 4,
    AMBI_CHANNEL_SNORM16 = 5,
    AMBI_CHANNEL_UINT8 = 6,
    AMBI_CHANNEL_UINT16 = 7,
    AMBI_CHANNEL_UINT32 = 8,
    AMBI_CHANNEL_INT8 = 9,
    AMBI_CHANNEL_INT16 = 10,
    AMBI_CHANNEL_INT32 = 11,
    AMBI_CHANNEL_TYPE_MAX_ = INT32_MAX
} ambi_channel_type;

typedef struct ambi_image_desc {
    size_t size;
    size_t width; /* in pixels; the width and the height have no default */
    size_t height;
    size_t depth;      /* 0 for a 2D image */
    uint32_t channels; /* 1 (R), 2 (RG) or 4 (RGBA); 0 means 4 */
    ambi_channel_type type;
} ambi_image_desc;

/* In pixels. A 2D image has one slice. */
typedef struct ambi_image_region {
    size_t origin[3];
    size_t extent[3];
} ambi_image_region;

/* Its pixels are undefined. A format or a size that the device lacks is AMBI_ERROR_UNSUPPORTED. */
AMBI_API ambi_status ambi_image_create(ambi_context *context, const ambi_image_desc *desc, ambi_image **image);
AMBI_API ambi_status ambi_image_retain(ambi_image *image);
AMBI_API ambi_status ambi_image_release(ambi_image *image);

/* `pixels` has no gaps, and `size` is exactly the region's bytes. A NULL region is the whole image. Both calls wait. */
AMBI_API ambi_status ambi_image_write(ambi_queue *queue, ambi_image *image, const ambi_image_region *region,
                                      const void *pixels, size_t size);
AMBI_API ambi_status ambi_image_read(ambi_queue *queue, ambi_image *image, const ambi_image_region *region,
                                     void *pixels, size_t size);

/* What lies outside the image. Repeating and mirroring need normalised coordinates. */
typedef enum ambi_address_mode {
    AMBI_ADDRESS_CLAMP_TO_EDGE = 0,
    AMBI_ADDRESS_CLAMP_TO_BORDER = 1,
    AMBI_ADDRESS_NONE = 2,
    AMBI_ADDRESS_REPEAT = 3,
    AMBI_ADDRESS_MIRROR = 4,
    AMBI_ADDRESS_MODE_MAX_ = INT32_MAX
} ambi_address_mode;

enum ambi_sampler_flag {
    AMBI_SAMPLER_LINEAR = 1 << 0,     /* interpolates, instead of taking the nearest pixel */
    AMBI_SAMPLER_NORMALIZED = 1 << 1, /* coordinates run from 0 to 1 */
};

typedef struct ambi_sampler_desc {
    size_t size;
    uint32_t flags; /* of enum ambi_sampler_flag */
    ambi_address_mode address_mode;
} ambi_sampler_desc;

AMBI_API ambi_status ambi_sampler_create(ambi_context *context, const ambi_sampler_desc *desc, ambi_sampler **sampler);
AMBI_API ambi_status ambi_sampler_retain(ambi_sampler *sampler);
AMBI_API ambi_status ambi_sampler_release(ambi_sampler *sampler);

#endif
