/* The module is emitted for a device that has everything, in both of the forms that drivers take. */
#include "tools/cli/refusals.h"

#include "spirv/spirv.h"
#include "tools/support/text.h"

#include <stdlib.h>

static const spirv_target ideal_device = {
    .features = SPIRV_FEATURE_ALL & ~SPIRV_FEATURE_PROGRAM_VARIABLES,
    .spirv_version = SPIRV_VERSION(1, 6),
    .sub_group_sizes = UINT32_MAX,
    .max_group_size = 1024,
    .opencl_c_version = 300,
};

/* The caller frees `output`, which is NULL if the whole module is refused. */
static spirv_output *emit(const spirv_module *module, spirv_format format, spirv_error *error) {
    spirv_options options = {.format = format, .target = &ideal_device, .variables = true};
    spirv_output *output = NULL;
    if (spirv_emit(module, &options, &output, error) == SPIRV_NO_MEMORY) fail("%s", error->message);
    return output;
}

char **find_refusals(const module_file *file) {
    spirv_module *module;
    spirv_error error;
    if (spirv_read(file->bytes.data, file->bytes.size, &module, &error) != SPIRV_OK)
        fail("%s: %s", file->path, error.message);
    spirv_output *native = emit(module, SPIRV_FORMAT_BINARY, &error);
    spirv_output *translated = emit(module, SPIRV_FORMAT_OPENCL_C, &error);

    char **refusals = allocate(file->info->kernel_count * sizeof *refusals);
    for (uint32_t i = 0; i < file->info->kernel_count; i++) {
        if ((native && native->kernels[i].entry) || (translated && translated->kernels[i].entry)) continue;
        const spirv_output *judge = native ? native : translated;
        refusals[i] = judge ? format_text("%s", judge->kernels[i].refusal)
                            : format_text("is in a module that is refused: %s", error.message);
    }
    spirv_output_free(native);
    spirv_output_free(translated);
    spirv_module_free(module);
    return refusals;
}
