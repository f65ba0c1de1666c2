/* ambi compile */
#include "tools/compile/compile.h"

#include "tools/cli/commands.h"
#include "tools/cli/recognise.h"
#include "tools/compile/host.h"
#include "tools/link/files.h"
#include "tools/support/failure.h"
#include "tools/support/files.h"

#include <stdlib.h>
#include <string.h>

/* Where clang will write a makefile rule, or NULL if the options ask for none. */
static const char *find_rule_file(const command_line *line, strings *storage) {
    const char *const *options = line->passed_on.items, *path = strings_add(storage, "%s.d", line->output);
    bool is_wanted = false;
    for (size_t i = 0; i < line->passed_on.count; i++) {
        is_wanted |= strcmp(options[i], "-MD") == 0 || strcmp(options[i], "-MMD") == 0;
        if (!starts_with(options[i], "-MF")) continue;
        bool is_apart = strcmp(options[i], "-MF") == 0 && i + 1 < line->passed_on.count;
        path = is_apart ? options[i + 1] : options[i] + strlen("-MF");
    }
    return is_wanted ? path : NULL;
}

/* Each source's rule has replaced that of the source before it. */
static void gather_rule(const char *path, blob *rules) {
    if (!host_is_plain_file(path)) return;
    blob latest = host_read(path);
    blob_append(rules, latest.data, latest.size);
    host_replace(path, rules);
    blob_free(&latest);
}

static blob compile_and_link(const command_line *line) {
    size_t count = line->operands.count;
    blob *modules = allocate(count * sizeof *modules), rules = {0};
    strings storage = {0};
    const char *rule_file = count > 1 ? find_rule_file(line, &storage) : NULL;
    for (size_t i = 0; i < count; i++) {
        compile_result result = compile_module(&(compile_request){.file = line->operands.items[i],
                                                                  .options = line->passed_on.items,
                                                                  .option_count = line->passed_on.count,
                                                                  .producer = line->producer,
                                                                  .output = line->output});
        modules[i] = result.module;
        strings_free(&result.inputs);
        if (rule_file && !ends_with(line->operands.items[i], ".spv")) gather_rule(rule_file, &rules);
    }
    blob linked = link_files(line->operands.items, modules, count);
    for (size_t i = 0; i < count; i++) blob_free(&modules[i]);
    free(modules);
    blob_free(&rules);
    strings_free(&storage);
    return linked;
}

/* A slip such as `-o blur.cl filters.cl` must not cost a source. */
static void refuse_to_replace_text(const output_file *output) {
    enum { ENOUGH_TO_TELL = 4096 };
    byte_string start = {0};
    if (!output->target || has_extension(output->target, ".spv")) return;
    bool has_contents = read_file_start(output->target, ENOUGH_TO_TELL, &start) == 0 && start.size > 0;
    const char *format = has_contents ? recognise_format(output->target, &start) : NULL;
    free(start.data);
    if (format && strcmp(format, "text") == 0)
        fail("-o would overwrite %s, which looks like text. Remove it first if that is meant.", output->path);
}

int command_compile(const command_line *line) {
    if (!line->output) fail_usage("compile needs -o OUT.spv");
    byte_string contents = {0};
    output_file output = output_open(line->output, &contents);
    refuse_to_replace_text(&output);
    blob module = compile_and_link(line);
    contents = (byte_string){module.data, module.size};
    outputs_commit(&output, 1);
    blob_free(&module);
    return EXIT_SUCCESS;
}
