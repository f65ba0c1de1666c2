/* Images and samplers. */
#include "rig.h"

static ze_image_desc_t image_desc(ze_image_format_layout_t layout, ze_image_format_type_t type, uint32_t depth) {
    return (ze_image_desc_t){
        .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .flags = ZE_IMAGE_FLAG_KERNEL_WRITE,
        .type = depth ? ZE_IMAGE_TYPE_3D : ZE_IMAGE_TYPE_2D,
        .format = {layout, type, ZE_IMAGE_FORMAT_SWIZZLE_R, ZE_IMAGE_FORMAT_SWIZZLE_G, ZE_IMAGE_FORMAT_SWIZZLE_B,
                   ZE_IMAGE_FORMAT_SWIZZLE_A},
        .width = 2,
        .height = 2,
        .depth = depth,
    };
}

/* It is 2 x 2, or 2 x 2 x depth. */
static ze_image_handle_t make_image(ze_image_desc_t desc, const void *pixels) {
    ze_image_handle_t image;
    OK(zeImageCreate(rig.context, rig.device, &desc, &image));
    adopt(AMBI_SIM_IMAGE, image);
    if (pixels) OK(zeCommandListAppendImageCopyFromMemory(rig.list, image, pixels, NULL, NO_EVENTS));
    finish(rig.list);
    return image;
}

static ze_image_handle_t make_byte_image(const char *pixels) {
    return make_image(image_desc(ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_TYPE_UINT, 0), pixels);
}

static bool sample_is(ze_image_handle_t image, ze_sampler_address_mode_t addressing, ze_sampler_filter_mode_t filter,
                      float x, const float expected[4]) {
    ze_sampler_desc_t desc = {ZE_STRUCTURE_TYPE_SAMPLER_DESC, NULL, addressing, filter, false};
    ze_sampler_handle_t sampler;
    OK(zeSamplerCreate(rig.context, rig.device, &desc, &sampler));
    float *out = host_memory(4 * sizeof *out);
    ze_kernel_handle_t kernel = make_kernel("sample");
    set_pointer(kernel, 0, out);
    set_pointer(kernel, 1, image);
    set_pointer(kernel, 2, adopt(AMBI_SIM_SAMPLER, sampler));
    OK(zeKernelSetArgumentValue(kernel, 3, 2 * sizeof x, (float[]){x, 0.5f}));
    launch(rig.list, kernel, 1);
    finish(rig.list);
    return out[0] == expected[0] && out[1] == expected[1] && out[2] == expected[2] && out[3] == expected[3];
}

static bool first_pixel_is(ze_image_handle_t image, const float expected[4]) {
    return sample_is(image, ZE_SAMPLER_ADDRESS_MODE_NONE, ZE_SAMPLER_FILTER_MODE_NEAREST, 0.5f, expected);
}

static void paint(ze_image_handle_t image) {
    ze_kernel_handle_t kernel = make_kernel("paint");
    set_pointer(kernel, 0, image);
    launch(rig.list, kernel, 1);
    finish(rig.list);
}

SCENARIO(images, samplers_filter_and_clamp, DEFAULTS) {
    const float pixels[16] = {1, 2, 3, 4, 3, 4, 5, 6};
    ze_image_handle_t image =
        make_image(image_desc(ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32, ZE_IMAGE_FORMAT_TYPE_FLOAT, 0), pixels);
    CHECK(sample_is(image, ZE_SAMPLER_ADDRESS_MODE_CLAMP, ZE_SAMPLER_FILTER_MODE_LINEAR, 1, (float[]){2, 3, 4, 5}));
    CHECK(sample_is(image, ZE_SAMPLER_ADDRESS_MODE_CLAMP, ZE_SAMPLER_FILTER_MODE_NEAREST, -5, pixels));
    CHECK(sample_is(image, ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, ZE_SAMPLER_FILTER_MODE_NEAREST, -5, (float[4]){0}));
}

