/* From several SPIR-V files to one: what `ambi compile` and ambi_add_kernels() share. It is apart from tools/compile/
 * because it needs spirv/. */
#ifndef AMBI_TOOLS_LINK_FILES_H
#define AMBI_TOOLS_LINK_FILES_H

#include "tools/compile/basics.h"

/* `names` are for messages. One module is copied as it is. Warnings go to standard error, and a failure ends the
 * process. */
blob link_files(const char *const *names, const blob *modules, size_t count);

#endif
