/* Variables that hold a path, a number, or one of a few words in any letter case. */
#ifndef AMBI_BASE_SETTINGS_H
#define AMBI_BASE_SETTINGS_H

#include "base/error.h"

/* A list of these ends with a NULL word. */
typedef struct {
    const char *word;
    int value;
} setting_word;

/* In any letter case. An unset or empty variable means the first word; an unknown one is an error that lists them. */
ambi_status setting_read(const char *variable, const setting_word *words, int *value);

/* For "on" and "off"; unset means on. */
ambi_status setting_read_switch(const char *variable, bool *on);

/* For "auto" and numbers from 1 up. Lowers `limit` to the number, if there is one. */
ambi_status setting_read_limit(const char *variable, unsigned *limit);

/* For a variable that names a path: whether it holds a word for "off" instead. */
bool setting_is_off(const char *variable);

#endif
