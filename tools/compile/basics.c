#include "tools/compile/basics.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void compile_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ambi: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(stderr);
    _Exit(EXIT_FAILURE);
}

/* Sizes are rounded up to a power of two, so that growing a little at a time seldom moves anything. */
static void *grow(void *memory, size_t size) {
    size_t capacity = 64;
    while (capacity < size) capacity *= 2;
    memory = realloc(memory, capacity);
    if (!memory) compile_fail("out of memory");
    return memory;
}

void blob_append(blob *to, const void *bytes, size_t size) {
    to->data = grow(to->data, to->size + size + 1);
    memcpy(to->data + to->size, bytes, size);
    to->size += size;
    to->data[to->size] = '\0';
}

void blob_print(blob *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) compile_fail("out of memory");
    blob_append(to, text, (size_t)length);
    free(text);
}

void blob_free(blob *bytes) {
    free(bytes->data);
    *bytes = (blob){0};
}

const char *strings_add(strings *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *item;
    if (vasprintf(&item, format, arguments) < 0) compile_fail("out of memory");
    va_end(arguments);
    list->items = grow(list->items, (list->count + 2) * sizeof *list->items);
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
    return item;
}

void strings_add_words(strings *list, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        strings_add(list, "%.*s", (int)length, words);
        words += length + (words[length] == ' ');
    }
}

static int compare_items(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(strings *list) {
    if (list->count) qsort(list->items, list->count, sizeof *list->items, compare_items);
}

bool sorted_strings_have(const strings *list, const char *text) {
    return list->count && bsearch(&text, list->items, list->count, sizeof *list->items, compare_items);
}

void strings_free(strings *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (strings){0};
}

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

const char *find_in_bytes(const char *bytes, size_t size, const char *part) {
    for (size_t at = 0, length = strlen(part); at + length <= size; at++)
        if (bytes[at] == *part && memcmp(bytes + at, part, length) == 0) return bytes + at;
    return NULL;
}
