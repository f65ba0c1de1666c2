/* The program that ambi_add_kernels() runs. It makes a module of each file; several are files that will be linked.
 * Beside the first module it writes OUTPUT.d, a makefile rule that names all the inputs.
 *
 *     ambi-compile [AMBI_VARIABLE=VALUE...] HEADERS PRODUCER OUTPUT... FILE... -- [OPTION...] */
#include "tools/compile/compile.h"
#include "tools/compile/host.h"
#include "tools/compile/rule.h"

#include <stdlib.h>
#include <string.h>

enum { HEADERS = 1, PRODUCER, OUTPUTS };

int main(int argc, char **argv) {
    for (; argc > 1 && starts_with(argv[1], "AMBI_"); argc--) putenv(*++argv);
    int dashes = OUTPUTS;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0) dashes += 2;
    if (dashes == OUTPUTS || dashes >= argc) compile_fail("this program is for ambi_add_kernels(); use 'ambi compile'");

    const char *const *words = (const char *const *)argv;
    size_t count = (size_t)(dashes - OUTPUTS) / 2;
    compile_request request = {.headers = words[HEADERS],
                               .producer = words[PRODUCER],
                               .output = words[OUTPUTS],
                               .files = words + OUTPUTS + count,
                               .file_count = count,
                               .options = words + dashes + 1,
                               .option_count = (size_t)(argc - dashes - 1)};
    compile_result result = compile_modules(&request);
    rule_write(&(rule_options){0}, request.output, &result.inputs);
    for (size_t i = 0; i < count; i++) host_replace(words[OUTPUTS + i], &result.modules[i]);
    compile_result_free(&result);
    return EXIT_SUCCESS;
}
