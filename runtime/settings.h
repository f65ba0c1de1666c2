/* What the caller asks for: descriptors, and variables that hold one of a few words. */
#ifndef AMBI_RUNTIME_SETTINGS_H
#define AMBI_RUNTIME_SETTINGS_H

#include "backends/support/error.h"

enum { MAX_DESCRIPTOR_SIZE = 4096 };

/* Copies a descriptor of any version into this version's. NULL and missing fields are zero. A field that this version
 * does not know must be zero. */
ambi_status descriptor_read(void *known, size_t known_size, const void *given, const char *type_name);
#define DESCRIPTOR_READ(type, known, given) descriptor_read(known, sizeof(type), given, #type)

/* Likewise for a flag: a program built for a later version can tell this refusal from a mistake, and do without. */
ambi_status descriptor_check_flags(uint64_t flags, uint64_t known, const char *type_name);

/* A list of these ends with a NULL word. */
typedef struct {
    const char *word;
    int value;
} setting_word;

/* In any letter case. An unset or empty variable means the first word; an unknown one is an error that lists them. */
ambi_status setting_read(const char *variable, const setting_word *words, int *value);

/* For "on" and "off"; unset means on. */
ambi_status setting_read_switch(const char *variable, bool *on);

/* Unlike strcasecmp(), these do not depend on the locale. */
bool text_equals(const char *a, const char *b);
bool text_contains(const char *text, const char *part);

#endif
