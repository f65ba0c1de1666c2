/* The code of a linked program: its modules as they were given, each with the specialisation constants that it was
 * compiled with. Stored binaries hold a bundle as it is, so its layout must not change:
 *
 *     for each module:  size (8 bytes), count of constants (8 bytes), the constants as stored_constant, the module */
#ifndef AMBI_TOOLS_LAYER_BUNDLE_H
#define AMBI_TOOLS_LAYER_BUNDLE_H

#include "tools/layer/program.h"

typedef struct {
    uint32_t id;
    uint32_t size;
    uint64_t bits;
} stored_constant;

/* Returns the end of what it wrote. */
unsigned char *store_constants(unsigned char *to, const constant_list *constants);

typedef struct {
    unsigned char *bytes; /* from malloc */
    size_t size;
} bundle;

/* Appends a compiled object or a library, whose lock is held. False if memory ran out. */
bool bundle_add(bundle *to, const layer_program *input);

/* The bytes need not be aligned, and may be damaged. */
spirv_status bundle_link(const void *bytes, size_t size, spirv_module **linked, spirv_error *error);

#endif
