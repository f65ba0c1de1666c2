/* A fuzz target is a parser and an engine: libfuzzer.c for long runs, or quick.c for the test suite. */
#ifndef AMBI_TESTS_STRESS_FUZZ_FUZZ_H
#define AMBI_TESTS_STRESS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* ---- For parsers ---- */

/* Changes an input in place, and gives its new size. */
typedef size_t fuzz_change(char *bytes, size_t size, size_t capacity, uint64_t *random);

typedef struct {
    void (*add_seeds)(void);

    /* Gives whether the input was accepted, and checks what must hold either way. A NUL follows the bytes. */
    bool (*try_input)(const char *bytes, size_t size);

    /* One of these two: words of the language, which end with NULL; or a change that knows the format. */
    const char *const *words;
    fuzz_change *change;

    unsigned quick_runs;
} fuzz_parser;

/* Each program defines this. */
extern const fuzz_parser fuzzed;

/* For `add_seeds`. Each must be accepted, and is copied. */
void fuzz_seed(const void *bytes, size_t size);
void fuzz_seed_texts(const char *const *texts, size_t count);
void fuzz_seed_files(const char *folder); /* those that end in .spv */

/* Ends the program with the message unless the condition holds. */
#define REQUIRE_THAT(condition, ...) ((condition) ? (void)0 : fuzz_fail(__VA_ARGS__))
_Noreturn void fuzz_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

uint32_t fuzz_random(uint64_t *state);
#define PICK(array, state) (array)[fuzz_random(state) % LENGTH(array)]

/* A state for fuzz_random(), from which an input chooses its own options. */
uint64_t fuzz_hash(const void *bytes, size_t size);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const void *bytes, size_t size);

/* Catches what is written to `*stream`, which is stdout or stderr, until fuzz_release(). The caller frees the text. */
typedef struct {
    FILE **stream, *original;
    char *text;
    size_t size;
} fuzz_catch;
void fuzz_hold(fuzz_catch *caught, FILE **stream);
char *fuzz_release(fuzz_catch *caught);

/* Fails unless the text is UTF-8, with no control characters but tabs and line breaks. */
void fuzz_require_plain(const char *subject, const char *text);

/* ---- For engines ---- */

enum { FUZZ_CAPACITY = 1 << 20 };

typedef struct {
    char *bytes;
    size_t size;
} fuzz_input;

/* Call it once. The list lasts as long as the program. */
const fuzz_input *fuzz_load_seeds(size_t *count);

bool fuzz_try(const void *bytes, size_t size);
fuzz_change fuzz_mutate;

void fuzz_save(const char *path, const void *bytes, size_t size);
fuzz_input fuzz_load(const char *path); /* lasts until the next call */

#endif
