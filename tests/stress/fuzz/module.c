/* Modules, through the reader and both writers, for devices and with options that the input itself chooses. */
#include "spirv/drivers/compilers.h"
#include "spirv/spirv.h"
#include "tests/stress/fuzz/damage.h"

#include <stdlib.h>
#include <string.h>

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { MOST_CONSTANTS = 8 };

static void add_seeds(void) {
    fuzz_seed_files(COMPILED_SEEDS);
    fuzz_seed_files(OWN_SEEDS);
}

static spirv_target choose_target(uint64_t *random) {
    enum { BASIC = SPIRV_FEATURE_FP64 | SPIRV_FEATURE_INT64_ATOMICS | SPIRV_FEATURE_IMAGES };
    const uint32_t features[] = {BASIC, BASIC, SPIRV_FEATURE_ALL, SPIRV_FEATURE_ALL & (uint32_t)fuzz_random(random)};
    static const spirv_driver drivers[] = {SPIRV_DRIVER_OTHER, SPIRV_DRIVER_INTEL, SPIRV_DRIVER_NVIDIA,
                                           SPIRV_DRIVER_POCL};
    spirv_target target = {.features = PICK(features, random), .sub_group_sizes = 8 | 16 | 32, .max_group_size = 256};
    target.spirv_version = SPIRV_VERSION(1, fuzz_random(random) % 7);
    target.opencl_c_version = target.features & ~(uint32_t)BASIC ? 300 : 0;
    spirv_set_driver(&target, PICK(drivers, random), 7);
    return target;
}

static uint32_t choose_constants(const spirv_reflection *reflection, spirv_constant_value *values, uint64_t *random) {
    static const uint64_t edges[] = {0, 1, 2, 7, 64, INT32_MAX, UINT64_C(1) << 63, UINT64_MAX};
    uint32_t count = 0;
    for (uint32_t i = 0; i < reflection->constant_count && count < MOST_CONSTANTS; i++) {
        const spirv_constant *constant = &reflection->constants[i];
        if (fuzz_random(random) % 2) continue;
        values[count] = (spirv_constant_value){constant->id, constant->size, 0};
        memcpy(&values[count++].bits, &PICK(edges, random), constant->size);
    }
    return count;
}

static const char *skip_string(const char *at) {
    for (at++; *at != '"'; at += 1 + (*at == '\\')) {
        REQUIRE_THAT(*at >= ' ' && *at <= '~' && strncmp(at, "??", 2) != 0, "a string has: %.20s", at);
    }
    return at + 1;
}

/* Outside string literals there is nothing but C, so the marks that damage_module() plants in names are absent. */
static void check_source(const spirv_output *output, const spirv_reflection *reflection) {
    const char *at = output->code;
    REQUIRE_THAT(strlen(at) == output->size, "the source has a NUL");
    while (*(at += strspn(at, IDENTIFIER " \n!#%&()*+,-./:;<=>?[]^{|}~"))) {
        REQUIRE_THAT(*at == '"', "text has become code: %.40s", at);
        at = skip_string(at);
    }
    for (uint32_t i = 0; i < reflection->kernel_count; i++) {
        const char *entry = output->kernels[i].entry;
        if (!entry) continue;
        REQUIRE_THAT(*entry && !entry[strspn(entry, IDENTIFIER)] && strstr(output->code, entry), "%s is no kernel",
                     entry);
        for (uint32_t other = 0; other < i; other++)
            REQUIRE_THAT(!output->kernels[other].entry || strcmp(output->kernels[other].entry, entry) != 0,
                         "two kernels are named %s", entry);
    }
}

/* What is written reads back as the same kernels, with the parameters that the output lists. */
static void check_binary(const spirv_output *output, const spirv_reflection *before) {
    spirv_module *module;
    spirv_error error;
    spirv_status status = spirv_read(output->code, output->size, &module, &error);
    REQUIRE_THAT(status != SPIRV_INVALID, "the output is unreadable: %s", error.message);
    if (status != SPIRV_OK) return;
    const spirv_reflection *after = spirv_reflect(module);
    REQUIRE_THAT(after->constant_count == 0, "a constant is left open");
    for (uint32_t i = 0, place = 0; i < before->kernel_count; i++) {
        const char *entry = output->kernels[i].entry;
        if (!entry) continue;
        REQUIRE_THAT(place < after->kernel_count && strcmp(after->kernels[place].name, entry) == 0, "%s is lost",
                     entry);
        REQUIRE_THAT(after->kernels[place++].arg_count == output->kernels[i].parameter_count, "%s has other parameters",
                     entry);
    }
    spirv_module_free(module);
}

static void check_emit(const spirv_module *module, spirv_format format, uint64_t *random) {
    const spirv_reflection *reflection = spirv_reflect(module);
    spirv_target target = choose_target(random);
    spirv_constant_value constants[MOST_CONSTANTS];
    spirv_options options = {format, &target, constants, choose_constants(reflection, constants, random),
                             .variables = true};
    uint32_t only_kernel = (uint32_t)(fuzz_random(random) % (reflection->kernel_count + 1));
    options.only_kernel = fuzz_random(random) % 4 == 0 ? &only_kernel : NULL;
    options.watcher = &(const spirv_watcher){.checks = true};
    options.dimensions = fuzz_random(random) % 2;
    options.buffer_offsets = fuzz_random(random) % 2;
    options.range_guard = fuzz_random(random) % 4 == 0;

    spirv_output *output;
    spirv_error error = {""};
    if (spirv_emit(module, &options, &output, &error) != SPIRV_OK) {
        REQUIRE_THAT(*error.message && !output, "a failed emit has no message");
        return;
    }
    for (uint32_t i = 0; i < reflection->kernel_count; i++)
        REQUIRE_THAT(!output->kernels[i].entry != !output->kernels[i].refusal, "a kernel is left out without a reason");
    if (format == SPIRV_FORMAT_BINARY)
        check_binary(output, reflection);
    else
        check_source(output, reflection);
    spirv_output_free(output);
}

static bool try_input(const char *bytes, size_t size) {
    spirv_module *module;
    spirv_error error = {""};
    if (spirv_read(bytes, size, &module, &error) != SPIRV_OK) {
        REQUIRE_THAT(*error.message && !module, "a failed read has no message");
        return false;
    }
    uint64_t random = fuzz_hash(bytes, size);
    check_emit(module, SPIRV_FORMAT_OPENCL_C, &random);
    check_emit(module, SPIRV_FORMAT_BINARY, &random);
    spirv_module_free(module);
    return true;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .change = damage_module, .quick_runs = 3500};
