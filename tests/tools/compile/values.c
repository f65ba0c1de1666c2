/* What ambi_add_kernels() builds gives the source's values, with either producer. */
#include "tests/support/fixture.h"

#include "classic-clang.spv.h"
#include "classic-llvm-spirv.spv.h"
#include "modern-clang.spv.h"
#include "modern-llvm-spirv.spv.h"

DEVICE_SUITE(values);

static void check_kernel(ambi_module *module, const char *name, ambi_image *image) {
    ambi_kernel *kernel = new_kernel(module, name);
    ambi_buffer *out = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[2])), 0);
    ambi_buffer *memory = filled(new_buffer(AMBI_MEMORY_DEVICE, KIB), 0);
    if (strstr(name, "image"))
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(1), out, image));
    else
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(1), out, memory, (int32_t)1));
    const int32_t *report = download(out);
    cr_expect_gt(report[0], 0, "%s made no check", name);
    cr_expect_eq(report[1], 0, "%s failed the check in line %d", name, report[1]);
}

static void check_module(const void *bytes, size_t size, const ambi_module_desc *desc) {
    static const float pixel[4] = {1, 2, 3, 4};
    ambi_image *image;
    OK(ambi_image_create(context, &(ambi_image_desc){sizeof(ambi_image_desc), 1, 1, 0, 4, AMBI_CHANNEL_FLOAT32},
                         &image));
    OK(ambi_image_write(queue, image, NULL, pixel, sizeof pixel));

    ambi_module *module = new_module(bytes, size, desc);
    const ambi_module_info *info;
    OK(ambi_module_get_info(module, &info));
    cr_assert_gt(info->kernel_count, 0);
    for (uint32_t i = 0; i < info->kernel_count; i++) {
        const ambi_kernel_info *kernel;
        OK(ambi_module_get_kernel(module, i, &kernel));
        check_kernel(module, kernel->name, image);
    }
    OK(ambi_image_release(image));
}

static void check_classic(const void *bytes, size_t size) {
    int32_t tile = 32;
    float scale = 2.5F;
    ambi_constant constants[] = {{.id = 7, .size = sizeof tile, .value = &tile},
                                 {.id = 8, .size = sizeof scale, .value = &scale}};
    check_module(bytes, size,
                 &(ambi_module_desc){.size = sizeof(ambi_module_desc), .constants = constants, .constant_count = 2});
}

Test(values, classic_with_llvm_spirv) {
    check_classic(classic_llvm_spirv_spv, classic_llvm_spirv_spv_size);
}

Test(values, classic_with_clang) {
    check_classic(classic_clang_spv, classic_clang_spv_size);
}

Test(values, modern_with_llvm_spirv) {
    check_module(modern_llvm_spirv_spv, modern_llvm_spirv_spv_size, NULL);
}

Test(values, modern_with_clang) {
    check_module(modern_clang_spv, modern_clang_spv_size, NULL);
}
