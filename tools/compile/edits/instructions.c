#include "tools/compile/edits/instructions.h"

#include <string.h>

enum { WORD = 4, BOUND_AT = 3, HEADER_WORDS = 5 };

static bool has_header(const blob *module) {
    return module->size / WORD >= HEADER_WORDS;
}

bool next_instruction(const blob *module, instruction *at) {
    if (!has_header(module)) return false;
    const uint32_t *words = (const uint32_t *)module->data, *end = words + module->size / WORD;
    const uint32_t *start = at->operands ? at->operands + at->count : words + HEADER_WORDS;
    size_t length = start < end ? *start >> 16 : 0;
    if (!length || length > (size_t)(end - start)) return false;
    *at = (instruction){*start & 0xffff, start + 1, length - 1};
    return true;
}

uint32_t operand_at(instruction from, size_t index) {
    return index < from.count ? from.operands[index] : 0;
}

const char *text_at(instruction from, size_t index) {
    bool has_end = index < from.count && memchr(from.operands + index, '\0', (from.count - index) * WORD);
    return has_end ? (const char *)(from.operands + index) : NULL;
}

void rewrite_instructions(blob *module, instruction_rewriter *rewrite, void *context) {
    if (!has_header(module)) return;
    blob out = {0};
    blob_append(&out, module->data, sizeof(uint32_t[HEADER_WORDS]));
    for (instruction at = {0}; next_instruction(module, &at);)
        if (!rewrite(&out, at, context)) append_instruction(&out, at);
    blob_free(module);
    *module = out;
}

static void append_head(blob *out, uint32_t op, size_t operand_count) {
    blob_append(out, &(uint32_t){(uint32_t)(operand_count + 1) << 16 | op}, WORD);
}

void append_instruction(blob *out, instruction added) {
    append_head(out, added.op, added.count);
    blob_append(out, added.operands, added.count * WORD);
}

static size_t words_of(const char *text) {
    return strlen(text) / WORD + 1;
}

/* The text takes the place of `dropped` operands. */
static void append_spliced(blob *out, instruction given, size_t index, size_t dropped, const char *text) {
    append_head(out, given.op, given.count - dropped + words_of(text));
    blob_append(out, given.operands, index * WORD);
    blob_append(out, text, strlen(text));
    blob_append(out, (char[WORD]){0}, WORD - strlen(text) % WORD);
    blob_append(out, given.operands + index + dropped, (given.count - index - dropped) * WORD);
}

void append_with_text(blob *out, instruction added, size_t index, const char *text) {
    append_spliced(out, added, index, 0, text);
}

void replace_text(blob *out, instruction given, size_t index, const char *text) {
    append_spliced(out, given, index, words_of(text_at(given, index)), text);
}

uint32_t id_bound(const blob *module) {
    return has_header(module) ? ((const uint32_t *)module->data)[BOUND_AT] : 0;
}

uint32_t add_ids(blob *module, uint32_t count) {
    uint32_t first = id_bound(module);
    if (has_header(module)) ((uint32_t *)module->data)[BOUND_AT] += count;
    return first;
}
