/* Modules, through the reader and both writers, for devices and with options that the input itself chooses. */
#include "spirv/spirv.h"
#include "tests/fuzz/damage.h"

#include <stdlib.h>
#include <string.h>

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { MOST_CONSTANTS = 8 };

static void add_seeds(void) {
    fuzz_seed_files(COMPILED_SEEDS);
    fuzz_seed_files(OWN_SEEDS);
}

static spirv_target choose_target(spirv_format format, uint64_t *random) {
    enum { BASIC = SPIRV_FEATURE_FP64 | SPIRV_FEATURE_INT64_ATOMICS | SPIRV_FEATURE_IMAGES };
    enum { ALL = SPIRV_FEATURE_INLINE_PTX - 1 };
    uint32_t nvidia = format == SPIRV_FORMAT_OPENCL_C ? SPIRV_FEATURE_INLINE_PTX : 0;
    const uint32_t features[] = {BASIC | SPIRV_FEATURE_POCL, BASIC | nvidia, ALL, ALL & fuzz_random(random)};
    spirv_target target = {.features = PICK(features, random), .sub_group_sizes = 8 | 16 | 32, .max_group_size = 256};
    target.spirv_version = SPIRV_VERSION(1, fuzz_random(random) % 7);
    target.opencl_c_version = target.features & ~(BASIC | SPIRV_FEATURE_POCL | nvidia) ? 300 : 0;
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

static uint32_t count_parameters(const spirv_kernel *kernel, const spirv_options *options, bool has_state) {
    uint32_t count = kernel->arg_count + 3 * options->range_guard + has_state;
    for (uint32_t i = 0; options->buffer_offsets && i < kernel->arg_count; i++)
        count += kernel->args[i].kind == SPIRV_ARG_BUFFER;
    return count;
}

/* What is written reads back as the same kernels, with the hidden parameters that were asked for. */
static void check_binary(const spirv_output *output, const spirv_reflection *before, const spirv_options *options) {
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
        REQUIRE_THAT(after->kernels[place++].arg_count == count_parameters(&before->kernels[i], options, output->state),
                     "%s has other parameters", entry);
    }
    spirv_module_free(module);
}

static void check_emit(const spirv_module *module, spirv_format format, uint64_t *random) {
    const spirv_reflection *reflection = spirv_reflect(module);
    spirv_target target = choose_target(format, random);
    spirv_constant_value constants[MOST_CONSTANTS];
    spirv_options options = {format, &target, constants, choose_constants(reflection, constants, random),
                             .state_buffer = true};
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
        check_binary(output, reflection, &options);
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