SCENARIO(images, two_channels_read_as_red_green_zero_one, DEFAULTS) {
    float pixels[8] = {1, 2, 3, 4};
    ze_image_handle_t image =
        make_image(image_desc(ZE_IMAGE_FORMAT_LAYOUT_32_32, ZE_IMAGE_FORMAT_TYPE_FLOAT, 0), pixels);
    CHECK(first_pixel_is(image, (float[]){1, 2, 0, 1}));
    paint(image);
    CHECK(first_pixel_is(image, (float[]){5, 6, 0, 1}));
    OK(zeCommandListAppendImageCopyToMemory(rig.list, pixels, image, NULL, NO_EVENTS));
    finish(rig.list);
    CHECK(pixels[0] == 5 && pixels[1] == 6 && pixels[2] == 3 && pixels[3] == 4);
}

SCENARIO(images, blue_may_come_first, DEFAULTS) {
    ze_image_desc_t desc = image_desc(ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UNORM, 0);
    desc.format.x = ZE_IMAGE_FORMAT_SWIZZLE_B;
    ze_image_handle_t image;
    CHECK(zeImageCreate(rig.context, rig.device, &desc, &image) == ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
    desc.format.z = ZE_IMAGE_FORMAT_SWIZZLE_R;
    CHECK(first_pixel_is(make_image(desc, (uint8_t[16]){255, 0, 0, 0}), (float[]){0, 0, 1, 0}));
}

TWINS(images, of_the_wrong_dimension, DEFAULTS, "kernel-argument: *another dimension") {
    const uint16_t voxels[12] = {[11] = 77};
    uint32_t *out = host_memory(4 * sizeof *out);
    ze_kernel_handle_t kernel = make_kernel("read_voxel");
    set_pointer(kernel, 0, out);
    set_pointer(kernel, 1,
                make_image(image_desc(ZE_IMAGE_FORMAT_LAYOUT_16, ZE_IMAGE_FORMAT_TYPE_UINT, wrong ? 0 : 3), voxels));
    OK(zeKernelSetArgumentValue(kernel, 2, 4 * sizeof(int), (int[]){1, 1, 2, 0}));
    launch(rig.list, kernel, 1);
    finish(rig.list);
    CHECK(out[0] == 77);
}

TWINS(images, written_without_the_flag, DEFAULTS, "image: paint writes an image") {
    ze_image_desc_t desc = image_desc(ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_FLOAT, 0);
    if (wrong) desc.flags = 0;
    paint(make_image(desc, NULL));
}

TWINS(images, region_outside_the_image, DEFAULTS, "image: the region 1 x 2 x 1 at (2, 0, 0)") {
    ze_image_handle_t source = make_byte_image("abcd"), destination = make_byte_image(NULL);
    ze_image_region_t to = {0, 0, 0, 1, 2, 1}, from = {wrong ? 2 : 1, 0, 0, 1, 2, 1};
    OK(zeCommandListAppendImageCopyRegion(rig.list, destination, source, &to, &from, NO_EVENTS));
    barrier(rig.list);
    char pixels[5] = "";
    OK(zeCommandListAppendImageCopyToMemory(rig.list, pixels, destination, NULL, NO_EVENTS));
    finish(rig.list);
    CHECK(strcmp(pixels, "b\333d\333") == 0); /* the rest is poison */
}

TWINS(images, destroyed_in_flight, DEFAULTS, "lifetime: the image") {
    ze_image_handle_t source = make_byte_image("abcd");
    OK(zeCommandListAppendImageCopy(rig.list, make_byte_image(NULL), source, NO_EVENTS));
    if (!wrong) finish(rig.list);
    destroy(source);
}

SCENARIO(images, a_recent_driver_copies_with_a_pitch, RECENT_DRIVER) {
    ze_image_handle_t image = make_byte_image(NULL);
    char pixels[] = "......";
    OK(zeCommandListAppendImageCopyFromMemoryExt(rig.list, image, "ab-cd", NULL, 3, 0, NO_EVENTS));
    barrier(rig.list);
    OK(zeCommandListAppendImageCopyToMemoryExt(rig.list, pixels, image, NULL, 4, 0, NO_EVENTS));
    finish(rig.list);
    CHECK(strcmp(pixels, "ab..cd") == 0);
}
