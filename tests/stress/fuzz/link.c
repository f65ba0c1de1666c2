/* The layer's linker. An input is two modules, one after the other. */
#include "tools/layer/link.h"
#include "tests/stress/fuzz/damage.h"

#include "constants.spv.h"
#include "exports.spv.h"
#include "imports.spv.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "\x03\x02\x23\x07"

static void add_pair(const void *first, size_t first_size, const void *second, size_t second_size) {
    char *seed = malloc(first_size + second_size);
    memcpy(mempcpy(seed, first, first_size), second, second_size);
    fuzz_seed(seed, first_size + second_size);
    free(seed);
}

static void add_seeds(void) {
    add_pair(imports_spv, imports_spv_size, exports_spv, exports_spv_size);
    add_pair(exports_spv, exports_spv_size, imports_spv, imports_spv_size);
    add_pair(constants_spv, constants_spv_size, imports_spv, imports_spv_size);
}

static size_t size_of_first(const char *bytes, size_t size) {
    const char *second = size ? memmem(bytes + 1, size - 1, MAGIC, strlen(MAGIC)) : NULL;
    return second ? (size_t)(second - bytes) : size;
}

static size_t change(char *bytes, size_t size, size_t capacity, uint64_t *random) {
    size_t first = size_of_first(bytes, size), second = size - first;
    if (fuzz_random(random) % 2) return first + damage_module(bytes + first, second, capacity - first, random);
    char *aside = memmove(bytes + capacity - second, bytes + first, second);
    first = damage_module(bytes, first, capacity - second, random);
    memmove(bytes + first, aside, second);
    return first + second;
}

/* -1 if the module is refused. */
static long count_kernels(const void *code, size_t size) {
    spirv_module *module;
    spirv_error error;
    if (spirv_read(code, size, &module, &error) != SPIRV_OK) return -1;
    long count = spirv_reflect(module)->kernel_count;
    spirv_module_free(module);
    return count;
}

/* Gives the number of kernels in the result. What has been linked can be linked again. */
static long link_and_count(const link_input *inputs, size_t count) {
    void *code;
    size_t size;
    spirv_error error = {""};
    if (link_modules(inputs, count, &code, &size, &error) != SPIRV_OK) {
        REQUIRE_THAT(*error.message, "a failed link has no message");
        return -1;
    }
    long kernels = count_kernels(code, size);
    if (kernels >= 0 && count > 1)
        REQUIRE_THAT(link_and_count(&(link_input){.code = code, .size = size}, 1) == kernels, "a second link fails");
    free(code);
    return kernels;
}

static bool try_input(const char *bytes, size_t size) {
    static const spirv_constant_value constants[] = {{1, 4, 7}, {2, 1, 1}, {3, 8, UINT64_MAX}};
    size_t first = size_of_first(bytes, size);
    link_input inputs[] = {{bytes, first, constants, LENGTH(constants)}, {bytes + first, size - first, NULL, 0}};
    long expected = 0;
    for (size_t i = 0; i < LENGTH(inputs); i++) {
        long own = count_kernels(inputs[i].code, inputs[i].size);
        if (own < 0) return false;
        expected += own;
    }
    long kernels = link_and_count(inputs, LENGTH(inputs));
    REQUIRE_THAT(kernels < 0 || kernels == expected, "%ld kernels became %ld", expected, kernels);
    return kernels >= 0;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .change = change, .quick_runs = 5000};
