/* Images and samplers, which are kept in OpenCL's. */
#ifndef AMBI_SIM_IMAGE_H
#define AMBI_SIM_IMAGE_H

#include "object.h"
#include "opencl.h"

typedef struct {
    sim_object object;
    uint32_t dimensions;
    ze_image_region_t whole;
    size_t pixel_size;
    bool kernels_may_write;
    cl_mem storage;

    /* PoCL has no two-channel formats, so those are stored with four: the pixel, a blue of 0 and an alpha of 1. */
    size_t stored_pixel_size;
    unsigned char padding[8];
} sim_image;

typedef struct {
    sim_object object;
    cl_sampler sampler;
} sim_sampler;

/* A box of pixels in linear memory. */
typedef struct {
    char *start;
    size_t row_pitch, slice_pitch;
} sim_pixels;

void image_read(const sim_image *image, const ze_image_region_t *region, sim_pixels destination);
void image_write(const sim_image *image, const ze_image_region_t *region, sim_pixels source);

/* Takes back what a kernel wrote to channels that the image does not have. */
void image_after_kernel(const sim_image *image);

#endif
