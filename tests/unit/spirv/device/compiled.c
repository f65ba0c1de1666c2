/* Kernels from both producers, for the features that the translator has to provide itself on some drivers. */
#include "tests/unit/spirv/device/device.h"

#include "classic_clang_O0.spv.h"
#include "classic_llvm_O2.spv.h"
#include "features_clang_O2.spv.h"
#include "features_llvm_O0.spv.h"
#include "generic_clang_O2.spv.h"
#include "generic_llvm_O0.spv.h"
#include "generic_llvm_O2.spv.h"
#include "objects_llvm_O0.spv.h"
#include "spaces_llvm_O2.spv.h"
#include "speak_llvm_O2.spv.h"

#include <criterion/redirect.h>

#define EXPECT_INTS(actual, ...) expect_ints(actual, (int32_t[]){__VA_ARGS__}, LENGTH(((int32_t[]){__VA_ARGS__})))

static void expect_ints(const int32_t *actual, const int32_t *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        cr_expect_eq(actual[i], expected[i], "result %zu is %d, not %d", i, actual[i], expected[i]);
}

static void check_generic(test_binary binary) {
    test_program program = build(binary);
    int32_t in[] = {1, 2, 3, 0, 5, 6, 7, 8}, out[8] = {0};
    RUN(&program, "resolved", RANGE(1, 1), BUFFER(out), BUFFER(in));
    EXPECT_INTS(out, 666, 222, 100);
    RUN(&program, "chosen", RANGE(1, 1), BUFFER(out), BUFFER(in), LOCAL(16));
    EXPECT_INTS(out, 26, 105, 1010, 200, 10, 4, 201);
    release(&program);
}

Test(generic, from_llvm_spirv_unoptimised) {
    check_generic(EMBEDDED(generic_llvm_O0));
}

Test(generic, from_llvm_spirv) {
    check_generic(EMBEDDED(generic_llvm_O2));
}

Test(generic, from_clang) {
    check_generic(EMBEDDED(generic_clang_O2));
}

Test(generic, pointers_know_their_space) {
    if (device_target()->features & SPIRV_FEATURE_GENERIC_POINTERS && device_is_native())
        cr_skip_test("these would be the driver's own answers");
    test_program program = build(EMBEDDED(spaces_llvm_O2));
    int32_t in[] = {1, 2, 3}, out[6] = {0};
    RUN(&program, "classified", RANGE(1, 1), BUFFER(out), BUFFER(in));
    EXPECT_INTS(out, 1, 10, 4, 1, 10, 4);
    RUN(&program, "private_atomics", RANGE(1, 1), BUFFER(out), BUFFER(in));
    EXPECT_INTS(out, 15, 20);
    RUN(&program, "null_as_integer", RANGE(1, 1), BUFFER(out), BUFFER(in), LOCAL(4));
    EXPECT_INTS(out, 1, 1, 0);
    RUN(&program, "first_is_not_null", RANGE(1, 1), BUFFER(out), BUFFER(in));
    EXPECT_INTS(out, 0, 0, 0, 12);
    release(&program);
}

Test(generic, cpp_for_opencl) {
    test_program program = build(EMBEDDED(objects_llvm_O0));
    int32_t in[] = {1, 2, 3}, out[1] = {0};
    RUN(&program, "objects", RANGE(1, 1), BUFFER(out), BUFFER(in));
    EXPECT_INTS(out, 312);
    release(&program);
}

