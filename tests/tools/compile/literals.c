/* A literal such as 0.1 is a double on a device that has doubles, and a float on one that has none. */
#include "tests/support/fixture.h"

#include "literals-clang.spv.h"
#include "literals-llvm-spirv.spv.h"

DEVICE_SUITE(literals);

static void expect_values(ambi_module *module) {
    const float wanted[] = {device->has_fp64, device->has_fp64 ? 0.9F : 0.90000004F, 0.5F, 36, -5, 4.25F, 1};
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof wanted);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "values"), ambi_range_1d(1), out, 0x1p24F, (int32_t)9));
    expect_bytes(download(out), wanted, sizeof wanted);
}

static void expect_fused_values(ambi_module *module) {
    ambi_kernel *kernel = new_kernel(module, "lose_one");
    ambi_buffer *x = upload((float[]){0x1p25F, 0x1p25F, 0x1p25F, 0x1p25F}, sizeof(float[4]));
    ambi_buffer *y = upload((float[]){3, 3, 3, 3}, sizeof(float[4]));
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(4), x));
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(4), y));
    OK(ambi_graph_end(queue, NULL, &graph));
    size_t count;
    OK(ambi_graph_get_launch_count(graph, &count));
    cr_expect_eq(count, 1);
    OK(ambi_graph_launch(queue, graph));
    float kept = device->has_fp64;
    expect_bytes(download(x), (float[]){kept, kept, kept + 1, kept + 1}, sizeof(float[4]));
    expect_bytes(download(y), (float[]){1, 1, 2, 2}, sizeof(float[4]));
    OK(ambi_graph_release(graph));
}

static void check_literals(const void *bytes, size_t size) {
    ambi_module *module = new_module(bytes, size, NULL);
    expect_values(module);
    expect_fused_values(module);
    if (device->has_fp64) return;
    ambi_kernel *kernel;
    REFUSED(ambi_kernel_create(module, "wide", &kernel), AMBI_ERROR_UNSUPPORTED, "Float64");
    REFUSED(ambi_kernel_create(module, "narrowed", &kernel), AMBI_ERROR_UNSUPPORTED, "Float64");
}

Test(literals, with_llvm_spirv) {
    check_literals(literals_llvm_spirv_spv, literals_llvm_spirv_spv_size);
}

Test(literals, with_clang) {
    check_literals(literals_clang_spv, literals_clang_spv_size);
}
