#include "tools/compile/edits/source_lines.h"

#include "tools/compile/edits/lines.h"
#include "tools/compile/host.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MARKER "ambi.line." /* then the file's index, a dot and the line */

/* ---- In LLVM's code ---- */

typedef struct {
    metadata index;
    strings files, markers;
} marking;

/* The metadata that a field of another names, or "". */
static const char *follow(const marking *self, const char *node, const char *field) {
    const char *at = find_in_code(node, field);
    return at ? metadata_numbered(&self->index, at + strlen(field)) : "";
}

/* In a string, a backslash and two digits stand for a byte. */
static blob file_of(const marking *self, const char *location) {
    const char *at = strchr(follow(self, follow(self, location, "scope: !"), "file: !"), '"');
    blob name = {0};
    blob_append(&name, "", 0);
    while (at && *++at && *at != '"') {
        char byte = *at;
        if (byte == '\\' && *++at != '\\') {
            byte = (char)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
            at++;
        }
        blob_append(&name, host_is_separator(byte) ? "/" : &byte, 1);
    }
    return name;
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
static bool mark_line(blob *out, const char *line, void *context) {
    marking *self = context;
    const char *location = may_touch_memory(line) ? follow(self, line, ", !dbg !") : "";
    for (; *location; location = follow(self, location, "inlinedAt: !")) {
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

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

strings mark_source_lines(blob *code) {
    if (!strstr(code->data, " !DILocation(")) return (strings){0};
    strings lines = split_lines(code);
    marking self = {.index = index_metadata(&lines)};
    rewrite_lines(code, mark_line, &self);
    char **markers = self.markers.items;
    if (markers) qsort(markers, self.markers.count, sizeof *markers, compare_texts);
    for (size_t i = 0; markers && i < self.markers.count; i++)
        if (i == 0 || strcmp(markers[i], markers[i - 1]) != 0)
            blob_print(code, "declare spir_func void @%s()\n", markers[i]);
    free(self.index.lines);
    strings_free(&self.markers);
    strings_free(&lines);
    return self.files;
}

/* ---- In the module ---- */

enum { WORD = 4, HEADER_WORDS = 5, BOUND_AT = 3 };
enum {
    OP_SOURCE = 3,
    OP_NAME = 5,
    OP_STRING = 7,
    OP_LINE = 8,
    OP_FUNCTION = 54,
    OP_FUNCTION_END = 56,
    OP_CALL = 57,
    OP_DECORATE = 71
};

/* What a marker's id stands for. Other ids have zeros. */
typedef struct {
    uint32_t file, number;
} source_line;

static void append_files(blob *to, const strings *files, uint32_t first_id) {
    for (uint32_t i = 0; i < files->count; i++) {
        size_t length = strlen(files->items[i]);
        blob_append(to, (uint32_t[]){(uint32_t)(length / WORD + 3) << 16 | OP_STRING, first_id + i},
                    sizeof(uint32_t[2]));
        blob_append(to, files->items[i], length);
        blob_append(to, (char[WORD]){0}, WORD - length % WORD);
    }
}

static source_line read_marker(const char *name, uint32_t first_id) {
    if (!starts_with(name, MARKER)) return (source_line){0};
    char *dot;
    uint32_t file = first_id + (uint32_t)strtoul(name + strlen(MARKER), &dot, 10);
    return (source_line){file, *dot ? (uint32_t)strtoul(dot + 1, NULL, 10) : 0};
}

/* The id that may be a marker's, or 0. */
static uint32_t subject_of(const uint32_t *words, size_t length) {
    uint32_t op = words[0] & 0xffff;
    size_t place = op == OP_NAME || op == OP_DECORATE ? 1 : op == OP_FUNCTION ? 2 : op == OP_CALL ? 3 : length;
    return place < length ? words[place] : 0;
}

/* The backend names every function, before all else that mentions it. */
void restore_source_lines(blob *module, const strings *files) {
    const uint32_t *words = (const uint32_t *)module->data;
    size_t count = module->size / WORD;
    if (!files->count || count < HEADER_WORDS) return;
    uint32_t bound = words[BOUND_AT], new_bound = bound + (uint32_t)files->count;
    source_line *lines = calloc((size_t)bound + 1, sizeof *lines);
    if (!lines) compile_fail("out of memory");
    blob restored = {0};
    blob_append(&restored, words, (size_t)HEADER_WORDS * WORD);
    memcpy(restored.data + (size_t)BOUND_AT * WORD, &new_bound, WORD);
    bool has_files = false, is_in_marker = false;
    for (size_t at = HEADER_WORDS, length; at < count && (length = words[at] >> 16) && length <= count - at;
         at += length) {
        uint32_t op = words[at] & 0xffff, subject = subject_of(words + at, length);
        source_line *line = &lines[subject < bound ? subject : 0];
        if (!has_files && (op == OP_SOURCE || op == OP_NAME)) append_files(&restored, files, bound);
        has_files |= op == OP_SOURCE || op == OP_NAME;
        if (op == OP_NAME && line != lines) *line = read_marker((const char *)(words + at + 2), bound);
        if (op == OP_FUNCTION) is_in_marker = line->number;
        if (op == OP_CALL && line->number)
            blob_append(&restored, (uint32_t[]){4 << 16 | OP_LINE, line->file, line->number, 0}, sizeof(uint32_t[4]));
        if (!line->number && !is_in_marker) blob_append(&restored, words + at, length * WORD);
        is_in_marker &= op != OP_FUNCTION_END;
    }
    free(lines);
    blob_free(module);
    *module = restored;
}
