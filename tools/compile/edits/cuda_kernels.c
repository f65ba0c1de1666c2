#include "tools/compile/edits/cuda_kernels.h"

#include "tools/compile/edits/lines.h"

#include <stdlib.h>
#include <string.h>

#define PLAIN " spir_func "
#define GENERIC "ptr addrspace(4) "
#define GLOBAL "ptr addrspace(1) "

/* ---- A function's first line ---- */

static bool is_kernel(const char *definition) {
    span line = span_until(definition, "\n");
    return span_find(line, " section \"ambi.kernel\"") && span_find(line, PLAIN);
}

static span symbol_of(const char *definition) {
    return span_until(strchr(definition, '@'), "(");
}

/* Gets the bracket or comma before it. It is empty at the end of the list. */
static span parameter_after(const char *separator) {
    const char *start = separator + strspn(separator, "(, ");
    return (span){start, (int)(skip_item(start) - start)};
}

#define FOR_EACH_PARAMETER(each, definition)                                                                           \
    for (span each = parameter_after(span_end(symbol_of(definition))); (each).length;                                  \
         (each) = parameter_after(span_end(each)))

static span name_of(span parameter) {
    const char *start = span_end(parameter);
    while (start[-1] != ' ') start--;
    return (span){start, (int)(span_end(parameter) - start)};
}

static bool is_bare_pointer(span parameter) {
    return starts_with(parameter.start, "ptr ") && !starts_with(parameter.start, "ptr addrspace(") &&
           !span_find(parameter, " byval(");
}

static bool has_bare_pointers(const char *definition) {
    FOR_EACH_PARAMETER(parameter, definition) {
        if (is_bare_pointer(parameter)) return true;
    }
    return false;
}

bool cuda_kernels_have_bare_pointers(const blob *code) {
    for (const char *at = code->data; (at = next_function(at));)
        if (is_kernel(at) && has_bare_pointers(at)) return true;
    return false;
}

/* ---- What debug information says of parameters ---- */

typedef struct {
    metadata index;
    const char *rest; /* of the described code, whose functions are in the same order */
} description;

/* A list such as "!{null, !7, !9}", of the result's type and then the parameters'. */
static const char *find_types(description *self, const char *definition) {
    span symbol = symbol_of(definition);
    do self->rest = self->rest ? next_function(self->rest) : NULL;
    while (self->rest && strncmp(strchr(self->rest, '@'), symbol.start, (size_t)symbol.length + 1) != 0);
    if (!self->rest) compile_fail("clang does not tell the types of the parameters of %.*s", SPAN(symbol));
    const char *function = metadata_field(&self->index, self->rest, " !dbg !");
    return metadata_field(&self->index, metadata_field(&self->index, function, " type: !"), "types: !");
}

/* In bytes, or 0 if the parameter is of no class. Typedefs and qualifiers have no size of their own. */
static size_t size_of_class(const description *self, const char *types, size_t index) {
    static const char size[] = " size: ";
    for (size_t i = 0; i <= index && *types; i++) types += 1 + strcspn(types + 1, ",");
    const char *type = metadata_field(&self->index, types, ", !");
    while (*type && !find_in_code(type, size)) type = metadata_field(&self->index, type, "baseType: !");
    return strstr(type, "!DICompositeType(") ? strtoul(find_in_code(type, size) + strlen(size), NULL, 10) / 8 : 0;
}

/* ---- The changes ---- */

typedef struct {
    description described;
    strings pointers, functions; /* the names of the present kernel's parameters whose types have changed */
} changing;

/* Its true alignment is not known, so it gets the most that its size allows. */
static void declare_class(blob *out, size_t size, span name) {
    static const char *const units[] = {"i8", "i16", "i32", "i64", "<2 x i64>"};
    size_t shift = LENGTH(units) - 1;
    while (size % (1U << shift)) shift--;
    blob_print(out, "ptr byval({ [%zu x %s] }) align %u %.*s", size >> shift, units[shift], 1U << shift, SPAN(name));
}

/* Pointers become global, and a pointer to a function becomes the number that Ambi has for it. */
static void declare_kernel(changing *self, blob *out, const char *line) {
    const char *convention = strstr(line, PLAIN), *copied = convention + strlen(PLAIN);
    const char *types = has_bare_pointers(line) ? find_types(&self->described, line) : "";
    blob_print(out, "%.*s spir_kernel ", (int)(convention - line), line);
    size_t index = 0;
    FOR_EACH_PARAMETER(parameter, line) {
        blob_append(out, copied, (size_t)(parameter.start - copied));
        copied = is_bare_pointer(parameter) ? span_end(parameter) : parameter.start;
        size_t size = is_bare_pointer(parameter) ? size_of_class(&self->described, types, index) : 0;
        if (size) {
            declare_class(out, size, name_of(parameter));
        } else if (is_bare_pointer(parameter)) {
            blob_print(out, "i64 %s", strings_add(&self->functions, "%.*s", SPAN(name_of(parameter))));
        } else if (starts_with(parameter.start, GENERIC)) {
            strings_add(&self->pointers, "%.*s", SPAN(name_of(parameter)));
            blob_print(out, GLOBAL);
            copied += strlen(GENERIC);
        }
        index++;
    }
    blob_print(out, "%s\n", copied);
}

/* All that unoptimised code does with a pointer parameter is to store it. This casts it back to `type` first. */
static bool cast_stored(blob *out, const char *line, const strings *names, const char *cast, const char *type) {
    static const char store[] = "  store ";
    if (!starts_with(line, store) || !starts_with(line + strlen(store), type)) return false;
    const char *value = line + strlen(store) + strlen(type);
    for (size_t i = 0; i < names->count; i++) {
        size_t length = strlen(names->items[i]), id = out->size;
        if (!starts_with(value, names->items[i]) || value[length] != ',') continue;
        blob_print(out, "  %%parameter.%zu = %s%s to %s\n", id, cast, names->items[i], type);
        blob_print(out, "%s%s%%parameter.%zu%s\n", store, type, id, value + length);
        return true;
    }
    return false;
}

static bool change_line(blob *out, const char *line, void *context) {
    changing *self = context;
    if (starts_with(line, "define ") && is_kernel(line)) {
        declare_kernel(self, out, line);
        return true;
    }
    if (strcmp(line, "}") == 0) {
        strings_free(&self->pointers);
        strings_free(&self->functions);
    }
    return cast_stored(out, line, &self->pointers, "addrspacecast " GLOBAL, GENERIC) ||
           cast_stored(out, line, &self->functions, "inttoptr i64 ", "ptr ");
}

void make_cuda_kernels(blob *code, const blob *described) {
    changing self = {0};
    if (described->data) self.described = (description){index_metadata(described), described->data};
    rewrite_lines(code, change_line, &self);
    metadata_free(&self.described.index);
}
