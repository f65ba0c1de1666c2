/* Failed allocations, and how memory grows. The suite is linked with --wrap=calloc. */
#include "tests/unit/spirv/pure/pure.h"
#include "tests/unit/spirv/shapes.h"

#include "speak_llvm_O2.spv.h"

#include <stdlib.h>

static size_t allocations, allocated_bytes, failing_allocation = SIZE_MAX;

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
    allocated_bytes += count * size;
    return allocations++ == failing_allocation ? NULL : __real_calloc(count, size);
}

Test(robustness, any_allocation_may_fail) {
    spirv_error error;
    for (spirv_format format = SPIRV_FORMAT_BINARY; format <= SPIRV_FORMAT_OPENCL_C; format++) {
        allocations = 0;
        cr_assert_eq(translate(EMBEDDED(speak_llvm_O2), format, &error), SPIRV_OK);
        size_t count = allocations;
        cr_assert_gt(count, 4);
        for (size_t i = 0; i < count; i++) {
            allocations = 0;
            failing_allocation = i;
            spirv_status status = translate(EMBEDDED(speak_llvm_O2), format, &error);
            failing_allocation = SIZE_MAX;
            cr_assert_eq(status, SPIRV_NO_MEMORY);
        }
    }
}

static size_t bytes_to_print(test_binary binary) {
    spirv_error error;
    size_t before = allocated_bytes;
    cr_assert_eq(translate(binary, SPIRV_FORMAT_OPENCL_C, &error), SPIRV_OK, "%s", error.message);
    return allocated_bytes - before;
}

Test(robustness, memory_grows_linearly) {
    for (test_shape shape = 0; shape < SHAPE_COUNT; shape++) {
        size_t small = bytes_to_print(make_shape(shape, 1000)), large = bytes_to_print(make_shape(shape, 10000));
        cr_log_info("%s: %zu and %zu KiB", shape_names[shape], small >> 10, large >> 10);
        cr_expect_leq(large, 12 * small, "%s takes %zu bytes, then %zu", shape_names[shape], small, large);
    }
}
