/* ambi compile */
#include "tools/compile/compile.h"

#include "tools/cli/commands.h"
#include "tools/cli/recognise.h"
#include "tools/link/files.h"
#include "tools/support/failure.h"
#include "tools/support/files.h"

#include <stdlib.h>
#include <string.h>

static blob compile_and_link(const command_line *line) {
    compile_result result = compile_modules(&(compile_request){.files = line->operands.items,
                                                               .file_count = line->operands.count,
                                                               .options = line->passed_on.items,
                                                               .option_count = line->passed_on.count,
                                                               .producer = line->producer,
                                                               .output = line->output});
    blob linked = link_files(line->operands.items, result.modules, result.count);
    compile_result_free(&result);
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
