#include "tools/compile/compile.h"

#include "tools/compile/cuda.h"
#include "tools/compile/edits/cuda_kernels.h"
#include "tools/compile/edits/empty_arrays.h"
#include "tools/compile/edits/hints.h"
#include "tools/compile/edits/literals.h"
#include "tools/compile/edits/marks.h"
#include "tools/compile/encoding.h"
#include "tools/compile/languages.h"
#include "tools/compile/math.h"
#include "tools/compile/options.h"
#include "tools/compile/producers.h"

#include <stdio.h>
#include <stdlib.h>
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

typedef struct {
    const compile_request *request;
    user_options options;
    toolchain tools; /* found when the first source needs them */
} compiler;

typedef struct {
    const char *path;
    blob text;
    bool is_recoded; /* so clang gets `text`, and not the file */
    const language *language;
    const dialect *dialect; /* NULL for a file that is a module already */
    run_result front;       /* what the front end has made of it in that dialect */
} source_file;

/* ---- The front end ---- */

static const char *find_headers(strings *storage) {
    const char *own_folder = host_own_folder(storage);
    const char *folder = strings_add(storage, "%s/" PROGRAM_TO_HEADERS, own_folder);
    const char *note = strings_add(storage, "%s/.ambi-headers", own_folder); /* in the build tree, it names theirs */
    if (host_is_plain_file(note)) {
        blob named = host_read(note);
        folder = strings_add(storage, "%s", named.data);
        blob_free(&named);
    }
    if (host_is_plain_file(strings_add(storage, "%s/ambi/device/opencl_c.h", folder))) return folder;
    compile_fail("the headers for kernels, ambi/device/, are not in %s; install Ambi again", folder);
}

static void add_source(strings *command, const source_file *source) {
    const char *path = source->path, *name = path + strlen(path);
    while (name > path && !host_is_separator(name[-1])) name--;
    if (source->is_recoded) {
        strings_add(command, "-iquote%.*s.", (int)(name - path), path);
        strings_add(command, "-");
    } else if (host_is_plain_file(path)) {
        /* clang would take a name that starts with - or @ for something else. */
        strings_add(command, "%s%s", strchr("-@", path[0]) ? "./" : "", path);
    } else {
        strings_add(command, "-");
    }
}

static run_result run_front_end(const compiler *self, const source_file *source, const dialect *tried) {
    const compile_request *request = self->request;
    const language *written_in = source->language;
    strings command = toolchain_front_end(&self->tools, written_in->is_cuda), storage = {0};
    const char *headers = request->headers ? request->headers : find_headers(&storage);
    strings_add_words(&command, common_options);
    strings_add_words(&command, written_in->options);
    strings_add_words(&command, tried->options);
    strings_add(&command, "-isystem%s", headers);
    if (written_in->is_cuda) strings_add(&command, "-isystem%s/ambi/device/cuda", headers);
    strings_add(&command, "-include");
    strings_add(&command, "%s/ambi/device/%s", headers, written_in->header);
    if (host_messages_go_to_terminal()) strings_add(&command, "-fcolor-diagnostics");
    add_source(&command, source);
    strings_add_words(&command, "-o -");
    const strings *options = &self->options.for_clang;
    for (size_t i = 0; i < options->count; i++) strings_add(&command, "%s", options->items[i]);

    run_result result = host_run(&command, &source->text);
    strings_free(&command);
    strings_free(&storage);
    return result;
}

/* If no dialect fits, the result is that with the fewest complaints: the others add some that are only about dialect.
 */
static void try_dialects(const compiler *self, source_file *source) {
    source->dialect = source->language->dialects;
    source->front = run_front_end(self, source, source->dialect);
    while (!source->front.succeeded && (++source->dialect)->options) {
        run_result next = run_front_end(self, source, source->dialect);
        bool is_better = next.succeeded || next.messages.size < source->front.messages.size;
        run_result_free(is_better ? &source->front : &next);
        if (is_better) source->front = next;
    }
}

/* A source that compiles in no such dialect stays as it is. */
static void try_generic_pointers(const compiler *self, source_file *source) {
    for (const dialect *tried = source->dialect; tried->options && !source->dialect->has_generic_pointers; tried++) {
        if (!tried->has_generic_pointers) continue;
        run_result next = run_front_end(self, source, tried);
        bool fits = next.succeeded;
        run_result_free(fits ? &source->front : &next);
        if (!fits) continue;
        source->front = next;
        source->dialect = tried;
    }
}

