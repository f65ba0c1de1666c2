/* Types. They are interned by structure, so two types are equal exactly when their pointers are. None is recursive: the
 * reader turns a pointer that would close a cycle into a pointer to bytes. */
#ifndef AMBI_SPIRV_IR_TYPES_H
#define AMBI_SPIRV_IR_TYPES_H

#include "spirv/ir/table.h"
#include "spirv/ir/text.h"

#include <spirv/unified1/spirv.h>

typedef struct ir_module ir_module;
typedef struct ir_type ir_type;

typedef enum {
    IR_VOID,
    IR_BOOL,
    IR_INT,
    IR_FLOAT,
    IR_VECTOR,
    IR_ARRAY,
    IR_STRUCT,
    IR_POINTER,
    IR_IMAGE,
    IR_SAMPLER,
    IR_SAMPLED_IMAGE,
    IR_EVENT,
    IR_FUNCTION,
    IR_MATRIX, /* a sub-group's; only until a module is prepared */
} ir_type_kind;

/* What a type mentions or a function does, directly or not. An enumerator can name only the first 31 bits. */
typedef uint64_t ir_uses;
enum {
    IR_USES_HALF = 1 << 0,
    IR_USES_DOUBLE = 1 << 1,
    IR_USES_ODD_WIDTHS = 1 << 2,
    IR_USES_GENERIC = 1 << 3,
    IR_USES_IMAGES = 1 << 4,
    IR_USES_INT64_ATOMICS = 1 << 5,
    IR_USES_PRINTF = 1 << 6,
    IR_USES_VARIABLES = 1 << 7, /* variables in global memory */
    IR_USES_NO_CONTRACTION = 1 << 8,
    IR_USES_GROUPS = 1 << 9,
    IR_USES_SUB_GROUPS = 1 << 10,
    IR_USES_VOTE = 1 << 11,
    IR_USES_BALLOT = 1 << 12,
    IR_USES_SHUFFLE = 1 << 13,
    IR_USES_GROUP_ARITHMETIC = 1 << 14,
    IR_USES_INTEL_SUB_GROUPS = 1 << 15,
    IR_USES_WORK_GROUP_FUNCTIONS = 1 << 16,
    IR_USES_ODD_LENGTHS = 1 << 17, /* of vectors */
    IR_USES_ATOMICS = 1 << 18,
    IR_USES_READ_WRITE_IMAGES = 1 << 19,
    IR_USES_3D_IMAGE_WRITES = 1 << 20,
    IR_USES_DEPTH_IMAGES = 1 << 21,
    IR_USES_MIPMAPS = 1 << 22,
    IR_USES_BARRIERS = 1 << 23,
    IR_USES_SPECIALIZABLE_LENGTH = 1 << 24,
    IR_USES_KERNEL_FAULTS = 1 << 25,
    IR_USES_WARPS = 1 << 26,
    IR_USES_LOCAL_VOLATILES = 1 << 27, /* volatile accesses to what may be local memory */
    IR_USES_ASYNCHRONOUS_COPIES = 1 << 28,
    IR_USES_CUDA = 1 << 29, /* see IR_CUDA */
    IR_USES_MATRICES = 1 << 30,
};

typedef enum { IR_MATRIX_A, IR_MATRIX_B, IR_MATRIX_ACCUMULATOR } ir_matrix_use;

struct ir_type {
    ir_type_kind kind;
    uint32_t bits;           /* of a scalar */
    uint64_t length;         /* components of a vector, elements of an array, members, or parameters */
    const ir_type *element;  /* also a pointer's pointee, a sampled image's image and a function's result */
    const ir_type **members; /* of a struct; a function's parameters */
    const struct ir_value *length_constant; /* of an array whose length is IR_SPECIALIZABLE; else NULL */
    bool is_packed;
    SpvStorageClass storage; /* of a pointer */
    SpvDim dimension;        /* this and the next three describe an image */
    SpvAccessQualifier access;
    bool is_arrayed, is_depth;
    uint32_t rows; /* this and the next two describe a matrix, whose `length` counts all its elements */
    ir_matrix_use matrix_use;
    bool is_bfloat16;

    /* Filled in by ir_intern_type(). The layout is OpenCL C's. */
    uint32_t id; /* dense */
    uint32_t depth;
    ir_uses uses;
    uint32_t alignment;
    uint64_t size;
    uint64_t *offsets;
    bool holds_pointer, holds_bool, holds_handle; /* by value, at any depth; a handle is an image, sampler or event */
    bool holds_struct;                            /* as a part, at any depth */
    const char *name;                             /* of a struct; NULL if it has no name, or several */
};

ir_type *ir_intern_type(ir_module *module, ir_type description);
const ir_type *ir_plain_type(ir_module *module, ir_type_kind kind); /* void, bool, sampler or event */
const ir_type *ir_int_type(ir_module *module, uint32_t bits);
const ir_type *ir_float_type(ir_module *module, uint32_t bits);
const ir_type *ir_size_type(ir_module *module);
const ir_type *ir_vector_type(ir_module *module, const ir_type *scalar, uint32_t components); /* 1 gives the scalar */
const ir_type *ir_array_type(ir_module *module, const ir_type *element, uint64_t length);
const ir_type *ir_pointer_type(ir_module *module, SpvStorageClass storage, const ir_type *pointee);
const ir_type *ir_byte_pointer_type(ir_module *module, SpvStorageClass storage);

/* `scalar`, with as many components as `shape`. */
const ir_type *ir_shaped_like(ir_module *module, const ir_type *scalar, const ir_type *shape);

static inline const ir_type *ir_scalar_of(const ir_type *type) {
    return type->kind == IR_VECTOR ? type->element : type;
}

static inline uint32_t ir_components(const ir_type *type) {
    return type->kind == IR_VECTOR ? (uint32_t)type->length : 1;
}

/* Whether it is a scalar or a vector of this kind. */
static inline bool ir_is(const ir_type *type, ir_type_kind kind) {
    return ir_scalar_of(type)->kind == kind;
}

static inline bool ir_is_number(const ir_type *type) {
    return ir_is(type, IR_INT) || ir_is(type, IR_FLOAT);
}

static inline bool ir_is_aggregate(const ir_type *type) {
    return type->kind == IR_ARRAY || type->kind == IR_STRUCT;
}

static inline bool ir_is_composite(const ir_type *type) {
    return type->kind == IR_VECTOR || type->kind == IR_MATRIX || ir_is_aggregate(type);
}

static inline bool ir_points_to(const ir_type *type, SpvStorageClass storage) {
    return type->kind == IR_POINTER && type->storage == storage;
}

/* The type and the offset of part of a composite. The index of a struct's member must be in range. */
const ir_type *ir_part_type(const ir_type *composite, uint64_t index);
uint64_t ir_part_offset(const ir_type *composite, uint64_t index);

/* The next of 8, 16, 32 and 64. */
uint32_t ir_standard_width(uint32_t bits);

/* Coordinates that address a texel, counting the layer of an array. */
uint32_t ir_image_coordinates(const ir_type *image);

#endif
