/* Declares the types and constants that a test's assembly names, and hands it to SPIRV-Tools' assembler. */
#include "tests/unit/spirv/assemble.h"
#include "spirv/ir/spirv_tools.h"

#include <ctype.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static struct kept {
    struct kept *next;
    void *allocation;
} * all_kept;

void *keep(void *allocation) {
    struct kept *entry = malloc(sizeof *entry);
    if (!entry || !allocation) abort();
    *entry = (struct kept){all_kept, allocation};
    all_kept = entry;
    return allocation;
}

char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return keep(length < 0 ? NULL : text);
}

void text_open(test_text *text) {
    text->file = tmpfile();
    if (!text->file) abort();
}

char *text_close(test_text *text) {
    size_t size = (size_t)ftell(text->file);
    char *all = keep(calloc(size + 1, 1));
    rewind(text->file);
    if (fread(all, 1, size, text->file) != size || fclose(text->file) != 0) abort();
    return all;
}

void write_step(FILE *out, const char *text, unsigned step) {
    for (; *text; text++) {
        if (*text == '#' || *text == '$')
            fprintf(out, "%u", step + (*text == '$'));
        else
            fputc(*text, out);
    }
}

const char *repeat(const char *text, unsigned steps) {
    test_text all;
    text_open(&all);
    for (unsigned i = 0; i < steps; i++) write_step(all.file, text, i);
    return text_close(&all);
}

typedef struct {
    FILE *out;
    void *seen; /* a tree of names */
} declarer;

static int compare_names(const void *left, const void *right) {
    return strcmp(left, right);
}

static void declare(declarer *state, const char *name);

static bool declare_pointer(declarer *state, const char *name) {
    static const char *const spaces[][2] = {{"global_", "CrossWorkgroup"},
                                            {"local_", "Workgroup"},
                                            {"private_", "Function"},
                                            {"constant_", "UniformConstant"},
                                            {"generic_", "Generic"}};
    for (size_t i = 0; i < LENGTH(spaces); i++) {
        size_t length = strlen(spaces[i][0]);
        if (strncmp(name, spaces[i][0], length) != 0) continue;
        declare(state, name + length);
        fprintf(state->out, "%%%s = OpTypePointer %s %%%s\n", name, spaces[i][1], name + length);
        return true;
    }
    return false;
}

static void declare_constant(declarer *state, const char *name, const char *type, const char *number) {
    declare(state, type);
    unsigned long long value = strtoull(number + (*number == 'm'), NULL, 0), bits = strtoull(type + 1, NULL, 10);
    if (*type == 'f')
        fprintf(state->out, "%%%s = OpConstant %%%s %s%llu\n", name, type, *number == 'm' ? "-" : "", value);
    else
        fprintf(state->out, "%%%s = OpConstant %%%s %llu\n", name, type,
                (*number == 'm' ? -value : value) & (~0ull >> (64 - bits)));
}

static void declare(declarer *state, const char *name) {
    if (tfind(name, &state->seen, compare_names)) return;
    tsearch(strdup(name), &state->seen, compare_names);
    if (declare_pointer(state, name)) return;

    bool is_bool = strncmp(name, "bool", 4) == 0;
    if (!is_bool && !(strchr("if", name[0]) && isdigit((unsigned char)name[1]))) return;
    const char *rest = is_bool ? name + 4 : name + 1 + strspn(name + 1, "0123456789");
    const char *scalar = format("%.*s", (int)(rest - name), name);
    if (*rest == '_') {
        declare_constant(state, name, scalar, rest + 1);
    } else if (*rest == 'x') {
        declare(state, scalar);
        fprintf(state->out, "%%%s = OpTypeVector %%%s %s\n", name, scalar, rest + 1);
    } else if (!is_bool) {
        fprintf(state->out, *name == 'i' ? "%%%s = OpTypeInt %s 0\n" : "%%%s = OpTypeFloat %s\n", name, name + 1);
    }
}

static const char *implicit_declarations(const char *text) {
    test_text declarations;
    text_open(&declarations);
    declarer state = {declarations.file, NULL};
    for (const char *at = strchr(text, '%'); at; at = strchr(at + 1, '%')) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at + 1, " \n"), at + 1);
        declare(&state, name);
    }
    while (state.seen) {
        char *name = *(char **)state.seen;
        tdelete(name, &state.seen, compare_names);
        free(name);
    }
    return text_close(&declarations);
}

const spirv_watcher checking_watcher = {.checks = true};

static const char *or_empty(const char *text) {
    return text ? text : "";
}

test_binary assemble(test_source source) {
    const char *rest = format("%s\n%s\n", or_empty(source.declarations), or_empty(source.functions));
    const char *text =
        format("OpCapability Addresses OpCapability Kernel\n"
               "%%std = OpExtInstImport \"OpenCL.std\"\n"
               "OpMemoryModel Physical64 OpenCL\n%s\n"
               "%%void = OpTypeVoid %%bool = OpTypeBool\n"
               "%%true = OpConstantTrue %%bool %%false = OpConstantFalse %%bool\n%s%s",
               or_empty(source.header), implicit_declarations(format("%s\n%s", or_empty(source.header), rest)), rest);
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, &diagnostic) != SPV_SUCCESS) {
        fprintf(stderr, "the test's assembly is wrong: %s, at: %.80s\n", diagnostic->error,
                text + diagnostic->position.index);
        abort();
    }
    size_t size = binary->wordCount * sizeof *binary->code;
    test_binary result = {memcpy(keep(malloc(size)), binary->code, size), size};
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return result;
}

test_binary assemble_kernel(test_source around, const char *body) {
    return assemble((test_source){
        format("OpEntryPoint Kernel %%test \"test\"\n%s", or_empty(around.header)),
        format("%%test_type = OpTypeFunction %%void %%global_i64 %%global_i64\n%s", or_empty(around.declarations)),
        format("%%test = OpFunction %%void None %%test_type\n"
               "%%out = OpFunctionParameter %%global_i64 %%in = OpFunctionParameter %%global_i64\n"
               "%%entry = OpLabel\n%s\nOpReturn OpFunctionEnd\n%s",
               body, or_empty(around.functions)),
    });
}
