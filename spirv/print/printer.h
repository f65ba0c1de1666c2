/* What the printer's files share.
 *
 * Each value is a C variable and each instruction one statement, so C's rules for expressions never come into play.
 * Integers are unsigned, and made signed only around an operation that needs it. A vector of Booleans is a vector of
 * int, 0 or -1. An array is wrapped in a struct, so that it can be assigned. Memory is reached only through typedefs
 * that may alias anything and that carry the access's alignment. */
#ifndef AMBI_SPIRV_PRINT_PRINTER_H
#define AMBI_SPIRV_PRINT_PRINTER_H

#include "spirv/print/print.h"

struct printer {
    ir_module *module;
    ir_arena *arena;
    const spirv_target *target;
    const c_hooks *hooks;
    ir_buffer declarations; /* of types and helpers, added on first use */
    ir_buffer body;
    ir_table declared;
    IR_LIST(const ir_type *) padded; /* see c_padded_type(); by id */
};

/* text.c. Strings are in the arena. */
const char *c_format(printer *out, const char *format, ...) PRINTF_LIKE(2);
void c_line(printer *out, const char *format, ...) PRINTF_LIKE(2); /* an indented line of the body */
bool c_is_new(printer *out, const char *name);                     /* true once for each name */
void c_add_item(printer *out, ir_buffer *list, const char *item);  /* after a comma */
const char *c_list(const ir_buffer *list);
const char *c_quote(printer *out, const char *text);

/* types.c */
const char *c_type(printer *out, const ir_type *type);
const char *c_signed_type(printer *out, const ir_type *type);
const char *c_memory_type(printer *out, const ir_type *type, uint32_t alignment); /* 0 for the type's own */

/* The type of an initialised object. Where the compiler would leave out the gap after a vector of three, this has
 * vectors of four. */
const ir_type *c_padded_type(printer *out, const ir_type *type);

/* The type of a variable, or of what a pointer points to: the same, unless the dialect says otherwise. */
const ir_type *c_stored_type(printer *out, const ir_type *type);
const char *c_declaration(printer *out, const char *type, const char *name);

/* values.c. Each result can stand beside any operator. */
const char *c_name(printer *out, const ir_value *value);
const char *c_value(printer *out, const ir_value *value);
const char *c_signed(printer *out, const ir_value *value);
const char *c_component(printer *out, const ir_value *value, uint32_t index);
const char *c_initializer(printer *out, const ir_value *constant); /* for its padded type */
const char *c_from_signed(printer *out, const ir_type *type, const char *expression);
const ir_type *c_declared_type(printer *out, const ir_value *variable);
bool c_is_object(printer *out, const ir_value *value); /* a pointer that is printed as the address of a C variable */

/* These give an instruction's value as an expression; or they print statements themselves and give NULL. */
const char *c_instruction(printer *out, const ir_value *instruction);
const char *c_access_chain(printer *out, const ir_value *chain);
const char *c_memory_access(printer *out, const ir_value *access);
const char *c_atomic(printer *out, const ir_value *atomic);
const char *c_barrier(printer *out, const ir_value *barrier);
const char *c_image_access(printer *out, const ir_value *access);
const char *c_printf(printer *out, const ir_value *instruction);
const char *c_built_in(printer *out, const ir_value *built_in);
const char *c_collective(printer *out, const ir_value *collective);

const char *c_rounding_suffix(uint64_t mode);

/* What a pointer points to, as an lvalue. */
const char *c_object(printer *out, const ir_value *pointer, uint32_t alignment, bool is_volatile);

/* functions.c; `kernel` is NULL for other functions. */
void c_function(printer *out, const ir_function *function, const ir_kernel *kernel);
const char *c_function_name(printer *out, const ir_function *function);
const char *c_variable_type(printer *out, const ir_value *variable);

#endif
