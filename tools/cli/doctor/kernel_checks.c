/* Self-test: what kernels compute. They are in self_test.spvasm. */
#include "tools/cli/doctor/checks.h"

#include "tools/support/failure.h"

enum { COUNT = 4096, PRIME = 4001 };

static ambi_buffer *device_buffer(test_rig *rig) {
    return rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
}

static void check_prime_range_on_view(test_rig *rig) {
    enum { SKIPPED = 3 };
    ambi_buffer *out = device_buffer(rig), *view = NULL;
    must(ambi_buffer_view(out, SKIPPED * sizeof(uint32_t), PRIME * sizeof(uint32_t), &view));
    ambi_kernel *affine = rig_kernel(rig, "affine", NULL);
    ambi_buffer *in = device_buffer(rig);
    must(AMBI_LAUNCH(rig->queue, affine, ambi_range_1d(PRIME), view, in, 5U));
    ambi_buffer_release(view);
    const uint32_t *found = rig_read(rig, out, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        expect_equal("affine", i, found[i], i - SKIPPED < PRIME ? rig->words[i - SKIPPED] * 5 + 1 : rig->words[i]);
}

static void check_constant(test_rig *rig) {
    const uint32_t addend = 0x12345678;
    const ambi_constant constant = {0, sizeof addend, &addend};
    const ambi_module_desc desc = {.size = sizeof desc, .constants = &constant, .constant_count = 1};
    ambi_buffer *buffer = device_buffer(rig);
    ambi_kernel *affine = rig_kernel(rig, "affine", &desc);
    must(AMBI_LAUNCH(rig->queue, affine, ambi_range_1d(COUNT), buffer, buffer, 3U));
    const uint32_t *found = rig_read(rig, buffer, COUNT);
    for (size_t i = 0; i < COUNT; i++) expect_equal("affine", i, found[i], rig->words[i] * 3 + addend);
}

static void check_3d_range(test_rig *rig) {
    const ambi_range range = {3, {12, 10, 6}, {4, 2, 2}, {100, 200, 300}};
    const size_t count = range.global[0] * range.global[1] * range.global[2];
    ambi_buffer *out = device_buffer(rig);
    ambi_kernel *place = rig_kernel(rig, "place", NULL);
    must(AMBI_LAUNCH(rig->queue, place, range, out));
    const uint32_t *found = rig_read(rig, out, count);
    for (size_t i = 0; i < count; i++)
        expect_equal("place", i, found[i], (100 + i % 12) | (200 + i / 12 % 10) << 10 | (300 + i / 120) << 20);
}

static void check_arguments(test_rig *rig) {
    const uint32_t vector[4] = {1, 2, 3, 0xdeadbeef};
    const struct {
        uint32_t small;
        uint64_t large;
    } pair = {0xabcdef01, 0x0123456789abcdef};
    const uint64_t expected[] = {0xfe, 0xfedc, 0xfedcba9876543210, vector[3], pair.small, pair.large};
    uint64_t found[6] = {0};

    ambi_buffer *out = device_buffer(rig);
    ambi_kernel *echo = rig_kernel(rig, "echo", NULL);
    must(AMBI_LAUNCH(rig->queue, echo, ambi_range_1d(1), out, (uint8_t)expected[0], (uint16_t)expected[1], expected[2],
                     ambi_arg_bytes(vector, sizeof vector), ambi_arg_bytes(&pair, sizeof pair)));
    must(ambi_read(rig->queue, out, 0, found, sizeof found));
    for (size_t i = 0; i < 6; i++) expect_equal("echo", i, found[i], expected[i]);
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static void check_loop(test_rig *rig) {
    ambi_buffer *buffer = device_buffer(rig);
    ambi_kernel *euclid = rig_kernel(rig, "euclid", NULL);
    must(AMBI_LAUNCH(rig->queue, euclid, ambi_range_1d(COUNT), buffer, 720720U));
    const uint32_t *found = rig_read(rig, buffer, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        expect_equal("euclid", i, found[i], greatest_common_divisor(rig->words[i], 720720));
}

static void check_local_memory(test_rig *rig) {
    enum { GROUP = 64 };
    ambi_buffer *buffer = device_buffer(rig);
    ambi_kernel *reverse = rig_kernel(rig, "reverse_groups", NULL);
    must(AMBI_LAUNCH(rig->queue, reverse, ambi_range_grouped(ambi_range_1d(COUNT), GROUP, 1, 1), buffer,
                     ambi_arg_local(GROUP * sizeof(uint32_t))));
    const uint32_t *found = rig_read(rig, buffer, COUNT);
    for (size_t i = 0; i < COUNT; i++) expect_equal("reverse_groups", i, found[i], rig->words[i ^ (GROUP - 1)]);
}

static void check_atomics(test_rig *rig) {
    enum { BINS = 16 };
    uint32_t expected[BINS];
    memcpy(expected, rig->words, sizeof expected);
    for (size_t i = 0; i < COUNT; i++) expected[rig->words[i] % BINS]++;

    ambi_buffer *bins = device_buffer(rig), *in = device_buffer(rig);
    ambi_kernel *histogram = rig_kernel(rig, "histogram", NULL);
    must(AMBI_LAUNCH(rig->queue, histogram, ambi_range_1d(COUNT), bins, in));
    const uint32_t *found = rig_read(rig, bins, BINS);
    for (size_t i = 0; i < BINS; i++) expect_equal("histogram", i, found[i], expected[i]);
}

/* Conversion and fma() are both correctly rounded, so the bits must agree. MinGW's fma() is not, so the host computes
 * exactly, in more bits, and rounds once. */
static void check_floats(test_rig *rig) {
    ambi_buffer *buffer = device_buffer(rig);
    ambi_kernel *kernel = rig_kernel(rig, "fma_float", NULL);
    must(AMBI_LAUNCH(rig->queue, kernel, ambi_range_1d(COUNT), buffer, 0.1f));
    const uint32_t *found = rig_read(rig, buffer, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        float x = (float)(int32_t)rig->words[i];
        expect_equal("fma_float", i, found[i], ambi_arg_float((float)((double)x * 0.1f + x)).as.bits);
    }
}

static void check_doubles(test_rig *rig) {
    ambi_buffer *out = rig_buffer(rig, AMBI_MEMORY_DEVICE, 2 * (size_t)COUNT), *in = device_buffer(rig);
    ambi_kernel *kernel = rig_kernel(rig, "fma_double", NULL);
    must(AMBI_LAUNCH(rig->queue, kernel, ambi_range_1d(COUNT), out, in, (double)0.1f));
    const uint32_t *found = rig_read(rig, out, 2 * (size_t)COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        int64_t scaled = (int32_t)rig->words[i] * (int64_t)(((double)0.1f + 1) * 0x1p27);
        expect_equal("fma_double", i, found[2 * i] | (uint64_t)found[2 * i + 1] << 32,
                     ambi_arg_double((double)scaled * 0x1p-27).as.bits);
    }
}

static void check_images(test_rig *rig) {
    const size_t width = 20, height = 7, channels = 4;
    const ambi_image_desc desc = {.size = sizeof desc, .width = width, .height = height, .type = AMBI_CHANNEL_UINT32};
    ambi_image *image = NULL;
    ambi_sampler *sampler = NULL;
    must(ambi_image_create(rig->context, &desc, &image));
    must(ambi_sampler_create(rig->context, NULL, &sampler));
    must(ambi_image_write(rig->queue, image, NULL, rig->words, width * height * channels * sizeof(uint32_t)));

    ambi_buffer *out = device_buffer(rig);
    ambi_kernel *kernel = rig_kernel(rig, "shift_image", NULL);
    must(AMBI_LAUNCH(rig->queue, kernel, ambi_range_2d(width, height), out, image, sampler));
    const uint32_t *found = rig_read(rig, out, width * height * channels);
    for (size_t i = 0; i < width * height * channels; i++)
        expect_equal("shift_image", i, found[i], rig->words[i / channels % width == 0 ? i : i - channels]);
    ambi_sampler_release(sampler);
    ambi_image_release(image);
}

const self_check kernel_checks[] = {
    {"a prime range, on a view", check_prime_range_on_view, NULL},
    {"a 3D range with an offset", check_3d_range, NULL},
    {"scalar, vector and struct arguments", check_arguments, NULL},
    {"a specialisation constant", check_constant, NULL},
    {"a divergent loop", check_loop, NULL},
    {"local memory and a barrier", check_local_memory, NULL},
    {"atomics", check_atomics, NULL},
    {"float arithmetic", check_floats, NULL},
    {"double arithmetic", check_doubles, "fp64"},
    {"an image and a sampler", check_images, "images"},
    {0},
};
