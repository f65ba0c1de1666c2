/* The program that ambi_add_kernels() runs. Beside the module it writes OUTPUT.d, a makefile rule that names the
 * inputs.
 *
 *     ambi-compile [AMBI_VARIABLE=VALUE...] HEADERS PRODUCER OUTPUT FILE -- [OPTION...] */
#include "tools/compile/compile.h"
#include "tools/compile/host.h"

#include <stdlib.h>
#include <string.h>

enum { HEADERS = 1, PRODUCER, OUTPUT, SOURCE, DASHES };

static void append_path(blob *rule, const char *path) {
    for (; *path; path++) {
        if (*path == ' ' || *path == '#') blob_append(rule, "\\", 1);
        if (*path == '$') blob_append(rule, "$", 1);
        blob_append(rule, path, 1);
    }
}

static void write_rule(const char *output, const strings *inputs) {
    blob rule = {0};
    append_path(&rule, output);
    blob_append(&rule, ":", 1);
    for (size_t i = 0; i < inputs->count; i++) {
        blob_append(&rule, " ", 1);
        append_path(&rule, inputs->items[i]);
    }
    blob_append(&rule, "\n", 1);

    strings names = {0};
    host_replace(strings_add(&names, "%s.d", output), &rule);
    strings_free(&names);
    blob_free(&rule);
}

int main(int argc, char **argv) {
    for (; argc > 1 && starts_with(argv[1], "AMBI_"); argc--) putenv(*++argv);
    if (argc <= DASHES || strcmp(argv[DASHES], "--") != 0)
        compile_fail("this program is for ambi_add_kernels(); use 'ambi compile'");

    const char *const *words = (const char *const *)argv;
    compile_request request = {.headers = words[HEADERS],
                               .producer = words[PRODUCER],
                               .output = words[OUTPUT],
                               .file = words[SOURCE],
                               .options = words + DASHES + 1,
                               .option_count = (size_t)(argc - DASHES - 1)};
    compile_result result = compile_module(&request);
    write_rule(request.output, &result.inputs);
    host_replace(request.output, &result.module);
    compile_result_free(&result);
    return EXIT_SUCCESS;
}
