/* Puts a context together from the parts of all other layers, and takes it apart. */
#ifndef AMBI_RUNTIME_CONTEXT_LIFECYCLE_H
#define AMBI_RUNTIME_CONTEXT_LIFECYCLE_H

#include "runtime/core/context.h"

/* Returns the user's handle. `native` is NULL, or the application's own context. */
ambi_status context_create(const device *chosen, void *native, const ambi_context_desc *desc, ambi_context **context);

#endif
