/* Files that cannot run, and source whose meaning is easily lost on the way through SPIR-V. */
#include "tests/support/fixture.h"

#include "meaning.spv.h"
#include "narrow.spv.h"
#include "wrapping.spv.h"

#include <stdio.h>

DEVICE_SUITE(modules);

#define TEXT(string) string, sizeof(string) - 1

Test(modules, a_wrong_file_is_named_with_the_way_to_a_right_one) {
    static const uint32_t shader[] = {0x07230203, 0x10000, 0, 1, 0, 0x20011, 1, 0x3000e, 0, 1};
    const struct {
        const void *bytes;
        size_t size;
        const char *what, *remedy;
    } files[] = {
        {TEXT("kernel void f(void) {}\n"), "OpenCL C", "ambi compile"},
        {TEXT("OpCapability Kernel\n"), "assembly", "spirv-as"},
        {TEXT("BC\xc0\xde\x35\x14"), "LLVM bitcode", "llvm-spirv"},
        {shader, sizeof shader, "Vulkan", "ambi compile"},
        {narrow_spv, narrow_spv_size, "32-bit", "--target=spirv64"},
        {TEXT(""), "empty", "ambi compile"},
        {meaning_spv, meaning_spv_size / 8 * 4, "cut short", "again"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        ambi_module *module;
        cr_assert_neq(ambi_module_load(context, files[i].bytes, files[i].size, NULL, &module), AMBI_OK);
        const char *message = ambi_error_message();
        cr_expect(strstr(message, files[i].what) && strstr(message, files[i].remedy), "%s", message);
    }
}

static void expect_truths(ambi_module *module) {
    const int32_t in[] = {1, 5, -3, 0, 2, 5, 4, -1, 0x7fc00000, 0, 0x7f800000, -1};
    const int32_t wanted[] = {-1, 0, -1, 0, -1, 0, 0, -1, 1, 1, 1, 0};
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof wanted);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "truth"), ambi_range_1d(1), out, upload(in, sizeof in)));
    expect_bytes(download(out), wanted, sizeof wanted);
}

Test(modules, true_is_minus_one_in_a_vector_and_one_in_a_scalar) {
    expect_truths(new_module(meaning_spv, meaning_spv_size, NULL));
}

Test(capabilities, the_kernels_beside_a_refused_one_give_their_results, .fini = fixture_close) {
    setenv("ZE_ENABLE_ALT_DRIVERS", SIMULATOR, 1);
    setenv("AMBI_SIM_PROFILE", "integrated", 1); /* without doubles */
    fixture_open();
    ambi_module *module = new_module(meaning_spv, meaning_spv_size, NULL);
    ambi_kernel *widen;
    REFUSED(ambi_kernel_create(module, "widen", &widen), AMBI_ERROR_UNSUPPORTED, "Float64");
    expect_truths(module);
}

/* Right results would not show this: a compiler may do the right thing with undefined code. But clang marks each
 * operation whose overflow is undefined with "nsw". */
Test(modules, no_overflow_is_undefined_in_the_printed_code) {
    char *text, line[512];
    OK(ambi_module_translate(new_module(wrapping_spv, wrapping_spv_size, NULL), device, &text));
    FILE *file = fopen(FOLDER "/wrapping.cl", "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    free(text);

    FILE *listing = popen("'" CLANG "' --target=spir64 -O0 -S -emit-llvm -o - '" FOLDER "/wrapping.cl'", "r");
    cr_assert(listing);
    int products = 0;
    while (fgets(line, sizeof line, listing)) {
        cr_expect(!strstr(line, " nsw "), "%s", line);
        products += strstr(line, " = mul ") != NULL;
    }
    cr_assert_eq(pclose(listing), 0);
    cr_expect_eq(products, 3);
}
