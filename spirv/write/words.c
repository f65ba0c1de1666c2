/* Encodes instructions into their sections. */
#include "spirv/write/writer.h"

#include <string.h>

uint32_t write_new_id(writer *out) {
    return out->bound++;
}

uint32_t *write_slot(writer *out, const void *key, size_t size) {
    void **slot = ir_table_slot(&out->module->arena, &out->declared, key, size);
    if (!*slot) *slot = IR_NEW(&out->module->arena, uint32_t, 1);
    return *slot;
}

void write_add(writer *out, words *list, uint32_t word) {
    IR_PUSH(&out->module->arena, *list, word);
}

void write_add_number(writer *out, words *list, uint64_t number, uint32_t bits) {
    write_add(out, list, (uint32_t)number);
    if (bits > 32) write_add(out, list, (uint32_t)(number >> 32));
}

void write_add_string(writer *out, words *list, const char *text) {
    size_t length = strlen(text);
    for (size_t start = 0; start <= length; start += 4) {
        uint32_t word = 0;
        for (size_t i = start; i < start + 4 && i < length; i++) word |= (uint32_t)(unsigned char)text[i] << i % 4 * 8;
        write_add(out, list, word);
    }
}

void write_words(writer *out, section place, ir_op op, const uint32_t *operands, size_t count) {
    ir_arena *arena = &out->module->arena;
    if (count >= UINT16_MAX) ir_fail(arena, SPIRV_UNSUPPORTED, "an instruction is too long for SPIR-V's 65,535 words");
    uint32_t first = (uint32_t)(count + 1) << SpvWordCountShift | op;
    ir_append(arena, &out->sections[place], &first, sizeof first);
    ir_append(arena, &out->sections[place], operands, count * sizeof *operands);
}

void write_capability(writer *out, SpvCapability capability) {
    uint32_t key[] = {SpvOpCapability, capability}, *seen = write_slot(out, key, sizeof key);
    if (!*seen) WRITE(out, CAPABILITIES, SpvOpCapability, capability);
    *seen = true;
}

void write_extension(writer *out, const char *name) {
    uint32_t *seen = write_slot(out, name, strlen(name));
    if (*seen) return;
    *seen = true;
    words text = {0};
    write_add_string(out, &text, name);
    write_words(out, EXTENSIONS, SpvOpExtension, text.items, text.count);
}

void write_needs_version(writer *out, uint32_t version) {
    if (version > out->version) out->version = version;
}

void write_name(writer *out, uint32_t id, const char *name) {
    if (out->module->stays_linkable && name) write_kept_name(out, id, name);
}

void write_kept_name(writer *out, uint32_t id, const char *name) {
    words operands = {0};
    write_add(out, &operands, id);
    write_add_string(out, &operands, name);
    write_words(out, NAMES, SpvOpName, operands.items, operands.count);
}
