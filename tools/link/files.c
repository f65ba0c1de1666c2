#include "tools/link/files.h"

#include "spirv/spirv.h"

#include <stdio.h>
#include <stdlib.h>

static spirv_module *read_and_link(const char *const *names, const blob *modules, size_t count) {
    spirv_link_input *inputs = calloc(count, sizeof *inputs);
    if (!inputs) compile_fail("out of memory");
    spirv_error error;
    for (size_t i = 0; i < count; i++) {
        spirv_module *module;
        if (spirv_read(modules[i].data, modules[i].size, &module, &error) != SPIRV_OK)
            compile_fail("%s: %s", names[i], error.message);
        inputs[i] = (spirv_link_input){.module = module, .name = names[i]};
    }
    spirv_module *linked;
    spirv_status status = spirv_link(inputs, count, &linked, &error);
    for (size_t i = 0; i < count; i++) spirv_module_free((spirv_module *)inputs[i].module);
    free(inputs);
    if (status != SPIRV_OK) compile_fail("%s", error.message);
    return linked;
}

/* A name in a module is any bytes, and must not reach a terminal as commands. */
static void warn(const char *text) {
    fputs("ambi: warning: ", stderr);
    for (; *text; text++) fputc((unsigned char)*text < ' ' ? '?' : *text, stderr);
    fputc('\n', stderr);
}

static void warn_of_import(const spirv_reflection *reflection) {
    strings texts = {0};
    if (reflection->unresolved)
        warn(strings_add(&texts, "'%s' is used, but no file defines it; what needs it cannot run until it is linked",
                         reflection->unresolved));
    strings_free(&texts);
}

static void warn_of_gaps(const spirv_reflection *reflection, const spirv_output *output) {
    warn_of_import(reflection);
    strings texts = {0};
    for (uint32_t i = 0; i < reflection->kernel_count; i++) {
        if (output->kernels[i].refusal)
            warn(strings_add(&texts, "kernel '%s' %s; the module has this message in place of its code",
                             reflection->kernels[i].name, output->kernels[i].refusal));
    }
    strings_free(&texts);
}

/* A module that Ambi cannot read may still be of use to something else. */
static void check_lone_module(const blob *bytes) {
    spirv_module *module;
    spirv_error error;
    if (spirv_read(bytes->data, bytes->size, &module, &error) != SPIRV_OK) {
        warn(error.message);
        return;
    }
    warn_of_import(spirv_reflect(module));
    spirv_module_free(module);
}

blob link_files(const char *const *names, const blob *modules, size_t count) {
    blob result = {0};
    if (count == 1) {
        check_lone_module(modules);
        blob_append(&result, modules->data, modules->size);
        return result;
    }
    spirv_module *linked = read_and_link(names, modules, count);
    spirv_output *output;
    spirv_error error;
    if (spirv_save(linked, &output, &error) != SPIRV_OK)
        compile_fail("cannot write the linked module: %s", error.message);
    warn_of_gaps(spirv_reflect(linked), output);
    blob_append(&result, output->code, output->size);
    spirv_output_free(output);
    spirv_module_free(linked);
    return result;
}
