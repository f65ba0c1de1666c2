/* The limits that docs/spirv.md states. They bound the translator's time, memory and use of the stack. */
#ifndef AMBI_SPIRV_IR_LIMITS_H
#define AMBI_SPIRV_IR_LIMITS_H

enum {
    IR_MAX_MODULE_MIB = 256,
    IR_MAX_ID_BOUND = 1 << 24,
    IR_MAX_NESTING = 255,                          /* of types, and of constants */
    IR_MAX_INITIALIZER_DEPTH = 4 * IR_MAX_NESTING, /* of constants and the globals that they point to */
    IR_MAX_CALL_DEPTH = 255,
    IR_MAX_NESTED_INDIRECT_CALLS = 4, /* through pointers of one type */
    IR_MAX_TYPE_SIZE_LOG2 = 40,
    IR_MAX_MATRIX_SIDE = 256,
    IR_MAX_VARIABLES_MIB = 128, /* of those in the hidden buffer that do not start as zeros */

    /* A pass that copies functions may add this many instructions and parameters... */
    IR_COPYING_ALLOWANCE = 1 << 16,
    IR_COPYING_FACTOR = 8, /* ...plus this many times the module's own */

    /* A translation may use this much memory... */
    IR_MEMORY_ALLOWANCE_MIB = 384,
    IR_MEMORY_FACTOR = 256, /* ...plus this many times the module's size */
};

#endif
