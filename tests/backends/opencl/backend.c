/* The OpenCL backend on devices and contexts that are legal but unusual. PoCL offers two devices here. */
#include "tests/support/fixture.h"

#include "kernels.spv.h"

#include <ambi/opencl.h>
#include <stdio.h>

static void pretend(cl_device_info name, const char *value) {
    char text[64];
    snprintf(text, sizeof text, "%u %s", name, value);
    setenv("AMBI_STRICT_QUERY", text, 1);
}

Test(devices, a_big_endian_one_is_not_offered) {
    pretend(CL_DEVICE_ENDIAN_LITTLE, "0");
    REFUSED(ambi_context_create(NULL, &context), AMBI_ERROR_NO_DEVICE, "little-endian");
}

Test(devices, one_without_a_compiler_is_not_offered) {
    pretend(CL_DEVICE_COMPILER_AVAILABLE, "0");
    REFUSED(ambi_context_create(NULL, &context), AMBI_ERROR_NO_DEVICE, "compiler");
}

Test(devices, one_before_version_1_2_is_not_offered) {
    pretend(CL_DEVICE_VERSION, "OpenCL 1.1 Mesa 22.3.6");
    REFUSED(ambi_context_create(NULL, &context), AMBI_ERROR_NO_DEVICE, "OpenCL 1.2");
}

Test(devices, a_shortage_while_listing_passes, .fini = fixture_close) {
    static const char *const calls[] = {"clGetPlatformIDs", "clGetDeviceIDs"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        setenv("AMBI_STRICT_SHORTAGE", calls[i], 1);
        REFUSED(ambi_context_create(NULL, &context), AMBI_ERROR_OUT_OF_HOST_MEMORY, "");
    }
    unsetenv("AMBI_STRICT_SHORTAGE");
    fixture_open();
}

Test(devices, the_shortest_side_limits_an_image, .fini = fixture_close) {
    pretend(CL_DEVICE_IMAGE3D_MAX_DEPTH, "16");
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
            "clCreateProgramWithIL failed: CL_INVALID_VALUE");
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

Test(backend, an_adopted_buffer_that_the_host_may_not_touch_says_so) {
    cl_context native;
    OK(ambi_opencl_get_context(context, &native, NULL));
    cl_mem memory = clCreateBuffer(native, CL_MEM_HOST_NO_ACCESS, 64, NULL, NULL);
    ambi_buffer *closed, *open = new_buffer(AMBI_MEMORY_DEVICE, 64);
    OK(ambi_opencl_adopt_buffer(context, memory, &closed));
    void *host = scratch(64);
    INVALID(ambi_read(queue, closed, 0, host, 64), "CL_MEM_HOST_");
    INVALID(ambi_write(queue, closed, 0, host, 64), "CL_MEM_HOST_");
    INVALID(ambi_map(queue, closed, 0, 64, AMBI_ACCESS_READ, &host), "CL_MEM_HOST_");
    OK(ambi_copy(queue, open, 0, filled(closed, 7), 0, 64));
    expect_all(open, 7);
    OK(ambi_buffer_release(closed));
    clReleaseMemObject(memory);
}

Test(backend, a_driver_of_version_1_2_gives_no_addresses) {
    uint64_t address;
    cr_expect(!device->has_addresses && !device->shares_addresses);
    REFUSED(ambi_buffer_get_address(new_buffer(AMBI_MEMORY_SHARED, 4), &address), AMBI_ERROR_UNSUPPORTED,
            "no lasting address");
}

Test(backend, a_flat_box_may_start_past_its_own_size) {
    const ambi_layout in_buffer = {.offset = 13, .row_pitch = 4}, on_host = {.offset = 7, .row_pitch = 3};
    const ambi_extent square = {2, 2, 1};
    ambi_buffer *buffer = upload("....................", 20);
    char got[] = "------------";
    OK(ambi_write_box(queue, buffer, in_buffer, "0123456ab9cd", on_host, square));
    expect_bytes(download(buffer), ".............ab..cd.", 20);
    OK(ambi_read_box(queue, buffer, in_buffer, got, on_host, square));
    cr_expect_str_eq(got, "-------ab-cd");
}

Test(backend, pixels_need_no_alignment) {
    enum { SIZE = sizeof(float[2][3][4]) };
    ambi_image *image;
    OK(ambi_image_create(context, &(ambi_image_desc){.size = sizeof(ambi_image_desc), .width = 3, .height = 2},
                         &image));
    float *given = (float *)noise(SIZE + sizeof(float), 1) + 1, *got = (float *)scratch(SIZE + sizeof(float)) + 1;
    OK(ambi_image_write(queue, image, NULL, given, SIZE));
    OK(ambi_image_read(queue, image, NULL, got, SIZE));
    expect_bytes(got, given, SIZE);
    OK(ambi_image_release(image));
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
