/* Reads SPIR-V into the IR. It takes three steps, so that the linker can act between them. */
#ifndef AMBI_SPIRV_READ_READ_H
#define AMBI_SPIRV_READ_READ_H

#include "spirv/ir/ir.h"

typedef struct {
    const uint32_t *words; /* in the host's byte order, with a sound header and no padding */
    size_t count;
    const char *name;                  /* for the linker's messages */
    const spirv_constant_value *fixed; /* specialisation constants that can no longer be set */
    uint32_t fixed_count;
    uint32_t math; /* spirv_math that its user has added */
} ir_binary;

enum { IR_GENERATOR_LLVM_SPIRV = 6, IR_GENERATOR_LLVM_BACKEND = 43 };

/* Copies bytes into `arena` as a binary, or fails saying what they are instead. */
ir_binary ir_identify(ir_arena *arena, const void *bytes, size_t size);
const char *ir_producer_name(ir_arena *arena, ir_binary binary);

/* Whether C++ compilers give this name to a function that constructs globals. */
bool ir_is_constructor_name(const char *name);
/* A constructor with a lower number runs earlier, whichever binary it is in. */
uint64_t ir_constructor_priority(const char *name);

/* A function or a variable that a binary imports or exports. */
typedef struct ir_symbol {
    const char *name;
    ir_linkage linkage;
    const ir_binary *binary;
    ir_function *function; /* NULL for a variable */
    ir_value *variable;    /* NULL for a function, or if its type is refused */
    bool is_refused;       /* so its types may be stand-ins */

    const struct ir_symbol *target; /* what takes its place, if the linker has found something */
    struct definition *source;      /* the reader's own */
} ir_symbol;

/* A function whose address is taken. */
typedef struct {
    uint32_t number;
    struct definition *function;
} ir_call_target;

/* What the binaries of one module share while they are read. Start from all zeros. */
typedef struct {
    const spirv_constant_value *values; /* for specialisation constants, which the IR holds as plain ones */
    uint32_t value_count;
    uint32_t math; /* for all the binaries */

    IR_LIST(ir_symbol *) symbols;
    IR_LIST(spirv_constant) constants; /* each id once */
    ir_table constants_by_id;
    const char *unresolved; /* an import that is used and has no target */

    IR_LIST(struct definition *) wanted; /* the functions whose bodies are needed */
    IR_LIST(ir_call_target) targets;
    ir_table targets_by_key, dispatchers;
} ir_reading;

typedef struct reader ir_reader;

/* First, for every binary: its types, the headers of its functions, its variables, and its symbols. */
ir_reader *ir_read_symbols(ir_module *module, const ir_binary *binary, ir_reading *reading);

/* Then, for every binary, once the symbols have their targets: its constants, initialisers and kernels. */
void ir_read_kernels(ir_reader *in);

/* Last: the bodies of these functions and of all that they call, in any binary. Until then a function's `scratch` is
 * the reader's. */
void ir_read_bodies(ir_reading *reading, ir_functions functions);

#endif
