/* The state that the writer's files share. Types, constants and globals are written when they are first named, which
 * puts each after its parts. */
#ifndef AMBI_SPIRV_WRITE_WRITER_H
#define AMBI_SPIRV_WRITE_WRITER_H

#include "spirv/ir/ir.h"

typedef enum {
    CAPABILITIES,
    EXTENSIONS,
    HEADER,
    MODES,
    FILES,
    NAMES,
    DECORATIONS,
    DECLARATIONS,
    IMPORTS,
    CODE,
    SECTION_COUNT
} section;

typedef IR_LIST(uint32_t) words;

/* The id that a value or a function was given in the latest piece that had it. */
typedef struct {
    uint32_t id, piece;
} written_id;

/* What goes into one binary: the whole module, or a piece of it for the validator. The functions that it calls and does
 * not hold are written as imports. */
typedef struct {
    ir_functions functions;
    ir_kernels kernels;
    uint32_t number; /* from 1 */
    written_id *ids; /* by the IR's id; the pieces of a module share it */
    uint32_t id_count;
} write_piece;

typedef struct {
    ir_module *module;
    const write_piece *piece;
    const spirv_target *target;
    ir_buffer sections[SECTION_COUNT];
    uint32_t version, bound, std_set;
    ir_table declared; /* ids, by what they declare */
    words built_ins, globals;
    uint32_t nesting;
    uint32_t present; /* the mark of the functions that the binary holds or imports */
} writer;

/* module.c */
ir_buffer write_module(ir_module *module, const spirv_target *target, const write_piece *piece);

/* words.c */
uint32_t write_new_id(writer *out);
uint32_t *write_slot(writer *out, const void *key, size_t size); /* 0 at first */
void write_add(writer *out, words *list, uint32_t word);
void write_add_number(writer *out, words *list, uint64_t number, uint32_t bits);
void write_add_string(writer *out, words *list, const char *text);
void write_words(writer *out, section place, ir_op op, const uint32_t *operands, size_t count);
#define WRITE(out, place, op, ...)                                                                                     \
    write_words(out, place, op, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
void write_capability(writer *out, SpvCapability capability);
void write_extension(writer *out, const char *name);
void write_needs_version(writer *out, uint32_t version);
void write_name(writer *out, uint32_t id, const char *name);      /* only in a module that stays linkable */
void write_kept_name(writer *out, uint32_t id, const char *name); /* in any module */

/* declarations.c */
uint32_t write_type(writer *out, const ir_type *type);
uint32_t write_value(writer *out, const ir_value *value);
uint32_t write_id_for(writer *out, uint32_t ir_id);
uint32_t write_built_in_variable(writer *out, const ir_built_in_info *info, const ir_type *type);
void write_decorations(writer *out, const ir_value *value);
void write_linkage(writer *out, uint32_t id, const char *name, ir_linkage linkage);

/* functions.c */
void write_function(writer *out, const ir_function *function);

#endif
