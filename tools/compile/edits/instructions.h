/* A producer's SPIR-V, an instruction at a time. */
#ifndef AMBI_COMPILE_EDITS_INSTRUCTIONS_H
#define AMBI_COMPILE_EDITS_INSTRUCTIONS_H

#include "tools/compile/basics.h"

#include <stdint.h>

enum {
    OP_SOURCE = 3,
    OP_NAME = 5,
    OP_STRING = 7,
    OP_LINE = 8,
    OP_ENTRY_POINT = 15,
    OP_FUNCTION = 54,
    OP_FUNCTION_END = 56,
    OP_CALL = 57,
    OP_DECORATE = 71,
    OP_LABEL = 248
};

typedef struct {
    uint32_t op;
    const uint32_t *operands;
    size_t count;
} instruction;

/* Moves on from `at`, which starts as zeros. False at the module's end, or where it is cut short. */
bool next_instruction(const blob *module, instruction *at);

uint32_t operand_at(instruction from, size_t index); /* 0 past the last */
const char *text_at(instruction from, size_t index); /* NULL unless a whole string starts there */

/* Either writes whole instructions in its place and returns true, or leaves it. */
typedef bool instruction_rewriter(blob *out, instruction given, void *context);
void rewrite_instructions(blob *module, instruction_rewriter *rewrite, void *context);

void append_instruction(blob *out, instruction added);

/* With `text` as a string before the operand at `index`. */
void append_with_text(blob *out, instruction added, size_t index, const char *text);

/* The same, in place of the string that is there. */
void replace_text(blob *out, instruction given, size_t index, const char *text);

/* Every id is below the bound. The second raises it, and returns the first of the new ids. */
uint32_t id_bound(const blob *module);
uint32_t add_ids(blob *module, uint32_t count);

#endif
