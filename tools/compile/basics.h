/* Bytes, lists of strings, and failure. Running out of memory ends the process. */
#ifndef AMBI_COMPILE_BASICS_H
#define AMBI_COMPILE_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* To MinGW's compilers, plain `printf` means Microsoft's old one. */
#ifdef __MINGW_PRINTF_FORMAT
#define FORMAT_AT(index) __attribute__((format(__MINGW_PRINTF_FORMAT, index, (index) + 1)))
#else
#define FORMAT_AT(index) __attribute__((format(printf, index, (index) + 1)))
#endif

_Noreturn void compile_fail(const char *format, ...) FORMAT_AT(1);

typedef struct {
    char *data; /* NULL, or from malloc with a NUL after its end */
    size_t size;
} blob;

void blob_append(blob *to, const void *bytes, size_t size);
void blob_print(blob *to, const char *format, ...) FORMAT_AT(2);
void blob_free(blob *bytes);

typedef struct {
    char **items; /* the list's own copies, followed by NULL */
    size_t count;
} strings;

/* Returns the new item. */
const char *strings_add(strings *list, const char *format, ...) FORMAT_AT(2);

/* Adds each of the words, which have spaces between them. */
void strings_add_words(strings *list, const char *words);

void strings_sort(strings *list);
bool sorted_strings_have(const strings *list, const char *text);

void strings_free(strings *list);

bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);

/* Where `part` first is among these bytes, or NULL. */
const char *find_in_bytes(const char *bytes, size_t size, const char *part);

#endif
