/* Runs the modules that other producers make from kernels/. AMBI_TEST_MODULES names their folder. */
#include "tests/support/products.h"

#include <criterion/redirect.h>
#include <math.h>
#include <stdio.h>

DEVICE_SUITE(clang);
DEVICE_SUITE(dpcpp);
DEVICE_SUITE(zig);
DEVICE_SUITE(mlir);

#define FAULTS(text) REFUSED(ambi_queue_finish(queue), AMBI_ERROR_KERNEL_FAULT, text)
#define UPLOAD(array) upload(array, sizeof(array))

enum { N = 32, GROUP = 16 };

static ambi_module *load(const char *name) {
    const char *folder = getenv("AMBI_TEST_MODULES");
    cr_assert_not_null(folder, "AMBI_TEST_MODULES is not set; `tools/dev producers` makes the modules");
    char *path = scratch(4 * KIB), *bytes = scratch(4 * MIB);
    snprintf(path, 4 * KIB, "%s/%s.spv", folder, name);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "there is no %s", path);
    size_t size = fread(bytes, 1, 4 * MIB, file);
    fclose(file);
    return new_module(bytes, size, NULL);
}

static ambi_range in_groups(void) {
    return ambi_range_grouped(ambi_range_1d(N), GROUP, 1, 1);
}

static ambi_buffer *upload_indices(void) {
    int32_t indices[N];
    for (int i = 0; i < N; i++) indices[i] = i;
    return UPLOAD(indices);
}

static void expect_floats(ambi_buffer *buffer, const float *wanted, size_t count) {
    const float *got = download(buffer);
    for (size_t i = 0; i < count; i++)
        cr_expect_float_eq(got[i], wanted[i], 1e-5F, "number %zu is %.8g, not %.8g", i, got[i], wanted[i]);
}

static void expect_printed(ambi_kernel *kernel, int argument, const char *wanted) {
    cr_redirect_stdout();
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(1), argument));
    OK(ambi_queue_finish(queue));
    fclose(stdout);
    char line[100] = "";
    cr_expect(fgets(line, sizeof line, cr_get_redirected_stdout()));
    cr_expect_str_eq(line, wanted, "it printed: %s", line);
}

/* ---- clang 22, for C and C++ ---- */

Test(clang, calls_through_a_table_in_a_variable) {
    ambi_kernel *stepped = new_kernel(load("plain"), "stepped");
    ambi_buffer *numbers = UPLOAD(((int32_t[]){21, 0}));
    for (int step = 0; step < 3; step++) OK(AMBI_LAUNCH(queue, stepped, ambi_range_1d(1), numbers, step));
    FAULTS("no function of that type");
    expect_bytes(download(numbers), (int32_t[]){-42, 11}, sizeof(int32_t[2]));
}

Test(clang, calls_the_c_library) {
    ambi_buffer *numbers = UPLOAD(((float[]){0.5F, 3, -2.5F, 0}));
    OK(AMBI_LAUNCH(queue, new_kernel(load("plain"), "maths"), ambi_range_1d(1), numbers, 12));
    expect_floats(numbers, (float[]){erff(0.5F), erff(0.5F), 5, -3}, 4);
}

Test(clang, prints_and_traps) {
    ambi_kernel *spoken = new_kernel(load("plain"), "spoken");
    OK(AMBI_LAUNCH(queue, spoken, ambi_range_1d(1), 63));
    FAULTS("kernel \"spoken\" reached a trap");
    expect_printed(spoken, 41, "c odd  | -2199023255552\n");
}

Test(clang, calls_virtual_functions_up_to_the_limit_on_nesting) {
    enum { OBJECTS = 5 };
    ambi_module *module = load("classes");
    ambi_kernel *called = new_kernel(module, "called");
    ambi_buffer *objects = new_buffer(AMBI_MEMORY_DEVICE, OBJECTS * sizeof(uint64_t[2]));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "made"), ambi_range_1d(1), objects, OBJECTS));
    for (int index = 0; index < OBJECTS; index++) {
        ambi_buffer *number = UPLOAD((int32_t[]){6});
        OK(AMBI_LAUNCH(queue, called, ambi_range_1d(1), number, objects, index));
        if (index == OBJECTS - 1) FAULTS("deeper than the limit");
        expect_all(number, index == OBJECTS - 1 ? 6 : 36 + (uint32_t)index);
    }
}

Test(clang, binds_globals_to_temporaries) {
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[2]));
    OK(AMBI_LAUNCH(queue, new_kernel(load("temporaries"), "bound"), ambi_range_1d(1), out));
    expect_bytes(download(out), (int32_t[]){42, 25}, sizeof(int32_t[2]));
}

/* ---- DPC++ ---- */

Test(dpcpp, calls_the_c_library_and_rounds_to_bfloat16) {
    ambi_buffer *numbers = UPLOAD(((float[]){0.5F, 12, 257, 8, 0, 0, 9}));
    OK(AMBI_LAUNCH(queue, new_kernel(load("sycl"), "_ZTS5maths"), ambi_range_1d(1), numbers));
    expect_floats(numbers, (float[]){erff(0.5F), 4.75F, 256, 8, erff(0.5F), 4.75F, 9}, 7);
}

Test(dpcpp, links_with_its_own_library) {
    ambi_buffer *numbers = UPLOAD(((float[]){2, 1, 2, 1}));
    OK(AMBI_LAUNCH(queue, new_kernel(load("sycl-linked"), "_ZTS9complexes"), ambi_range_1d(1), numbers));
    expect_floats(numbers, (float[]){3, 4, 5}, 3);
}

