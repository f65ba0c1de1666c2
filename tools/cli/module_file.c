/* A module named on the command line, with its --spec and --math options. */
#include "tools/cli/module_file.h"

#include "spirv/spirv.h"
#include "tools/cli/numbers.h"
#include "tools/compile/encoding.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>

/* Far above any real module. It is here so that an endless stream is refused. */
enum { MODULE_FILE_LIMIT = 1 << 30 };

static const ambi_constant_info *find_constant(const module_file *file, const char *key) {
    char *known = NULL;
    for (uint32_t i = 0; i < file->info->constant_count; i++) {
        const ambi_constant_info *constant = NULL;
        must(ambi_module_get_constant(file->module, i, &constant));
        char id[16];
        snprintf(id, sizeof id, "%u", constant->id);
        if (strcmp(key, id) == 0 || strcmp(key, constant->name) == 0) {
            free(known);
            return constant;
        }
        append_text(&known, "%s%s", i ? ", " : "", id);
        if (*constant->name) append_text(&known, " (%s)", constant->name);
    }
    fail_usage("--spec: %s has no specialisation constant '%s'; it has %s", file->path, key, known ? known : "none");
}

static void add_constant(module_file *file, const char *spec) {
    const char *equals = strrchr(spec, '=');
    if (!equals || equals == spec) fail_usage("--spec takes ID=VALUE, not '%s'", spec);
    char *key = format_text("%.*s", (int)(equals - spec), spec);
    const ambi_constant_info *constant = find_constant(file, key);
    for (size_t i = 0; i < file->constant_count; i++)
        if (file->constants[i].id == constant->id) fail_usage("--spec: constant %u is set twice", constant->id);

    char *subject = format_text("--spec %s", key);
    uint64_t *value = &file->constant_values[file->constant_count];
    *value = parse_scalar(subject, equals + 1, constant->number, constant->size);
    file->constants[file->constant_count++] = (ambi_constant){constant->id, constant->size, value};
    free(subject);
    free(key);
}

static uint32_t parse_math(const char *options) {
    char *words = format_text("%s", options), *rest;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (!spirv_parse_math(word))
            fail_usage("--math takes options such as -cl-fast-relaxed-math and -cl-denorms-are-zero, not '%s'", word);
    free(words);
    return spirv_parse_math(options);
}

module_file module_file_open(const command_line *line) {
    module_file file = {.path = line->operands.items[0]};
    int error = read_file(file.path, MODULE_FILE_LIMIT, &file.bytes);
    if (error == EFBIG) fail("%s is over 1 GiB, which no SPIR-V module is", file.path);
    if (error) fail("cannot read %s: %s", file.path, strerror(error));
    if (is_utf_16(file.bytes.data, file.bytes.size))
        fail("%s is UTF-16 text, not SPIR-V. PowerShell's > makes that of whatever it is given; use -o instead.",
             file.path);
    file.module = module_file_load(&file, NULL);
    must(ambi_module_get_info(file.module, &file.info));

    file.constants = allocate(line->specs.count * sizeof *file.constants);
    file.constant_values = allocate(line->specs.count * sizeof *file.constant_values);
    for (size_t i = 0; i < line->specs.count; i++) add_constant(&file, line->specs.items[i]);
    if (line->math) file.math = parse_math(line->math);
    return file;
}

ambi_module *module_file_load(const module_file *file, ambi_context *context) {
    ambi_module_desc desc = {sizeof desc, file->constants, file->constant_count, file->math};
    ambi_module *module = NULL;
    if (ambi_module_load(context, file->bytes.data, file->bytes.size, &desc, &module) != AMBI_OK)
        fail("%s: %s", file->path, ambi_error_message());
    return module;
}

void module_file_close(module_file *file) {
    ambi_module_release(file->module);
    free(file->constant_values);
    free(file->constants);
    free(file->bytes.data);
}
