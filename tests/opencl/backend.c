/* The OpenCL backend on devices and contexts that are legal but unusual. PoCL offers two devices here. */
#include "tests/conformance/fixture.h"

#include "kernels.spv.h"

#include <ambi/opencl.h>
#include <stdio.h>

static void pretend(cl_device_info name, unsigned long value) {
    char text[64];
    snprintf(text, sizeof text, "%u %lu", name, value);
    setenv("AMBI_STRICT_QUERY", text, 1);
}

Test(devices, a_big_endian_one_is_not_offered) {
    pretend(CL_DEVICE_ENDIAN_LITTLE, CL_FALSE);
    REFUSED(ambi_context_create(NULL, &context), AMBI_ERROR_NO_DEVICE, "little-endian");
}

Test(devices, one_without_a_compiler_is_not_offered) {
    pretend(CL_DEVICE_COMPILER_AVAILABLE, CL_FALSE);
    REFUSED(ambi_context_create(NULL, &context), AMBI_ERROR_NO_DEVICE, "compiler");
}

Test(devices, the_shortest_side_limits_an_image, .fini = fixture_close) {
    pretend(CL_DEVICE_IMAGE3D_MAX_DEPTH, 16);
    fixture_open();
    ambi_image *image;
    ambi_image_desc desc = {.size = sizeof desc, .width = 2, .height = 2, .depth = 17};
    REFUSED(ambi_image_create(context, &desc, &image), AMBI_ERROR_UNSUPPORTED, "may exceed 16 pixels");
}

static void offer_spirv(const char *way) {
    setenv("AMBI_STRICT_SPIRV", way, 1);
    setenv("AMBI_SPIRV", "native", 1);
    fixture_open();
    ambi_module *module;
    REFUSED(ambi_module_load(context, kernels_spv, kernels_spv_size, NULL, &module), AMBI_ERROR_BUILD_FAILED,
            "clCreateProgramWithIL failed");
}

Test(devices, one_that_lists_the_extension_gets_spirv_through_it, .fini = fixture_close) {
    offer_spirv("extension");
}

Test(devices, one_that_does_not_gets_it_through_the_core_function, .fini = fixture_close) {
    offer_spirv("core");
}

DEVICE_SUITE(backend);

static cl_device_id devices[2];

static void find_both_devices(void) {
    cl_platform_id platform;
    cl_uint count = 0;
    cr_assert(!clGetPlatformIDs(1, &platform, NULL));
    cr_assert(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count) && count == 2);
}

static bool runs_from_cache(cl_context native, cl_device_id chosen) {
    ambi_context *own = context;
    ambi_queue *own_queue = queue;
    OK(ambi_opencl_adopt_context(native, chosen, NULL, &context));
    queue = new_queue(0);
    ambi_module *module = new_module(kernels_spv, kernels_spv_size, NULL);
    ambi_buffer *words = filled(new_buffer(AMBI_MEMORY_DEVICE, 64), 2);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "mix_in"), ambi_range_1d(16), words, 1));
    expect_all(words, 63);
    OK(ambi_context_release(context));
    context = own;
    queue = own_queue;

    const ambi_module_info *info;
    OK(ambi_module_get_info(module, &info));
    return info->from_cache;
}

Test(backend, a_context_of_two_devices_uses_the_disk_cache) {
    cr_assert_eq(system("rm -rf \"$AMBI_CACHE_DIR\""), 0);
    setenv("AMBI_CACHE", "on", 1);
    find_both_devices();
    cl_context native = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    cr_expect(!runs_from_cache(native, devices[1]));
    cr_expect(runs_from_cache(native, devices[1]));
    clReleaseContext(native);
}

Test(backend, a_device_outside_the_adopted_context_is_named) {
    find_both_devices();
    cl_context native = clCreateContext(NULL, 1, devices, NULL, NULL, NULL);
    ambi_context *adopted;
    INVALID(ambi_opencl_adopt_context(native, devices[1], NULL, &adopted), "CL_INVALID_DEVICE");
    clReleaseContext(native);
}

Test(backend, wrapped_memory_at_an_odd_address_takes_every_pattern) {
    enum { SIZE = 1024 };
    unsigned char *memory = (unsigned char *)scratch(SIZE + 1) + 1, *pattern = noise(128, 1), wanted[SIZE];
    ambi_buffer *wrapped;
    OK(ambi_buffer_wrap(context, memory, SIZE, &wrapped));
    for (size_t period = 1; period <= 128; period *= 2) {
        for (size_t i = 0; i < SIZE; i++) wanted[i] = pattern[i % period];
        OK(ambi_fill(queue, wrapped, 0, pattern, period, SIZE));
        expect_bytes(download(wrapped), wanted, SIZE);
    }
    OK(ambi_buffer_release(wrapped));
}
