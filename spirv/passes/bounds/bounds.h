/* Checks each access against the object that its pointer came from: see spirv_options.checks_bounds.
 *
 * A pointer's bounds are three more values that go wherever it goes. They hold an offset, not an address, so a driver
 * can still keep arrays in registers, and drops the checks that it can prove. */
#ifndef AMBI_SPIRV_PASSES_BOUNDS_BOUNDS_H
#define AMBI_SPIRV_PASSES_BOUNDS_BOUNDS_H

#include "spirv/passes/abi/abi.h"

/* It runs once generic pointers are resolved, and before the rest are tagged. */
void ir_check_bounds(ir_module *module);

/* ---- Between the files of this folder. All numbers have 64 bits, unless said otherwise ---- */

enum { IR_OFFSET, IR_SIZE, IR_ORIGIN, IR_BOUNDS_PARTS };

typedef struct {
    ir_value *parts[IR_BOUNDS_PARTS]; /* the pointer's offset in its object, and that one's size and spirv_origin() */
    uint64_t alignment;               /* the pointer is known to have; a power of two */
} ir_bounds;

/* The variables are private globals. */
typedef struct {
    ir_module *module;
    uint32_t last_id;                    /* of the code that is checked; the rest is the checks' own */
    uint32_t mark;                       /* of the pointers that have ir_bounds in their `scratch` */
    ir_value *returned[IR_BOUNDS_PARTS]; /* variables: the bounds of the pointer that the last call gave */

    ir_value *objects; /* a variable: those that a pointer from memory may lead into */
    ir_function *look_up;

    ir_value *stray_count, *kernel_name; /* variables of 32 bits */
    ir_function *note, *report;
    ir_buffer texts;
    ir_table text_offsets;
} ir_checker;

static inline ir_value *ir_number(ir_module *module, uint64_t number) {
    return ir_constant(module, ir_int_type(module, 64), number);
}

/* ---- accesses.c ---- */

typedef struct {
    ir_value *pointer;
    spirv_access_kind kind;
    uint32_t alignment;
    uint64_t length; /* in bytes; 0 if ir_build_length() has to work it out */
    ir_value *index; /* NULL, or the access starts so many strides after the pointer */
    uint64_t stride;
} ir_access;

enum { IR_MOST_ACCESSES = 2 };

uint32_t ir_list_accesses(const ir_value *instruction, ir_access accesses[IR_MOST_ACCESSES]);
ir_value *ir_build_length(ir_builder *builder, const ir_value *instruction, const ir_access *access);

/* ---- origins.c ---- */

/* Gives bounds to the pointer of every access. */
void ir_track_pointers(ir_checker *self);
ir_bounds ir_bounds_of(ir_checker *self, ir_value *pointer);

/* Moves a pointer's bounds by a signed index. */
void ir_advance_bounds(ir_builder *builder, ir_bounds *bounds, ir_value *index, uint64_t stride);

/* ---- look_up.c ---- */

/* Adds `look_up`, and room for so many objects. */
void ir_add_look_up(ir_checker *self, uint32_t object_count);
void ir_build_listing(ir_checker *self, ir_builder *builder, uint32_t slot, ir_value *object, ir_bounds bounds);
void ir_build_look_up(ir_checker *self, ir_builder *builder, ir_value *pointer); /* it sets `returned` */

/* ---- searches.c ---- */

void ir_end_stray_searches(const ir_checker *checker, ir_function *function);

/* ---- report.c ---- */

void ir_begin_reports(ir_checker *self);
uint32_t ir_add_report_text(ir_checker *self, const char *text, size_t length); /* gives its offset */
void ir_build_note(ir_checker *self, ir_builder *builder, const ir_access *access, ir_bounds bounds, ir_value *length,
                   const ir_line *line);
void ir_finish_reports(ir_checker *self);

#endif
