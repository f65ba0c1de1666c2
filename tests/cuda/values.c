/* Kernels from CUDA source give what nvcc's gave on a GPU. */
#include "tests/cuda/cases.h"
#include "tests/support/fixture.h"

#include "record.spv.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

DEVICE_SUITE(algorithms);
DEVICE_SUITE(language);
DEVICE_SUITE(numbers);

/* The rest of the line that starts with the name. */
static char *recorded(const char *name) {
    enum { LONGEST_LINE = 20 * OUTPUT_WORDS };
    const char *path = getenv("AMBI_TEST_RECORD");
    FILE *file = fopen(path ? path : RECORD_PATH, "r");
    cr_assert_not_null(file);
    char *line = scratch(LONGEST_LINE);
    size_t length = strlen(name);
    bool is_found = false;
    while (!is_found && fgets(line, LONGEST_LINE, file))
        is_found = strncmp(line, name, length) == 0 && line[length] == ' ';
    fclose(file);
    cr_assert(is_found, "nothing is recorded for %s", name);
    return line + length;
}

static void *run(const char *kernel_name, launch_shape shape) {
    ambi_kernel *kernel = new_kernel(new_module(record_spv, record_spv_size, NULL), kernel_name);
    uint32_t input[INPUT_WORDS];
    make_input(input);
    ambi_buffer *out = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint64_t[OUTPUT_WORDS])), 0);
#define BYTES(member) ambi_arg_bytes(&further.member, sizeof further.member)
    ambi_arg arguments[] = {ambi_arg_buffer(upload(input, sizeof input)), ambi_arg_buffer(out),
                            FOR_EACH_FURTHER(BYTES)};
    size_t count = strcmp(kernel_name, "values") == 0 ? sizeof arguments / sizeof *arguments : 2;
    if (shape.shared_bytes) arguments[count++] = ambi_arg_local(shape.shared_bytes);
    ambi_range range = {.dimensions = 3};
    for (int i = 0; i < 3; i++) {
        range.global[i] = (size_t)shape.grid[i] * shape.block[i];
        range.group[i] = shape.block[i];
    }
    OK(ambi_launch(queue, kernel, &range, arguments, count));
    return download(out);
}

static void expect_same(const uint64_t *got, char *record) {
    enum { MOST_SHOWN = 40 };
    cr_expect_eq(digest(got), strtoull(record, &record, 16), "the output differs from nvcc's");
    for (int i = 0, shown = 0; *record == ' ' && shown < MOST_SHOWN; i++) {
        uint64_t wanted = strtoull(record, &record, 16);
        cr_expect_eq(got[i], wanted, "word %d is %" PRIx64 ", not %" PRIx64, i, got[i], wanted);
        shown += got[i] != wanted;
    }
}

static void expect_close(const double *got, char *record, double tolerance) {
    cr_assert_eq(got[0], strtod(record, &record));
    for (int i = 1; i <= got[0]; i++) {
        double wanted = strtod(record, &record);
        cr_expect(fabs(got[i] - wanted) <= tolerance * fabs(wanted), "number %d is %.17g, not %.17g", i, got[i],
                  wanted);
    }
}

static void check(const char *name, const char *kernel, launch_shape shape) {
    void *got = run(kernel, shape);
    if (shape.tolerance > 0)
        expect_close(got, recorded(name), shape.tolerance);
    else
        expect_same(got, recorded(name));
}

#define CASE(suite, name, kernel, ...)                                                                                 \
    Test(suite, name) { check(#name, #kernel, (launch_shape){__VA_ARGS__}); }
#include "tests/cuda/cases.def"
