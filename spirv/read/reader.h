/* The state that the reader's files share. A first pass over the binary notes where each id is defined and how it is
 * decorated. Types, constants and globals are then built on first use, so their order does not matter. */
#ifndef AMBI_SPIRV_READ_READER_H
#define AMBI_SPIRV_READ_READER_H

#include "spirv/read/read.h"

#include <string.h>

/* The unread words of one instruction. Every read goes through one of these, so none can leave its instruction. */
typedef struct {
    const uint32_t *start, *at, *end;
    ir_op op;
} cursor;

typedef struct reader reader;
typedef struct definition definition;
typedef IR_LIST(definition *) definitions;

/* Where a decoration says that a member of a struct lies, or an array's second element. */
typedef struct {
    uint32_t part, bytes;
} stated_offset;

/* What only an id at module scope, or one with a name or decorations, has. */
typedef struct {
    bool is_open, is_built;
    bool lacks_body;           /* of a function */
    bool is_called, is_wanted; /* of a function: by any other; by what is being read */
    bool is_entry_point;
    bool is_shared;      /* a variable in a function that stands for one at file scope */
    definitions users;   /* the declarations that mention it, to which a late refusal spreads */
    const char *refusal; /* why whatever uses it cannot run */
    const ir_type *type;
    ir_function *function;
    reader *home;            /* of a function: the reader of its binary */
    ir_symbol *symbol;       /* if it is imported or exported */
    ir_value *specializable; /* what takes the place of a constant's default, if the module stays linkable */

    const char *name, *link_name;
    const char *text; /* of an OpString, once it is read */
    SpvLinkageType linkage;
    uint32_t flags;        /* ir_value_flag */
    uint32_t literal;      /* the rounding mode or built-in that goes with a flag */
    uint32_t alignment;    /* a number... */
    uint32_t alignment_id; /* ...or a constant */
    uint32_t spec_id;
    uint32_t math; /* of a function's first block: see IR_MATH_PREFIX */
    IR_LIST(stated_offset) offsets;
    bool has_spec_id, is_packed, has_fast_math;
    ir_kernel *modes; /* of a function that is an entry point */
} details;

/* There is one for each id, so it is kept small. */
struct definition {
    const uint32_t *definition;
    const ir_function *owner; /* NULL at module scope */
    ir_value *value;
    ir_block *block;
    details *about; /* the reader's `blank`, unless read_details() was called */
    bool is_local;
};

struct reader {
    ir_module *module;
    ir_reading *reading;
    ir_binary binary;
    definition **definitions; /* by id */
    ir_function *function;    /* the one being read */
    definition *declaring;    /* the declaration being read */
    const char *refusal;      /* the first that the current function or declaration has met */
    uint32_t nesting;         /* of declarations being built */
    bool takes_defaults;      /* of specialisation constants, even if the module stays linkable */
    details blank;

    definitions declarations; /* at module scope, functions too */
    IR_LIST(const uint32_t *) entry_points;
    IR_LIST(const uint32_t *) modes;
    IR_LIST(const uint32_t *) unknown;
    bool has_memory_model;
    bool is_optimised;             /* a kernel's function lacks the DontInline that unoptimised code has on all */
    uint32_t default_fast_math[3]; /* what all of its kernels have */
    bool has_bfloat16;             /* which is read as a 16-bit integer */
    bool is_plain_c;               /* see plain_c.c */
    uint64_t hash;                 /* of the binary; 0 until it is needed */
};

/* What follows the prefix, or NULL if the name does not start with it. */
static inline const char *read_after_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static inline bool read_is_made_by(const reader *in, uint32_t generator) {
    return in->binary.words[2] >> 16 == generator;
}

/* words.c */
_Noreturn void read_fail(const reader *in, const cursor *at, const char *format, ...) PRINTF_LIKE(3);
void read_refuse(reader *in, const char *format, ...) PRINTF_LIKE(2);
void read_refuse_op(reader *in, ir_op op);
cursor read_instruction(const uint32_t *words);
bool read_has_more(const cursor *at);
uint32_t read_word(const reader *in, cursor *at);
uint64_t read_number(const reader *in, cursor *at, uint32_t bits);
const char *read_string(const reader *in, cursor *at);
definition *read_id(reader *in, cursor *at);       /* it need not be defined */
details *read_details(reader *in, definition *of); /* that may be changed */

/* decorations.c */
void read_annotation(reader *in, cursor at);
void read_apply_decorations(reader *in, const cursor *at, const definition *from, ir_value *to);
uint32_t read_fast_math(uint64_t mask);                                            /* as flags */
void read_apply_fast_math(const reader *in, const definition *from, ir_value *to); /* once it has its operands */
void read_check_layout(reader *in, const definition *declared);

/* declarations.c */
void read_declaration(reader *in, definition *declared);
const ir_type *read_type(reader *in, cursor *at);
ir_value *read_value(reader *in, cursor *at);
ir_values read_parts(reader *in, cursor *at); /* of a composite constant */
void read_initializer(reader *in, definition *declared);

/* specialization.c */
uint64_t read_specialized_bits(reader *in, const definition *declared, const ir_type *type, uint64_t default_bits);
ir_value *read_specializable(reader *in, definition *declared); /* NULL if no specialisation changes the constant */
/* The number may depend on a specialisation constant only if the caller has a place for that. */
uint64_t read_constant_number(reader *in, cursor *at, const ir_value **specializable);
_Noreturn void read_cannot_keep(const reader *in, const char *use);

/* symbols.c */
void read_symbol(reader *in, definition *declared);        /* of a function or a variable, once that is built */
void read_linked_symbol(reader *in, definition *declared); /* once the linker has seen it */
definition *read_linked_function(definition *function);    /* what takes its place, or itself */
bool read_is_unresolved(const definition *declared);

/* operands.c: reads the rest of an instruction by its signature. */
void read_operands(reader *in, cursor *at, ir_value *instruction);

/* library.c: replaces a call to a function of OpenCL C by its instruction. False if the name is none of those. */
bool read_library_call(ir_value *call, const char *symbol);

/* libc.c: for imports from the libraries of C and C++. Each gives false if the name is none that it knows. */
bool read_provide_body(ir_function *import, const char *name);
bool read_libc_call(ir_value *call, const char *name);
bool read_has_prototype(const ir_function *function, const char *prototype, uint32_t float_bits);

/* libm.c: a part of read_provide_body(). */
bool read_provide_math(ir_function *import, const char *name);

/* library.c: makes an operation on warps of a call to its import, unless the module stays linkable. */
bool read_warp_call(ir_value *call, const char *symbol);
bool read_matrix_call(ir_value *call, const char *symbol);

/* function_pointers.c */
ir_value *read_function_address(reader *in, cursor *at, const ir_type *type);
void read_wrapped_target(reader *in, definition *declared); /* for any declaration */
bool read_is_dispatcher(const definition *callee);
void read_indirect_call(reader *in, const cursor *at, ir_value *call); /* its first operand is the pointer */

/* plain_c.c: once all ids are indexed. */
void read_detect_plain_c(reader *in, const uint32_t *first_instruction);

/* constructors.c. The binary's kernels start at that place in the module's list. */
void read_constructors(const reader *in, uint32_t first_kernel);

/* unknown.c: for an instruction at module scope that the headers do not know, once all ids are indexed. */
void read_unknown(reader *in, cursor at);

/* functions.c */
void read_function_header(reader *in, definition *declared);
void read_want_function(definition *declared); /* has its body read */

#endif