Test(dpcpp, asserts_before_a_barrier) {
    ambi_buffer *numbers = upload_indices();
    OK(AMBI_LAUNCH(queue, new_kernel(load("sycl"), "_ZTS8reversed"), in_groups(), numbers, N - 1));
    FAULTS("failed the assertion `own < limit`, in work-item (31, 0, 0)");
    const int32_t *got = download(numbers);
    for (int i = 0; i < N; i++) cr_expect_eq(got[i], i < GROUP ? GROUP - 1 - i : i, "number %d is %d", i, got[i]);
}

Test(dpcpp, reduces_over_groups) {
    ambi_buffer *numbers = upload_indices();
    OK(AMBI_LAUNCH(queue, new_kernel(load("sycl"), "_ZTS6summed"), in_groups(), numbers));
    const int32_t *got = download(numbers);
    for (int i = 0; i < N; i++) cr_expect_eq(got[i], i < GROUP ? 15120 : 31376, "number %d is %d", i, got[i]);
}

Test(dpcpp, follows_pointers_in_structs) {
    ambi_buffer *last = UPLOAD(((uint64_t[]){0, 40})), *sum = UPLOAD((int32_t[]){-1});
    uint64_t first[] = {0, 2};
    OK(ambi_buffer_get_address(last, &first[0]));
    OK(AMBI_LAUNCH(queue, new_kernel(load("sycl"), "_ZTS6listed"), ambi_range_1d(1), sum, UPLOAD(first)));
    expect_all(sum, 42);
}

Test(dpcpp, prints) {
    expect_printed(new_kernel(load("sycl"), "_ZTS6spoken"), 40, "sycl -1099511627776 8\n");
}

Test(dpcpp, calls_virtual_functions) {
    static const char *const files[] = {"sycl", "sycl-linked"};
    for (int i = 0; i < 2; i++) {
        ambi_module *module = load(files[i]);
        ambi_buffer *shapes = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint64_t[2])), *sides = UPLOAD(((int32_t[]){6, 6}));
        OK(AMBI_LAUNCH(queue, new_kernel(module, "_ZTS4made"), ambi_range_1d(2), shapes));
        OK(AMBI_LAUNCH(queue, new_kernel(module, "_ZTS6called"), ambi_range_1d(2), sides, shapes));
        expect_bytes(download(sides), (int32_t[]){36, 18}, sizeof(int32_t[2]));
    }
}

Test(dpcpp, joint_matrices_are_multiplied_as_they_come_and_once_linked) {
    static const product products[] = {
        {"_ZTS6halves", 32, 16, 16, 32, {HALF, BY_ROWS}, {HALF, BY_ROWS}, {FLOAT, BY_ROWS}, false},
        {"_ZTS14packed_bfloats", 16, 16, 16, 16, {BFLOAT16, BY_ROWS}, {BFLOAT16, PACKED}, {FLOAT, BY_ROWS}, false},
        {"_ZTS7rounded", 32, 16, 8, 32, {FLOAT, BY_ROWS}, {FLOAT, BY_COLUMNS}, {FLOAT, BY_ROWS}, false},
        {"_ZTS12packed_bytes", 16, 16, 32, 32, {INT8, BY_ROWS}, {INT8, PACKED}, {INT32, BY_ROWS}, false},
        {"_ZTS10odd_halves", 14, 13, 16, 32, {HALF, BY_ROWS}, {HALF, BY_COLUMNS}, {FLOAT, BY_ROWS}, false},
        {"_ZTS6copied", 10, 13, 9, 32, {BFLOAT16, BY_ROWS}, {FLOAT, BY_ROWS}, {FLOAT, BY_ROWS}, false},
    };
    ambi_module *plain = load("matrices"), *linked = load("matrices-linked");
    for (size_t i = 0; i < sizeof products / sizeof *products; i++) {
        check_product(plain, &products[i], 16);
        check_product(plain, &products[i], 1);
        check_product(linked, &products[i], 16);
    }
}

/* ---- Zig ---- */

Test(zig, loops_and_traps) {
    ambi_buffer *out = upload_indices();
    OK(AMBI_LAUNCH(queue, new_kernel(load("zig"), "counted"), in_groups(), out, N - 1));
    FAULTS("reached a trap, in work-item (31, 0, 0)");
    const int32_t *got = download(out);
    cr_expect(got[0] == 0 && got[6] == 16 && got[26] == 111 && got[N - 1] == N - 1);
}

Test(zig, lays_out_structs_as_c_does) {
    ambi_buffer *samples = UPLOAD(((uint64_t[]){2, 5, 3, UINT64_C(1) << 40, 255, 1}));
    OK(AMBI_LAUNCH(queue, new_kernel(load("zig"), "weighed"), ambi_range_grouped(ambi_range_1d(3), 3, 1, 1), samples));
    expect_bytes(download(samples), (uint64_t[]){2, 10, 3, UINT64_C(3) << 40, 255, 255}, sizeof(uint64_t[6]));
}

/* ---- MLIR ---- */

Test(mlir, loops) {
    float first[N], last[N];
    for (int i = 0; i < N; i++) last[i] = erff(erff(erff(first[i] = (float)(i - 8) / 8)));
    ambi_buffer *numbers = UPLOAD(first);
    OK(AMBI_LAUNCH(queue, new_kernel(load("mlir"), "iterated"), ambi_range_1d(N), numbers, 3));
    expect_floats(numbers, last, N);
}

Test(mlir, reduces_over_groups) {
    ambi_buffer *numbers = upload_indices();
    OK(AMBI_LAUNCH(queue, new_kernel(load("mlir"), "summed"), in_groups(), numbers));
    const int32_t *got = download(numbers);
    for (int i = 0; i < N; i++) cr_expect_eq(got[i], i < GROUP ? 120 : 376, "number %d is %d", i, got[i]);
}
