/* Prints a lowered module as OpenCL C. */
#ifndef AMBI_SPIRV_PRINT_PRINT_H
#define AMBI_SPIRV_PRINT_PRINT_H

#include "spirv/ir/ir.h"

typedef struct printer printer;

/* Memory that is loaded or stored. */
typedef struct {
    const ir_value *pointer; /* tells the address space */
    const char *address;
    const ir_type *type;
    uint32_t alignment; /* 0 for the type's own */
    bool is_volatile;
} c_place;

/* Where a driver's OpenCL C is printed its own way. Zeros give the standard way. */
typedef struct {
    const char *device_fence; /* a statement that orders memory for the whole device */
    bool volatile_loads_are_atomic;
    const ir_type *(*stored_type)(printer *out, const ir_type *type); /* of the same size */
    /* `stored` is NULL for a load. It gives an expression, or NULL for the standard one. */
    const char *(*access)(printer *out, c_place where, const ir_value *stored);
    void (*enter_loop)(printer *out, const ir_block *header); /* may print statements */
} c_hooks;

/* Refuses the kernels that OpenCL C cannot express. It has to come before ir_print(). */
void c_refuse_inexpressible(ir_module *module);

ir_buffer ir_print(ir_module *module, const spirv_target *target, const c_hooks *hooks);
const char *ir_print_build_options(const ir_module *module, const spirv_target *target);

#endif
