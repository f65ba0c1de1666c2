#include "tests/stress/fuzz/damage.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND = 3, MOST_WORDS = 1 << 16, NEAR = 64, LAST_OPCODE = 410, LAST_FUNCTION = 205 };

typedef struct {
    uint32_t words[MOST_WORDS];
    size_t count, capacity;
    uint64_t *random;
} patient;

static uint32_t below(const patient *self, size_t limit) {
    return (uint32_t)(fuzz_random(self->random) % limit);
}

/* At least 1, and within the module. */
static size_t length_at(const patient *self, size_t start) {
    size_t length = self->words[start] >> SpvWordCountShift;
    return length && length <= self->count - start ? length : 1;
}

static size_t instruction_around(const patient *self, size_t word) {
    size_t start = HEADER_WORDS;
    while (start + length_at(self, start) <= word) start += length_at(self, start);
    return start;
}

static size_t any_instruction(const patient *self) {
    return instruction_around(self, below(self, self->count));
}

/* Its values are likely to be in scope. */
static size_t instruction_before(const patient *self, size_t start) {
    return instruction_around(self, start - below(self, start < NEAR ? start : NEAR));
}

static void remove_instruction(patient *self, size_t start) {
    size_t length = length_at(self, start);
    self->count -= length;
    memmove(self->words + start, self->words + start + length, (self->count - start) * sizeof *self->words);
}

/* If it has a result and a type, the copy gets an id of its own. */
static void repeat_instruction(patient *self, size_t start) {
    size_t length = length_at(self, start);
    if (self->count + length > self->capacity) return;
    memmove(self->words + start + length, self->words + start, (self->count - start) * sizeof *self->words);
    self->count += length;
    if (length > 2 && below(self, 4)) self->words[start + length + 2] = self->words[BOUND]++;
}

/* Writes over the start of a name. */
static void plant_text(patient *self) {
    static const char *const texts[] = {"*/@",      "\"@", "\\", "\n@", "?\?/", "\xff",
                                        "\xc3\xa9", "%n",  "if", "sin", "",     "9"};
    const char *text = PICK(texts, self->random);
    size_t size = strlen(text) + below(self, 2), start = instruction_around(self, below(self, self->count / 4 + 1));
    for (; start < self->count; start += length_at(self, start)) {
        SpvOp op = self->words[start] & SpvOpCodeMask;
        size_t offset = op == SpvOpEntryPoint ? 3 : 2;
        bool has_text = op == SpvOpEntryPoint || op == SpvOpName || op == SpvOpString;
        if (!has_text || length_at(self, start) <= offset) continue;
        memcpy(self->words + start + offset, text, size);
        return;
    }
}

static void damage_once(patient *self) {
    static const uint32_t edges[] = {0, 1, 3, 16, 33, 64, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff};
    size_t start = any_instruction(self), length = length_at(self, start), near = instruction_before(self, start);
    size_t offset = length > 1 ? 1 + below(self, length - 1) : 0;
    uint32_t *head = &self->words[start], *operand = head + offset, count_bits = *head & ~SpvOpCodeMask;
    switch (below(self, 14)) {
    case 0: self->words[below(self, self->count)] ^= 1u << below(self, 32); break;
    case 1: *head = count_bits | (self->words[any_instruction(self)] & SpvOpCodeMask); break;
    case 2: *head = count_bits | below(self, LAST_OPCODE); break;
    case 3:
    case 4: *head += below(self, 15) - 7; break;
    case 5: *operand = below(self, LAST_FUNCTION); break;
    case 6: *operand += below(self, 7) - 3; break;
    case 7: head[length - 1] = PICK(edges, self->random); break;
    case 8: *operand = self->words[(any_instruction(self) + offset) % self->count]; break;
    case 9:
    case 10: *operand = self->words[near + below(self, length_at(self, near))]; break;
    case 11: remove_instruction(self, start); break;
    case 12: repeat_instruction(self, start); break;
    default: plant_text(self); break;
    }
}

size_t damage_module(char *bytes, size_t size, size_t capacity, uint64_t *random) {
    static patient self;
    self.count = size / sizeof *self.words;
    self.capacity = capacity < sizeof self.words ? capacity / sizeof *self.words : MOST_WORDS;
    self.random = random;
    if (self.count <= HEADER_WORDS || self.count > self.capacity) return size;
    memcpy(self.words, bytes, self.count * sizeof *self.words);
    damage_once(&self);
    memcpy(bytes, self.words, self.count * sizeof *self.words);
    return self.count * sizeof *self.words;
}