static void check_features(test_binary binary) {
    test_program program = build(binary);
    int32_t narrow[3] = {0}, plain[1] = {0};
    int64_t wide[2] = {0, INT64_MIN};
    RUN(&program, "atomics", RANGE(256, 32), BUFFER(narrow), BUFFER(wide), BUFFER(plain));
    EXPECT_INTS(narrow, 512, -255, 768);
    EXPECT_INTS(plain, -1);
    cr_expect(wide[0] == INT64_C(256) << 32 && wide[1] == -1);

    int64_t amount = 10, total[1] = {0};
    for (int i = 0; i < 2; i++) RUN(&program, "add_to_ledger", RANGE(1, 1), VALUE(amount));
    RUN(&program, "read_ledger", RANGE(1, 1), BUFFER(total));
    cr_expect_eq(total[0], 100 + 30 + 33 + 1);
    for (int32_t expected = 6; expected <= 7; expected++) {
        RUN(&program, "advance", RANGE(1, 1), BUFFER(plain));
        EXPECT_INTS(plain, expected);
    }

    int32_t data[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, turns = 3;
    RUN(&program, "staged", RANGE(8, 8), BUFFER(data), VALUE(turns));
    EXPECT_INTS(data, 6, 8, 9, 10, 11, 0, 2, 4);
    release(&program);
}

Test(features, from_llvm_spirv_unoptimised) {
    check_features(EMBEDDED(features_llvm_O0));
}

Test(features, from_clang) {
    check_features(EMBEDDED(features_clang_O2));
}

Test(features, float_atomics) {
    test_program program = build(assemble_kernel(
        (test_source){0},
        "%sum = OpBitcast %global_f32 %out  %a = OpAtomicFAddEXT %f32 %sum %i32_1 %i32_0 %f32_3\n"
        "%wide = OpBitcast %global_f64 %in  %b = OpAtomicFAddEXT %f64 %wide %i32_1 %i32_16 %f64_m2\n"
        "%least = OpPtrAccessChain %global_f32 %sum %i32_1  %c = OpAtomicFMinEXT %f32 %least %i32_1 %i32_0 %f32_m7\n"
        "%most = OpPtrAccessChain %global_f32 %sum %i32_2  %d = OpAtomicFMaxEXT %f32 %most %i32_1 %i32_0 %a\n"
        "%last = OpPtrAccessChain %global_f32 %sum %i32_3\n"
        "%e = OpAtomicCompareExchange %f32 %last %i32_1 %i32_0 %i32_0 %f32_9 %f32_0"));
    float narrow[] = {1, -2, -5, 0};
    double wide[] = {0.5};
    RUN(&program, "test", RANGE(512, 64), BUFFER(narrow), BUFFER(wide));
    cr_expect(narrow[0] == 1537 && narrow[1] == -7 && narrow[2] == 1534 && narrow[3] == 9 && wide[0] == -1023.5,
              "%g %g %g %g", narrow[0], narrow[1], narrow[2], wide[0]);
    release(&program);
}

static cl_mem make_image(cl_channel_type type, void *texels) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    return clCreateImage(device_context(), CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, type}, &shape, texels,
                         NULL);
}

static void check_images(const test_program *program) {
    uint8_t bytes[] = {1, 2, 3, 4, 5, 200, 7, 8};
    int16_t shorts[8] = {-300};
    int32_t out[4] = {0};
    cl_mem images[] = {make_image(CL_UNSIGNED_INT8, bytes), make_image(CL_SIGNED_INT16, shorts),
                       make_image(CL_SIGNED_INT16, shorts)};
    RUN(program, "texels", RANGE(1, 1), BUFFER(out), VALUE(images[0]), VALUE(images[1]), VALUE(images[2]));
    EXPECT_INTS(out, 200, -300, 12);
    clEnqueueReadImage(device_queue(), images[2], CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){2, 1, 1}, 0, 0, shorts, 0,
                       NULL, NULL);
    cr_expect(shorts[4] == -7 && shorts[7] == 3);
    for (int32_t takes_first = 0; takes_first <= 1; takes_first++) {
        out[0] = takes_first;
        RUN(program, "either", RANGE(1, 1), BUFFER(out), VALUE(images[2]), VALUE(images[1]));
        EXPECT_INTS(out, takes_first ? -7 : 0);
    }
    for (size_t i = 0; i < LENGTH(images); i++) clReleaseMemObject(images[i]);
}

