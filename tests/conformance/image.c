/* Images and samplers. */
#include "tests/support/fixture.h"

#include "features.spv.h"

#include <math.h>

DEVICE_SUITE(image);

static ambi_kernel *feature(const char *name) {
    return new_kernel(new_module(features_spv, features_spv_size, NULL), name);
}

static ambi_image *create_image(size_t width, size_t height, size_t depth, ambi_channel_type type) {
    ambi_image *image;
    OK(ambi_image_create(context, &(ambi_image_desc){sizeof(ambi_image_desc), width, height, depth, 4, type}, &image));
    return image;
}

Test(image, samplers_filter_and_address) {
    static const float pixels[2][2][4] = {{{1}, {3}}, {{5}, {7}}};
    static const struct {
        uint32_t flags;
        ambi_address_mode mode;
        float x, y, red;
    } cases[] = {
        {0, AMBI_ADDRESS_CLAMP_TO_EDGE, 9, 0.5f, 3},
        {0, AMBI_ADDRESS_CLAMP_TO_BORDER, 9, 0.5f, 0},
        {AMBI_SAMPLER_LINEAR, AMBI_ADDRESS_CLAMP_TO_EDGE, 1, 1, 4},
        {AMBI_SAMPLER_NORMALIZED, AMBI_ADDRESS_REPEAT, 1.25f, 0.75f, 5},
        {AMBI_SAMPLER_NORMALIZED, AMBI_ADDRESS_MIRROR, 1.25f, 0.75f, 7},
    };
    ambi_kernel *sample = feature("sample");
    ambi_image *image = create_image(2, 2, 0, AMBI_CHANNEL_FLOAT32);
    OK(ambi_image_write(queue, image, NULL, pixels, sizeof pixels));
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(float[4]));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ambi_sampler *sampler;
        OK(ambi_sampler_create(context, &(ambi_sampler_desc){sizeof(ambi_sampler_desc), cases[i].flags, cases[i].mode},
                               &sampler));
        OK(AMBI_LAUNCH(queue, sample, ambi_range_1d(1), out, image, sampler, cases[i].x, cases[i].y));
        OK(ambi_sampler_release(sampler));
        float red = *(float *)download(out);
        cr_assert(fabsf(red - cases[i].red) < 0.02f, "case %zu gave %g", i, (double)red);
    }
    OK(ambi_image_release(image));
}

Test(image, a_kernel_writes_and_the_host_reads_a_region) {
    ambi_image *image = create_image(16, 8, 0, AMBI_CHANNEL_UINT8);
    OK(AMBI_LAUNCH(queue, feature("paint"), ambi_range_2d(16, 8), image));
    uint8_t got[2][2][4], wanted[2][2][4] = {{{3, 5, 8, 255}, {4, 5, 9, 255}}, {{3, 6, 9, 255}, {4, 6, 10, 255}}};
    OK(ambi_image_read(queue, image, &(ambi_image_region){{3, 5, 0}, {2, 2, 1}}, got, sizeof got));
    expect_bytes(got, wanted, sizeof got);
    INVALID(ambi_image_read(queue, image, &(ambi_image_region){{15, 0, 0}, {2, 2, 1}}, got, sizeof got),
            "past the image's edge");
    INVALID(ambi_image_read(queue, image, NULL, got, sizeof got), "holds 512 bytes");
    OK(ambi_image_release(image));
}

Test(image, three_dimensions) {
    int32_t(*pixels)[3][4][4] = noise(sizeof(int32_t[5][3][4][4]), 3);
    ambi_image *volume = create_image(4, 3, 5, AMBI_CHANNEL_INT32), *flat = create_image(4, 3, 0, AMBI_CHANNEL_INT32);
    OK(ambi_image_write(queue, volume, NULL, pixels, sizeof(int32_t[5][3][4][4])));
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[4]));
    ambi_kernel *probe = feature("probe_volume");
    INVALID(AMBI_LAUNCH(queue, probe, ambi_range_1d(1), out, flat, 0, 0, 0), "got a 2D image");
    OK(AMBI_LAUNCH(queue, probe, ambi_range_1d(1), out, volume, 1, 2, 4));
    OK(ambi_image_release(volume));
    OK(ambi_image_release(flat));
    expect_bytes(download(out), pixels[4][2][1], sizeof(int32_t[4]));
}

Test(image, every_channel_type_keeps_its_bytes) {
    static const size_t channel_sizes[] = {4, 2, 1, 2, 1, 2, 1, 2, 4, 1, 2, 4};
    for (ambi_channel_type type = AMBI_CHANNEL_FLOAT32; type <= AMBI_CHANNEL_INT32; type++) {
        size_t size = channel_sizes[type] * 4 * 5 * 3;
        uint8_t *pixels = noise(size, type), *got = scratch(size);
        for (size_t i = 0; i < size; i++) pixels[i] = (pixels[i] & 0x1f) | 0x20; /* no NaN and no denormal */
        ambi_image *image = create_image(5, 3, 0, type);
        OK(ambi_image_write(queue, image, NULL, pixels, size));
        OK(ambi_image_read(queue, image, NULL, got, size));
        expect_bytes(got, pixels, size);
        OK(ambi_image_release(image));
    }
    ambi_image *image;
    INVALID(ambi_image_create(context, &(ambi_image_desc){sizeof(ambi_image_desc), 4, 4, .channels = 3}, &image),
            "1, 2 or 4");
}
