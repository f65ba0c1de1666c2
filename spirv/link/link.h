/* Reads one or more binaries into the IR as one program. Each goes through the reader as it is, so each gets the
 * repairs for its own producer. */
#ifndef AMBI_SPIRV_LINK_LINK_H
#define AMBI_SPIRV_LINK_LINK_H

#include "spirv/read/read.h"

/* Adds the program to what `module` holds already, which it does not see. With `only_kernel`, the bodies that this
 * kernel and the constructors do not need stay unread. */
void ir_link(ir_module *module, const ir_binary *binaries, size_t count, ir_reading *reading,
             const uint32_t *only_kernel);

/* ---- Between link.c and signatures.c ---- */

/* How `definition` differs from what `user` takes it for, or NULL if it can take its place. */
const char *link_find_mismatch(ir_arena *arena, const ir_symbol *user, const ir_symbol *definition);

#endif
