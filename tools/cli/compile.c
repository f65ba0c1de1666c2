/* ambi compile */
#include "tools/compile/compile.h"

#include "tools/cli/commands.h"
#include "tools/support/failure.h"
#include "tools/support/files.h"

#include <stdlib.h>

int command_compile(const command_line *line) {
    if (!line->output) fail_usage("compile needs -o OUT.spv");
    byte_string contents = {0};
    output_file output = output_open(line->output, &contents);

    compile_result result = compile_module(&(compile_request){.files = line->operands.items,
                                                              .file_count = line->operands.count,
                                                              .options = line->passed_on.items,
                                                              .option_count = line->passed_on.count,
                                                              .producer = line->producer,
                                                              .output = line->output});
    contents = (byte_string){result.module.data, result.module.size};
    outputs_commit(&output, 1);
    compile_result_free(&result);
    return EXIT_SUCCESS;
}
