/* ambi translate */
#include "spirv/drivers/compilers.h"
#include "spirv/spirv.h"
#include "tools/cli/module_file.h"
#include "tools/support/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_for_device(const module_file *file) {
    const ambi_device_info *device = NULL;
    must(ambi_device_select(NULL, &device));
    ambi_module *specialised = file->constant_count || file->math ? module_file_load(file, NULL) : NULL;
    char *text = NULL;
    if (ambi_module_translate(specialised ? specialised : file->module, device, &text) != AMBI_OK)
        fail("%s: %s", file->path, ambi_error_message());
    fputs(text, stdout);
    ambi_free(text);
    ambi_module_release(specialised);
}

static spirv_target find_target(const char *name) {
    spirv_target target;
    if (spirv_find_target(name, &target)) return target;
    char names[128] = "";
    int length = 0;
    for (size_t i = 0; spirv_target_name(i); i++)
        length += snprintf(names + length, sizeof names - (size_t)length, "%s%s", i ? ", " : "", spirv_target_name(i));
    fail_usage("there is no target '%s'; there are: %s", name, names);
}

/* `context` points to the text after the pass before, which this owns. */
static void print_ir(void *context, const char *pass, const char *text) {
    char **previous = context;
    if (*previous && strcmp(*previous, text) == 0) {
        printf("== %s: no change\n", pass);
        return;
    }
    printf("== %s\n%s\n", pass, text);
    free(*previous);
    *previous = allocated(strdup(text));
}

static void print_for_target(const module_file *file, const char *name, bool dumps_ir) {
    spirv_target target = find_target(name);
    spirv_constant_value *values = allocate(file->constant_count * sizeof *values);
    for (size_t i = 0; i < file->constant_count; i++)
        values[i] = (spirv_constant_value){file->constants[i].id, file->constants[i].size, file->constant_values[i]};
    spirv_options options = {SPIRV_FORMAT_OPENCL_C,
                             &target,
                             values,
                             .constant_count = (uint32_t)file->constant_count,
                             .math = file->math,
                             .variables = !(target.features & SPIRV_FEATURE_PROGRAM_VARIABLES)};
    char *latest_ir = NULL;
    spirv_watcher watcher = {print_ir, &latest_ir, .checks = true};
    if (dumps_ir) options.watcher = &watcher;
    spirv_module *module;
    spirv_output *output;
    spirv_error error;
    if (spirv_read(file->bytes.data, file->bytes.size, &module, &error) != SPIRV_OK ||
        spirv_emit(module, &options, &output, &error) != SPIRV_OK)
        fail("%s: %s", file->path, error.message);

    const spirv_reflection *reflection = spirv_reflect(module);
    uint32_t refused = 0;
    for (uint32_t i = 0; i < reflection->kernel_count; i++) {
        if (output->kernels[i].entry) continue;
        complain("kernel \"%s\" cannot run on %s: %s", reflection->kernels[i].name, name, output->kernels[i].refusal);
        refused++;
    }
    if (refused && refused == reflection->kernel_count) fail("%s: no kernel is left", file->path);
    if (!dumps_ir) fputs(output->code, stdout);
    free(latest_ir);
    spirv_output_free(output);
    spirv_module_free(module);
    free(values);
}

int command_translate(const command_line *line) {
    module_file file = module_file_open(line);
    if (line->target || line->dump_ir)
        print_for_target(&file, line->target ? line->target : "opencl-1.2", line->dump_ir);
    else
        print_for_device(&file);
    module_file_close(&file);
    return EXIT_SUCCESS;
}
