/* A new folder for the case, whose name has a space and letters of no one code page. It goes when the process ends. */
#ifndef AMBI_TESTS_UNIT_WINDOWS_FOLDER_H
#define AMBI_TESTS_UNIT_WINDOWS_FOLDER_H

#include <jansson.h>

/* The text lasts until the process ends. */
const char *in_folder(const char *name);

/* Copies a file there, and returns the copy's path. */
const char *copy_to_folder(const char *path, const char *name);

size_t count_files(const char *pattern);

/* The file must be whole, valid JSON. */
size_t count_in_trace(const char *path, const char *event_name);

#endif
