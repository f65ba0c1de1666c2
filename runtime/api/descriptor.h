/* Reads the caller's descriptors, which may be of an earlier or a later version. */
#ifndef AMBI_RUNTIME_API_DESCRIPTOR_H
#define AMBI_RUNTIME_API_DESCRIPTOR_H

#include "base/error.h"

enum { MAX_DESCRIPTOR_SIZE = 4096 };

/* Copies a descriptor of any version into this version's. NULL and missing fields are zero. A field that this version
 * does not know must be zero. */
ambi_status descriptor_read(void *known, size_t known_size, const void *given, const char *type_name);
#define DESCRIPTOR_READ(type, known, given) descriptor_read(known, sizeof(type), given, #type)

/* Likewise for a flag: a program built for a later version can tell this refusal from a mistake, and do without. */
ambi_status descriptor_check_flags(uint64_t flags, uint64_t known, const char *type_name);

#endif
