#include "tests/stress/fuzz/damage.h"
/* The linker, and the writer of linked files. An input is two modules, one after the other. */
#include "spirv/spirv.h"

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

/* What has been written is read back with the same kernels and constants. */
static void save_and_read(const spirv_module *linked) {
    spirv_output *saved;
    spirv_module *again;
    spirv_error error = {""};
    if (spirv_save(linked, &saved, &error) != SPIRV_OK) {
        REQUIRE_THAT(*error.message, "a failed save has no message");
        return;
    }
    REQUIRE_THAT(spirv_read(saved->code, saved->size, &again, &error) == SPIRV_OK, "%s", error.message);
    const spirv_reflection *before = spirv_reflect(linked), *after = spirv_reflect(again);
    REQUIRE_THAT(after->kernel_count == before->kernel_count && after->constant_count == before->constant_count,
                 "the file has other kernels or constants");
    spirv_module_free(again);
    spirv_output_free(saved);
}

static bool try_link(const spirv_module *first, const spirv_module *second) {
    static const spirv_constant_value constants[] = {{1, 4, 7}, {2, 1, 1}, {3, 8, UINT64_MAX}};
    spirv_link_input inputs[] = {{first, .constants = constants, .constant_count = LENGTH(constants)},
                                 {.module = second}};
    spirv_module *linked;
    spirv_error error = {""};
    if (spirv_link(inputs, LENGTH(inputs), &linked, &error) != SPIRV_OK) {
        REQUIRE_THAT(*error.message, "a failed link has no message");
        return false;
    }
    uint32_t expected = spirv_reflect(first)->kernel_count + spirv_reflect(second)->kernel_count;
    uint32_t kernels = spirv_reflect(linked)->kernel_count;
    REQUIRE_THAT(kernels == expected, "%u kernels became %u", expected, kernels);
    save_and_read(linked);
    spirv_module_free(linked);
    return true;
}

static bool try_input(const char *bytes, size_t size) {
    size_t split = size_of_first(bytes, size);
    spirv_module *first = NULL, *second = NULL;
    spirv_error error;
    bool is_linked = spirv_read(bytes, split, &first, &error) == SPIRV_OK &&
                     spirv_read(bytes + split, size - split, &second, &error) == SPIRV_OK && try_link(first, second);
    spirv_module_free(first);
    spirv_module_free(second);
    return is_linked;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .change = change, .quick_runs = 5000};
