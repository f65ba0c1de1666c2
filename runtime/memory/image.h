/* Images and samplers. */
#ifndef AMBI_RUNTIME_MEMORY_IMAGE_H
#define AMBI_RUNTIME_MEMORY_IMAGE_H

#include "runtime/core/context.h"

struct ambi_image {
    object base;
    backend_image *handle;
    uint64_t serial;
    ambi_image_desc desc;
};

struct ambi_sampler {
    object base;
    backend_sampler *handle;
    uint64_t serial;
};

extern const object_type image_type;
extern const object_type sampler_type;

size_t image_pixel_size(const ambi_image_desc *desc);

#endif
