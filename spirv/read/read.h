/* Reads SPIR-V into the IR. Several binaries may go into one module, each with its own kernels. */
#ifndef AMBI_SPIRV_READ_READ_H
#define AMBI_SPIRV_READ_READ_H

#include "spirv/ir/ir.h"

/* In the host's byte order, with a sound header and no padding. */
typedef struct {
    const uint32_t *words;
    size_t count;
} ir_binary;

enum { IR_GENERATOR_LLVM_BACKEND = 43 };

/* Copies bytes into `arena` as a binary, or fails saying what they are instead. */
ir_binary ir_identify(ir_arena *arena, const void *bytes, size_t size);
const char *ir_producer_name(ir_arena *arena, ir_binary binary);

/* What goes into reading besides the binaries, and what comes out besides the IR. Start from all zeros. */
typedef struct {
    const spirv_constant_value *values; /* for specialisation constants, which the IR holds as plain ones */
    uint32_t value_count;
    const uint32_t *only_kernel; /* if given, the bodies that it and the constructors do not need stay unread */

    IR_LIST(spirv_constant) constants; /* each id once */
    ir_table constants_by_id;
    const char *unresolved; /* an import that is used */
} ir_reading;

void ir_read(ir_module *module, ir_binary binary, ir_reading *reading);

#endif
