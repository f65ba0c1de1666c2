/* An application's build options, and what may follow from them for printed code. */
#ifndef AMBI_TOOLS_LAYER_OPTIONS_H
#define AMBI_TOOLS_LAYER_OPTIONS_H

#include <stdbool.h>

/* `options` may be NULL. */
bool has_option(const char *options, const char *option);

/* `required`, then those of `given` that apply to a module. The caller frees it; NULL if memory ran out. */
char *driver_options(const char *required, const char *given);

/* The same for a link that the driver makes, which keeps the options about libraries. */
char *driver_link_options(const char *given);

#endif
