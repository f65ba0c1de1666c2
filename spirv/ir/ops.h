/* The instructions that Ambi knows. ops.def has a row for each, which drives the reader, the check and both writers. */
#ifndef AMBI_SPIRV_IR_OPS_H
#define AMBI_SPIRV_IR_OPS_H

#include "spirv/ir/types.h"

#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdint.h>

/* A SpvOp, IR_STD(name) for an instruction of OpenCL.std, or one of the IR's own. */
typedef uint32_t ir_op;

enum {
    IR_OP_BUILT_IN = 0x10000, /* one component of the SpvBuiltIn in `literal`; a vector's takes a constant index */
    IR_OP_ADDRESS,            /* a constant: the address of its operand, a global, plus `literal` bytes */
    IR_OP_INTRINSIC,          /* a call of its `intrinsic`, which only gives a value */
    IR_OP_INTRINSIC_EFFECT,   /* the same, but it stays where it is, used or not */
    IR_OP_KERNEL_FAULT,       /* ends the work-item; a spirv_kernel_fault's subject, file, function, line and kind */

    /* Operations on a warp, as CUDA has them. All but the first wait for the lanes in a mask, their first operand. */
    IR_OP_WARP_ACTIVE, /* the mask of the lanes that are here */
    IR_OP_WARP_SYNC,
    IR_OP_WARP_BALLOT,  /* the mask of the lanes whose operand is not 0 */
    IR_OP_WARP_MATCH,   /* the mask of the lanes whose operand equals this lane's */
    IR_OP_WARP_REDUCE,  /* by the OpGroupNonUniform instruction in `literal` */
    IR_OP_WARP_SHUFFLE, /* a value, a lane or a distance as the ir_shuffle_mode in `literal` has it, a segment's width
                         */

    IR_OP_ON_ELEMENTS, /* the instruction in `indices`, on each element of matrices */

    /* A fragment is a lane's part of a matrix. Each is given by its address and its form: see passes/matrices/form.h.
     */
    IR_OP_MATRIX_LOAD,     /* a fragment, memory, a stride, a layout; perhaps a line, a position, and their limits */
    IR_OP_MATRIX_STORE,    /* the same */
    IR_OP_MATRIX_MULTIPLY, /* the fragments of d = a * b + c, in that order */
    IR_OP_MATRIX_PLACE,    /* of an index into a fragment of some form: its row * 65536 + its column */

    /* A work-item's copies to local memory, which may run beside its other work. */
    IR_OP_COPY_START,  /* a target, a source, and a size to which both are aligned */
    IR_OP_COPY_COMMIT, /* makes a batch of those started since the last */
    IR_OP_COPY_WAIT,   /* for all batches but so many of the newest */
    IR_OP_FIRST_STD = 0x20000,
};
typedef enum { IR_SHUFFLE_FROM, IR_SHUFFLE_UP, IR_SHUFFLE_DOWN, IR_SHUFFLE_XOR } ir_shuffle_mode;
#define IR_STD(name) (IR_OP_FIRST_STD + OpenCLstd_##name)

/* Numbers that the oldest supported SPIR-V headers lack. The names differ from those in newer headers, so both build.
 */
#define IR_NEWER(name) IR_NEWER_##name
enum {
#define NEWER(name, opcode, defines) IR_NEWER(name) = (opcode),
#include "spirv/ir/newer.def"
#undef NEWER
    IR_NEWER(ExecutionModeFPFastMathDefault) = 6028,
    IR_NEWER(FPFastMathModeAllowContractMask) = 0x10000,
    IR_NEWER(FPFastMathModeAllowTransformMask) = 0x40000,
    IR_NEWER(DecorationFPMaxErrorINTEL) = 6170,
    IR_NEWER(FPEncodingBFloat16KHR) = 0,
};

/* These two take any opcode of SPIR-V, supported or not. The name has no "Op", and is NULL for an unknown opcode. */
const char *ir_opcode_name(uint32_t opcode);
bool ir_opcode_has_result(uint32_t opcode, bool *has_type);

typedef enum {
    IR_OP_SIGNED = 1 << 0, /* it takes its integers as signed */
    IR_OP_READS = 1 << 1,  /* through its pointers and images */
    IR_OP_WRITES = 1 << 2,
    IR_OP_EFFECT = 1 << 3, /* it stays even if its result is unused, as writes do */
    IR_OP_ENDS_BLOCK = 1 << 4,
    IR_OP_MOVES = 1 << 5, /* it copies values without interpreting their bits */
    IR_OP_ATOMIC = 1 << 6,
    IR_OP_CONVERTS = 1 << 7,
    IR_OP_COLLECTIVE = 1 << 8,
} ir_op_trait;

typedef struct {
    const char *name;
    const char *signature; /* ops.def explains this and the spelling */
    const char *spelling;
    uint32_t traits; /* ir_op_trait */
    ir_uses uses;
} ir_op_info;

/* NULL if Ambi does not support the instruction. */
const ir_op_info *ir_describe_op(ir_op op);
bool ir_op_has(ir_op op, uint32_t traits); /* any of them */
bool ir_op_takes_strings(ir_op op);
bool ir_op_is_access_chain(ir_op op);
bool ir_op_is_pointer_chain(ir_op op); /* its first index steps over whole pointees */
bool ir_op_is_pointer_cast(ir_op op);  /* between pointers, if its operand is one */

/* The imports through which device headers and linked files reach the operations on fragments, and the copies. A name
 * only has to hold one of these. The first gives NULL for any other instruction, and the second OpNop. */
const char *ir_import_for_op(ir_op op);
ir_op ir_op_for_import(const char *symbol);

typedef struct {
    const char *name;
    SpvBuiltIn built_in;
    uint32_t components;
    bool is_size; /* a size_t, not a 32-bit integer */
    ir_uses uses;
    const char *function; /* OpenCL C's */
} ir_built_in_info;

const ir_built_in_info *ir_describe_built_in(uint64_t built_in); /* NULL if unsupported */

#endif
