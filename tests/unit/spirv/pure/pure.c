/* Reads and emits modules for tests. */
#include "tests/unit/spirv/pure/pure.h"

#include <string.h>

const spirv_target plain_target = {
    .features = SPIRV_FEATURE_FP64 | SPIRV_FEATURE_INT64_ATOMICS | SPIRV_FEATURE_IMAGES,
    .address_bits = 64,
    .spirv_version = SPIRV_VERSION(1, 0),
    .max_group_size = 256,
};

const spirv_target rich_target = {
    .features = SPIRV_FEATURE_ALL,
    .address_bits = 64,
    .spirv_version = SPIRV_VERSION(1, 4),
    .sub_group_sizes = 8 | 16 | 32,
    .max_group_size = 256,
    .opencl_c_version = 300,
};

const spirv_module *read_module(test_binary binary) {
    spirv_module *module;
    spirv_error error;
    cr_assert_eq(spirv_read(binary.bytes, binary.size, &module, &error), SPIRV_OK, "%s", error.message);
    return keep(module);
}

const spirv_output *emit(test_binary binary, spirv_options options) {
    spirv_output *output;
    spirv_error error;
    if (!options.target) options.target = &plain_target;
    if (!options.watcher) options.watcher = &checking_watcher;
    cr_assert_eq(spirv_emit(read_module(binary), &options, &output, &error), SPIRV_OK, "%s", error.message);
    return keep(output);
}

const char *print(test_binary binary) {
    const spirv_output *output = emit(binary, (spirv_options){.format = SPIRV_FORMAT_OPENCL_C});
    cr_assert_null(output->kernels[0].refusal, "%s", output->kernels[0].refusal);
    return output->code;
}

spirv_status translate(test_binary binary, spirv_format format, spirv_error *error) {
    spirv_module *module;
    spirv_output *output = NULL;
    spirv_status status = spirv_read(binary.bytes, binary.size, &module, error);
    if (status == SPIRV_OK)
        status = spirv_emit(module, &(spirv_options){format, &plain_target, .variables = true}, &output, error);
    spirv_output_free(output);
    spirv_module_free(module);
    return status;
}

void expect_text(const char *text, const char *words) {
    cr_expect(text && strstr(text, words), "'%s' is not in: %.3000s", words, text ? text : "(nothing)");
}

void expect_error(test_binary binary, spirv_status status, const char *words) {
    spirv_module *module;
    spirv_error error = {""};
    cr_expect_eq(spirv_read(binary.bytes, binary.size, &module, &error), status, "for '%s': %s", words, error.message);
    cr_expect_null(module);
    expect_text(error.message, words);
}

void expect_refusal(const spirv_output *output, uint32_t kernel, const char *words) {
    cr_expect_null(output->kernels[kernel].entry);
    expect_text(output->kernels[kernel].refusal, words);
}