static void check_neighbouring_structs(const test_program *program) {
    typedef struct {
        cl_float parts[4];
        cl_long tag;
    } item;
    struct {
        cl_float4 label;
        item pair[2];
    } far[1] = {0}, given = {.label.s[3] = 32};
    item in[] = {{{1, 2, 3, 4}, 5}};
    cl_int at[] = {3, 0};
    static const char *const kernels[] = {"global_shelf", "local_shelf", "private_shelf"};
    const test_argument shelves[] = {BUFFER(far), LOCAL(sizeof far), VALUE(given)};
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        item out[3] = {0};
        const item expected[] = {{{1, 2, 3, 9}, 5}, {{8, 2, 3, 9}, 5}, {{i == 2 ? 32 : 0}, 5}};
        RUN(program, kernels[i], RANGE(1, 1), BUFFER(out), BUFFER(in), BUFFER(at), shelves[i]);
        cr_expect_arr_eq(out, expected, sizeof out, "%s", kernels[i]);
    }
}

static void check_nvidias_faults(test_program *program) {
    check_neighbouring_structs(program);

    int32_t out[5] = {1};
    RUN(program, "triples", RANGE(1, 1), BUFFER(out));
    EXPECT_INTS(out, 7, 15, 18, 11, 26);

    cl_ushort spread[4] = {9, 9, 9, 9}, first = 8;
    cl_uchar2 dividend = {{13, 14}};
    RUN(program, "spread_remainders", RANGE(1, 1), BUFFER(spread), VALUE(dividend), VALUE(first));
    cr_expect_arr_eq(spread, ((cl_ushort[]){8, 3, 0, 0}), sizeof spread);

    cl_short2 lowest = {{INT16_MIN, INT16_MIN}};
    cl_int wrapped[7] = {0};
    RUN(program, "wrapped_shorts", RANGE(1, 1), BUFFER(wrapped), VALUE(lowest));
    EXPECT_INTS(wrapped, INT16_MIN, INT16_MIN, INT16_MIN, INT16_MIN, INT16_MIN, INT16_MIN, INT16_MIN);

    cl_ulong4 factors = {{0x10305, 0x20406, 7}};
    cl_uint scale = 3, at = 2;
    cl_int parts[2] = {0};
    RUN(program, "short_parts", RANGE(1, 1), BUFFER(parts), VALUE(factors), VALUE(scale), VALUE(at));
    EXPECT_INTS(parts, 0x0c12, 3);

    cl_int turns[35] = {[17] = 9};
    RUN(program, "retries", RANGE(16, 8), BUFFER(turns));
    for (int i = 0; i < 16; i++) cr_expect_eq(turns[i], i < 8 ? 1 + 2 : 1 + 2 + 3, "work-item %d", i);

    cl_int spent[16] = {0};
    RUN(program, "refuels", RANGE(8, 8), BUFFER(spent));
    enum { THREE_TURNS = (31 * 31 + 31 + 1) * 411, FOUR_TURNS = 31 * THREE_TURNS + 411 };
    for (int i = 0; i < 8; i++) cr_expect_eq(spent[i], (i % 2 ? FOUR_TURNS : THREE_TURNS) + 6 * 57, "work-item %d", i);

    cl_uint flags[28] = {[24] = 1, [25] = 4, [27] = 2};
    RUN(program, "two_ways_back", RANGE(8, 8), BUFFER(flags));
    enum { THREE_ROUNDS = (31 * 31 + 31 + 1) * 354, FOUR_ROUNDS = 31 * THREE_ROUNDS + 354 };
    for (int i = 0; i < 8; i++) cr_expect_eq(flags[i], i % 2 ? FOUR_ROUNDS : THREE_ROUNDS, "work-item %d", i);

    RUN(program, "counts_elsewhere", RANGE(8, 8), BUFFER(spent));
    for (int i = 0; i < 8; i++) cr_expect_eq(spent[i], (i % 2 ? 5 : 6) * (57000 + 2 * 3), "work-item %d", i);

    float negative = -3;
    cl_ulong wide[4] = {0x1280, 0x563412};
    cl_int converted[5] = {9, 9, 9};
    RUN(program, "small_conversions", RANGE(1, 1), BUFFER(converted), VALUE(negative), BUFFER(wide));
    EXPECT_INTS(converted, 0, 0, 0, -130, 0x56);

    float sums[4] = {2};
    cl_uint few = 5;
    RUN(program, "tile_sums", RANGE(1, 1), BUFFER(sums), VALUE(few));
    cr_expect(sums[2] == 255 * 256 && sums[3] == 20);
}

