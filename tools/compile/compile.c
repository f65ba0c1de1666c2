#include "tools/compile/compile.h"

#include "tools/compile/languages.h"
#include "tools/compile/producers.h"

#include <stdio.h>
#include <string.h>

/* The way from the folder of an installed program to that of the headers. The build may give another. */
#ifndef PROGRAM_TO_HEADERS
#define PROGRAM_TO_HEADERS "../include"
#endif

/* LLVM's optimiser writes code that the producers refuse or get wrong, and the driver optimises anyway. So it is left
 * out whatever the level, which then only chooses how clang's front end writes the code. */
static const char common_options[] =
    "-O2 -Xclang -disable-llvm-passes -fno-discard-value-names -fno-crash-diagnostics "
    "-Qunused-arguments -Xclang -sys-header-deps -Xclang -header-include-file -Xclang " HOST_SIDE_OUTPUT;

/* Options for a driver's own compiler, which clang does not know. None changes what a kernel must compute. */
static const char *const ignored_options[] = {"-cl-nv-", "-cl-intel-", "-cl-no-subgroup-ifp"};

typedef struct {
    const char *path;
    blob text;
} source_file;

/* ---- The front end ---- */

static const char *find_headers(strings *storage) {
    static const char *const places[] = {PROGRAM_TO_HEADERS, ".ambi-include" /* in the build tree */};
    const char *own_folder = host_own_folder(storage);
    for (size_t i = 0; i < LENGTH(places); i++) {
        const char *folder = strings_add(storage, "%s/%s", own_folder, places[i]);
        if (host_is_plain_file(strings_add(storage, "%s/ambi/device/opencl_c.h", folder))) return folder;
    }
    compile_fail("the headers for kernels, ambi/device/, are not in %s/%s; install Ambi again", own_folder, places[0]);
}

static void add_users_options(const compile_request *request, strings *command) {
    for (size_t i = 0; i < request->option_count; i++) {
        bool is_ignored = false;
        for (size_t j = 0; j < LENGTH(ignored_options); j++)
            is_ignored |= starts_with(request->options[i], ignored_options[j]);
        if (!is_ignored) strings_add(command, "%s", request->options[i]);
    }
}

static run_result run_front_end(const compile_request *request, const toolchain *tools, const source_file *source,
                                const char *dialect) {
    const language *written_in = language_of(source->path);
    strings command = toolchain_front_end(tools), storage = {0};
    const char *headers = request->headers ? request->headers : find_headers(&storage);
    strings_add_words(&command, common_options);
    strings_add_words(&command, written_in->options);
    strings_add_words(&command, dialect);
    strings_add(&command, "-isystem%s", headers);
    strings_add(&command, "-include");
    strings_add(&command, "%s/ambi/device/%s", headers, written_in->header);
    if (host_messages_go_to_terminal()) strings_add(&command, "-fcolor-diagnostics");

    /* clang would take a name that starts with - or @ for something else. */
    if (host_is_plain_file(source->path))
        strings_add(&command, "%s%s", strchr("-@", source->path[0]) ? "./" : "", source->path);
    else
        strings_add(&command, "-");
    strings_add_words(&command, "-o -");
    /* These count only if the user asks for a makefile rule with -MD. */
    strings_add(&command, "-MF%s.d", request->output);
    strings_add(&command, "-MQ%s", request->output);
    add_users_options(request, &command);

    run_result result = host_run(&command, &source->text);
    strings_free(&command);
    strings_free(&storage);
    return result;
}

/* If no dialect fits, the result is that with the fewest complaints: the others add some that are only about dialect.
 */
static run_result try_dialects(const compile_request *request, const toolchain *tools, const source_file *source) {
    const char *const *dialect = language_of(source->path)->dialects;
    run_result best = run_front_end(request, tools, source, *dialect);
    while (!best.succeeded && *++dialect) {
        run_result next = run_front_end(request, tools, source, *dialect);
        bool is_better = next.succeeded || next.messages.size < best.messages.size;
        run_result_free(is_better ? &best : &next);
        if (is_better) best = next;
    }
    return best;
}

/* clang lists one header a line, with a backslash before each quote and backslash. */
static void add_headers(strings *inputs, const blob *list) {
    blob path = {0};
    for (const char *at = list->data; *at; at++) {
        if (*at != '\n') {
            at += at[0] == '\\' && at[1];
            blob_append(&path, at, 1);
        } else if (path.data) {
            if (host_is_plain_file(path.data)) strings_add(inputs, "%s", path.data);
            blob_free(&path);
        }
    }
    blob_free(&path);
}

/* ---- One file ---- */

static bool is_spirv(const blob *bytes) {
    return bytes->size >= 4 &&
           (memcmp(bytes->data, "\x03\x02\x23\x07", 4) == 0 || memcmp(bytes->data, "\x07\x23\x02\x03", 4) == 0);
}

/* Where a producer gives up, its reason would drown in the stack trace that follows. */
static void show_messages(const run_result *step) {
    const char *trace = strstr(step->messages.data, "PLEASE submit a bug report");
    fwrite(step->messages.data, 1, trace ? (size_t)(trace - step->messages.data) : step->messages.size, stderr);
}

static blob compile_source(const compile_request *request, const source_file *source, strings *inputs) {
    toolchain tools = toolchain_find(request->producer);
    run_result front = try_dialects(request, &tools, source);
    show_messages(&front);
    if (!front.succeeded) compile_fail("cannot compile %s", source->path);
    add_headers(inputs, &front.side_output);

    strings options = {0};
    add_users_options(request, &options);
    run_result back = toolchain_finish(&tools, &front.output, &options);
    strings_free(&options);
    show_messages(&back);
    if (!back.succeeded || !is_spirv(&back.output))
        compile_fail("the producer '%s' cannot translate %s; another may", tools.name, source->path);

    blob module = back.output;
    back.output = (blob){0};
    run_result_free(&back);
    run_result_free(&front);
    toolchain_free(&tools);
    return module;
}

static blob make_module(const compile_request *request, const char *path, strings *inputs) {
    source_file source = {path, host_read(path)};
    strings_add(inputs, "%s", path);
    if (is_spirv(&source.text)) return source.text;
    if (ends_with(path, ".spv")) compile_fail("%s is not SPIR-V; 'ambi inspect' can tell what it is", path);
    if (ends_with(path, ".spvasm")) compile_fail("%s is SPIR-V assembly; give it to spirv-as", path);
    blob module = compile_source(request, &source, inputs);
    blob_free(&source.text);
    return module;
}

/* ---- The whole ---- */

compile_result compile_module(const compile_request *request) {
    compile_result result = {0};
    result.module = make_module(request, request->file, &result.inputs);
    for (size_t i = 0; i < result.inputs.count; i++)
        if (host_is_same_file(result.inputs.items[i], request->output))
            compile_fail("the output %s would overwrite the input %s", request->output, result.inputs.items[i]);
    return result;
}

void compile_result_free(compile_result *result) {
    blob_free(&result->module);
    strings_free(&result->inputs);
}
