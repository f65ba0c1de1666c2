#include "tools/compile/edits/source_lines.h"

#include "tools/compile/edits/instructions.h"
#include "tools/compile/edits/lines.h"
#include "tools/compile/host.h"

#include <stdlib.h>
#include <string.h>

#define MARKER "ambi.line." /* then the file's index, a dot and the line */

/* ---- In LLVM's code ---- */

typedef struct {
    metadata index;
    strings files, markers;
} locating;

static blob file_of(const locating *self, const char *location) {
    const char *scope = metadata_field(&self->index, location, "scope: !");
    const char *name = strchr(metadata_field(&self->index, scope, "file: !"), '"');
    blob path = read_quoted(name ? name : "\"\"");
    for (char *at = path.data; *at; at++)
        if (host_is_separator(*at)) *at = '/';
    return path;
}

static size_t index_of(strings *files, const char *name) {
    size_t index = 0;
    while (index < files->count && strcmp(files->items[index], name) != 0) index++;
    if (index == files->count) strings_add(files, "%s", name);
    return index;
}

static bool may_touch_memory(const char *line) {
    static const char *const words[] = {" load ", " store ", " call ", " atomicrmw ", " cmpxchg "};
    for (size_t i = 0; starts_with(line, "  ") && i < LENGTH(words); i++)
        if (find_in_code(line, words[i])) return true;
    return false;
}

/* What has been inlined from Ambi's headers gets the line of the user's call. */
static bool add_marker(blob *out, const char *line, void *context) {
    locating *self = context;
    const char *location = may_touch_memory(line) ? metadata_field(&self->index, line, ", !dbg !") : "";
    for (; *location; location = metadata_field(&self->index, location, "inlinedAt: !")) {
        const char *field = strstr(location, "(line: ");
        unsigned long number = field ? strtoul(field + strlen("(line: "), NULL, 10) : 0;
        blob file = file_of(self, location);
        bool is_users = number && !strstr(file.data, "ambi/device/");
        if (is_users)
            blob_print(out, "  call spir_func void @%s()\n",
                       strings_add(&self->markers, MARKER "%zu.%lu", index_of(&self->files, file.data), number));
        blob_free(&file);
        if (is_users) break;
    }
    return false;
}

strings carry_source_lines(blob *code) {
    if (!strstr(code->data, " !DILocation(")) return (strings){0};
    locating self = {.index = index_metadata(code)};
    rewrite_lines(code, add_marker, &self);
    strings_sort(&self.markers);
    char **markers = self.markers.items;
    for (size_t i = 0; i < self.markers.count; i++)
        if (i == 0 || strcmp(markers[i], markers[i - 1]) != 0)
            blob_print(code, "declare spir_func void @%s()\n", markers[i]);
    metadata_free(&self.index);
    strings_free(&self.markers);
    return self.files;
}

/* ---- In the module ---- */

/* What a marker's id stands for. Other ids have zeros. */
typedef struct {
    uint32_t file, number;
} source_line;

typedef struct {
    const strings *files; /* NULL once they are written */
    uint32_t first_file;  /* their ids follow the producer's */
    source_line *lines;   /* by id */
    bool is_in_marker;    /* in its declaration */
} restoring;

static void append_files(blob *out, restoring *self) {
    for (uint32_t i = 0; self->files && i < self->files->count; i++)
        append_with_text(out, (instruction){OP_STRING, &(uint32_t){self->first_file + i}, 1}, 1, self->files->items[i]);
    self->files = NULL;
}

static source_line read_marker(const char *name, uint32_t first_file) {
    if (!name || !starts_with(name, MARKER)) return (source_line){0};
    char *dot;
    uint32_t file = first_file + (uint32_t)strtoul(name + strlen(MARKER), &dot, 10);
    return (source_line){file, *dot ? (uint32_t)strtoul(dot + 1, NULL, 10) : 0};
}

/* The id that may be a marker's, or 0. */
static uint32_t subject_of(instruction given) {
    switch (given.op) {
    case OP_NAME:
    case OP_DECORATE: return operand_at(given, 0);
    case OP_FUNCTION: return operand_at(given, 1);
    case OP_CALL: return operand_at(given, 2);
    default: return 0;
    }
}

/* Drops all that mentions a marker, and leaves an OpLine for each call. A function's name comes before the rest. */
static bool restore_line(blob *out, instruction given, void *context) {
    restoring *self = context;
    if (given.op == OP_SOURCE || given.op == OP_NAME) append_files(out, self);
    if (self->is_in_marker) {
        self->is_in_marker = given.op != OP_FUNCTION_END;
        return true;
    }
    uint32_t subject = subject_of(given);
    if (!subject || subject >= self->first_file) return false;
    source_line *line = &self->lines[subject];
    if (given.op == OP_NAME) *line = read_marker(text_at(given, 1), self->first_file);
    if (!line->number) return false;
    self->is_in_marker = given.op == OP_FUNCTION;
    if (given.op == OP_CALL)
        append_instruction(out, (instruction){OP_LINE, (uint32_t[]){line->file, line->number, 0}, 3});
    return true;
}

void restore_source_lines(blob *module, const strings *files) {
    if (!files->count) return;
    restoring self = {files, .first_file = add_ids(module, (uint32_t)files->count)};
    self.lines = calloc((size_t)self.first_file + 1, sizeof *self.lines);
    if (!self.lines) compile_fail("out of memory");
    rewrite_instructions(module, restore_line, &self);
    free(self.lines);
}