/* Files that are linked must mean the same by `float *`. So if one needs generic pointers, the others get them too. */
static void agree_on_pointers(const compiler *self, source_file *sources, size_t count) {
    bool are_generic = false;
    for (size_t i = 0; i < count; i++) are_generic |= sources[i].dialect && sources[i].dialect->has_generic_pointers;
    for (size_t i = 0; are_generic && i < count; i++)
        if (sources[i].dialect) try_generic_pointers(self, &sources[i]);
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

#define CRASH_REPORT "PLEASE submit a bug report"

/* Where a producer gives up, its reason would drown in the stack trace that follows. */
static void show_messages(const run_result *step) {
    const char *trace = strstr(step->messages.data, CRASH_REPORT);
    fwrite(step->messages.data, 1, trace ? (size_t)(trace - step->messages.data) : step->messages.size, stderr);
}

/* Files that are compiled together have one producer, so a CUDA source chooses it for all. */
static const char *wanted_producer(const compile_request *request) {
    for (size_t i = 0; !request->producer && i < request->file_count; i++)
        if (language_of(request->files[i], NULL)->is_cuda) return "clang";
    return request->producer;
}

/* clang reads no UTF-16. A first line gives its messages the file's name. */
static void recode(source_file *source) {
    if (!recode_as_utf_8(&source->text.data, &source->text.size)) compile_fail("out of memory");
    blob named = {0};
    blob_print(&named, "#line 1 \"");
    for (const char *at = source->path; *at; at++) blob_print(&named, "\\%03o", (unsigned char)*at);
    blob_print(&named, "\"\n");
    blob_append(&named, source->text.data, source->text.size);
    blob_free(&source->text);
    source->text = named;
    source->is_recoded = true;
}

static source_file read_source(compiler *self, const char *path) {
    source_file source = {.path = path, .text = host_read(path)};
    if (is_spirv(&source.text)) return source;
    if (ends_with(path, ".spv")) compile_fail("%s is not SPIR-V; 'ambi inspect' can tell what it is", path);
    if (ends_with(path, ".spvasm")) compile_fail("%s is SPIR-V assembly; give it to spirv-as", path);
    if (is_utf_16(source.text.data, source.text.size)) recode(&source);
    if (!self->tools.producer) self->tools = toolchain_find(wanted_producer(self->request));
    source.language = language_of(path, self->options.standard);
    if (source.language->is_cuda) toolchain_check_for_cuda(&self->tools, path);
    try_dialects(self, &source);
    if (source.front.succeeded && strstr(source.front.output.data, "\ntarget triple = ")) return source;
    show_messages(&source.front);
    const char *reason = source.language->is_cuda ? cuda_explain(source.front.messages.data) : NULL;
    if (reason) compile_fail("cannot compile %s: %s", path, reason);
    compile_fail("cannot compile %s%s", path,
                 source.front.succeeded ? ": with these options clang writes no code" : "");
}

static blob translate(const compiler *self, const char *path, blob *code, unsigned math) {
    drop_hints(code);
    bool has_empty_array = !lengthen_empty_arrays(code);
    blob undisguised = {0};
    blob_append(&undisguised, code->data, code->size);
    run_result back = toolchain_finish(&self->tools, code, &self->options.for_clang);
    show_messages(&back);
    if (back.succeeded && is_spirv(&back.output)) {
        blob module = back.output;
        back.output = (blob){0};
        run_result_free(&back);
        mark_math(&module, &undisguised, math);
        blob_free(&undisguised);
        return module;
    }
    if (find_assembly(code).start) compile_fail("%s has inline assembly, which SPIR-V cannot hold", path);
    if (has_empty_array)
        compile_fail("%s has an array of no length inside a struct or an array whose size matters, which SPIR-V cannot "
                     "hold",
                     path);
    if (language_of(path, NULL)->is_cuda) {
        const char *reason = cuda_explain(back.messages.data);
        compile_fail("cannot compile %s: %s", path, reason ? reason : "clang's backend for SPIR-V cannot translate it");
    }
    if (!back.messages.size || starts_with(back.messages.data, CRASH_REPORT))
        compile_fail("the producer '%s' crashed on %s; another may translate it, or say why not", self->tools.name,
                     path);
    compile_fail("the producer '%s' cannot translate %s; another may", self->tools.name, path);
}

static run_result run_front_end_again(const compiler *self, const source_file *source, const char *more_options) {
    strings storage = {0};
    dialect changed = *source->dialect;
    changed.options = strings_add(&storage, "%s %s", changed.options, more_options);
    run_result front = run_front_end(self, source, &changed);
    strings_free(&storage);
    return front;
}

/* A source that does not compile in this way has doubles of its own, and gets no marks. */
static void try_float_literals(const compiler *self, const source_file *source, blob *module) {
    run_result front = run_front_end_again(self, source, "-cl-single-precision-constant");
    if (front.succeeded) mark_literal_doubles(module, &front.output);
    run_result_free(&front);
}

static void make_kernels(const compiler *self, source_file *source) {
    run_result described = {0};
    if (cuda_kernels_have_bare_pointers(&source->front.output))
        described = run_front_end_again(self, source, "-Xclang -debug-info-kind=standalone");
    make_cuda_kernels(&source->front.output, &described.output);
    run_result_free(&described);
}

static blob translate_cuda(const compiler *self, source_file *source) {
    const char *path = source->path;
    make_kernels(self, source);
    unsigned math = self->options.math;
    if (!(math & (MATH_LOOSE_DIVISION | MATH_LOOSE_ROOT))) math |= MATH_ROUNDED_DIVISION;
    run_result prepared = cuda_prepare(&self->tools, &source->front.output, math);
    show_messages(&prepared);
    if (!prepared.succeeded) compile_fail("clang cannot optimise %s", path);
    drop_hints(&prepared.output);
    span assembly = find_assembly(&prepared.output);
    if (assembly.start)
        compile_fail("%s has inline PTX, which SPIR-V cannot hold; write it in C++ or with intrinsics: \"%.*s\"", path,
                     SPAN(assembly));
    blob module = translate(self, path, &prepared.output, math);
    mark_functions(&module, NULL, "ambi.cuda"); /* IR_CUDA in spirv/ir/ir.h */
    run_result_free(&prepared);
    return module;
}

static blob translate_opencl(const compiler *self, source_file *source) {
    blob module = translate(self, source->path, &source->front.output, self->options.math);
    if (computes_with_doubles(&source->front.output)) try_float_literals(self, source, &module);
    return module;
}

/* Frees what the source holds. */
static blob make_module(const compiler *self, source_file *source, strings *inputs) {
    strings_add(inputs, "%s", source->path);
    if (!source->dialect) return source->text;
    show_messages(&source->front);
    add_headers(inputs, &source->front.side_output);
    blob module = source->language->is_cuda ? translate_cuda(self, source) : translate_opencl(self, source);
    run_result_free(&source->front);
    blob_free(&source->text);
    return module;
}

/* ---- The whole ---- */

compile_result compile_modules(const compile_request *request) {
    compiler self = {.request = request, .options = options_sort(request->options, request->option_count)};
    size_t count = request->file_count;
    source_file *sources = calloc(count, sizeof *sources);
    compile_result result = {.modules = calloc(count, sizeof *result.modules), .count = count};
    if (!sources || !result.modules) compile_fail("out of memory");
    for (size_t i = 0; i < count; i++) sources[i] = read_source(&self, request->files[i]);
    agree_on_pointers(&self, sources, count);
    for (size_t i = 0; i < count; i++) result.modules[i] = make_module(&self, &sources[i], &result.inputs);

    for (size_t i = 0; i < result.inputs.count; i++)
        if (host_is_same_file(result.inputs.items[i], request->output))
            compile_fail("the output %s would overwrite the input %s", request->output, result.inputs.items[i]);
    if (self.options.wants_rule) rule_write(&self.options.rule, request->output, &result.inputs);
    free(sources);
    toolchain_free(&self.tools);
    options_free(&self.options);
    return result;
}

void compile_result_free(compile_result *result) {
    for (size_t i = 0; i < result->count; i++) blob_free(&result->modules[i]);
    free(result->modules);
    strings_free(&result->inputs);
}