static void check_uneven_loops(const test_program *program) {
    enum { ITEMS = 8, CASES = 7 };
    cl_uint ends[ITEMS + 1] = {0, 0, 0, 1, 0, 1, 0, 0, 1}, out[CASES][ITEMS] = {0};
    static const cl_uint turns[ITEMS] = {3, 2, 1, 0, 1, 0, 2, 1};
    RUN(program, "uneven_loops", RANGE(ITEMS, ITEMS), BUFFER(out), BUFFER(ends));
    for (int item = 0; item < ITEMS; item++) {
        cl_uint n = turns[item], expected[CASES] = {n, 2u << n, n % 2 == 0, n, n, 3 * n, n % 2 ? 1 : 3};
        for (int i = 0; i < CASES; i++) cr_expect_eq(out[i][item], expected[i], "case %d, work-item %d", i, item);
    }
}

static void check_classic(test_binary binary) {
    test_program program = build(binary);
    struct {
        cl_char tag;
        cl_long wide;
        cl_short3 triple;
        struct {
            cl_int number;
            cl_char letter;
        } inner[2];
    } record = {1, INT64_C(1) << 40, {{1, 2, 3}}, {{20, 0}, {400, 5}}};
    cl_char before = -8;
    int64_t out[2] = {0};
    RUN(&program, "by_value", RANGE(1, 1), BUFFER(out), VALUE(before), VALUE(record));
    cr_expect(out[0] == (INT64_C(1) << 40) + 1420 && out[1] == 400);
    check_images(&program);
    RUN(&program, "aligned_local", RANGE(1, 1), BUFFER(out), LOCAL(1), LOCAL(32));
    cr_expect_eq(out[0], 4);
    check_nvidias_faults(&program);
    check_uneven_loops(&program);
    release(&program);
}

Test(classic, strings_stay_text) {
    test_program program = build(EMBEDDED(speak_llvm_O2));
    int32_t number = -3;
    cr_redirect_stdout();
    RUN(&program, "speak", RANGE(1, 1), VALUE(number));
    release(&program);

    char line[100] = "";
    fclose(stdout);
    cr_expect(fgets(line, sizeof line, cr_get_redirected_stdout()));
    cr_expect_str_eq(line, "\"-3\" \\ ?\?/ */ ok -1.5 10,255 100% -3,+0,+1 -3.0,2.0\n", "it printed: %s", line);
}

Test(classic, from_llvm_spirv) {
    check_classic(EMBEDDED(classic_llvm_O2));
}

Test(classic, from_clang_unoptimised) {
    check_classic(EMBEDDED(classic_clang_O0));
}

/* On another driver this shows only that the workarounds change no value. */
Test(classic, in_the_form_that_nvidia_gets) {
    spirv_target nvidia = *device_target();
    spirv_set_driver(&nvidia, SPIRV_DRIVER_NVIDIA, 580);
    test_binary modules[] = {EMBEDDED(classic_llvm_O2), EMBEDDED(classic_clang_O0)};
    for (size_t i = 0; i < LENGTH(modules); i++) {
        test_program program = build_exactly(modules[i], (spirv_options){SPIRV_FORMAT_OPENCL_C, &nvidia});
        check_nvidias_faults(&program);
        release(&program);
    }
}

Test(classic, offsets_and_a_padded_range) {
    test_program program =
        build_with(EMBEDDED(classic_llvm_O2), (spirv_options){.buffer_offsets = true, .range_guard = true});
    int32_t out[20] = {0}, base[] = {-1, 1000};
    uint64_t offsets[] = {8, 4}, size[] = {3, 2, 1};
    RUN(&program, "numbered", ((test_range){{4, 4}, {4, 2}}), BUFFER(out), BUFFER(base), VALUE(offsets[0]),
        VALUE(offsets[1]), VALUE(size[0]), VALUE(size[1]), VALUE(size[2]));
    for (size_t i = 0; i < LENGTH(out); i++) cr_expect_eq(out[i], i >= 2 && i < 8 ? 1203 : 0, "at %zu: %d", i, out[i]);
    release(&program);
}
