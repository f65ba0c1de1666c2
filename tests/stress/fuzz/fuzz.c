/* What both engines share: seeds, changes to inputs, and checks that several parsers use. */
#include "tests/stress/fuzz/fuzz.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

#ifndef __clang_analyzer__ /* it cannot follow the hash's handling of empty keys */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

enum { LONGEST_CUT = 12, LONGEST_COPY = 200 };

void fuzz_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vdprintf(STDERR_FILENO, format, arguments); /* a parser's `stderr` may be caught */
    va_end(arguments);
    dprintf(STDERR_FILENO, "\n");
    abort();
}

uint32_t fuzz_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 33);
}

uint64_t fuzz_hash(const void *bytes, size_t size) {
    return XXH64(bytes, size, 0);
}

void fuzz_save(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "w");
    REQUIRE_THAT(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "%s: %s", path, strerror(errno));
}

fuzz_input fuzz_load(const char *path) {
    static char bytes[FUZZ_CAPACITY];
    FILE *file = fopen(path, "r");
    REQUIRE_THAT(file, "%s: %s", path, strerror(errno));
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (fuzz_input){bytes, size};
}

const char *fuzz_file(const void *bytes, size_t size) {
    static char path[32];
    if (!*path) snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("input", 0));
    fuzz_save(path, bytes, size);
    return path;
}

void fuzz_hold(fuzz_catch *caught, FILE **stream) {
    *caught = (fuzz_catch){stream, *stream, NULL, 0};
    *stream = open_memstream(&caught->text, &caught->size);
    REQUIRE_THAT(*stream, "out of memory");
}

char *fuzz_release(fuzz_catch *caught) {
    fclose(*caught->stream);
    *caught->stream = caught->original;
    return caught->text;
}

void fuzz_require_plain(const char *subject, const char *text) {
    REQUIRE_THAT(MB_CUR_MAX > 1 || setlocale(LC_CTYPE, "C.UTF-8"), "there is no locale C.UTF-8");
    const char *end = text + strlen(text);
    wchar_t character;
    for (size_t size; text < end; text += size) {
        size = mbrtowc(&character, text, (size_t)(end - text), &(mbstate_t){0});
        REQUIRE_THAT(size <= 4, "%s is not UTF-8 at: %.40s", subject, text);
        bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);
        REQUIRE_THAT(!is_control || character == '\t' || character == '\n', "%s has the control character %#x", subject,
                     (unsigned)character);
    }
}

/* ---- Seeds ---- */

static fuzz_input *seeds;
static size_t seed_count;

void fuzz_seed(const void *bytes, size_t size) {
    char *copy = malloc(size + 1);
    seeds = reallocarray(seeds, seed_count + 1, sizeof *seeds);
    REQUIRE_THAT(copy && seeds, "out of memory");
    seeds[seed_count++] = (fuzz_input){memcpy(copy, bytes, size), size};
}

void fuzz_seed_texts(const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) fuzz_seed(texts[i], strlen(texts[i]));
}

static int is_module(const struct dirent *entry) {
    return fnmatch("*.spv", entry->d_name, 0) == 0;
}

void fuzz_seed_files(const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_module, alphasort);
    REQUIRE_THAT(count > 0, "%s has no modules", folder);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        fuzz_input seed = fuzz_load(path);
        fuzz_seed(seed.bytes, seed.size);
        free(entries[i]);
    }
    free(entries);
}

const fuzz_input *fuzz_load_seeds(size_t *count) {
    fuzzed.add_seeds();
    *count = seed_count;
    return seeds;
}

/* The copy is aligned and no larger than it need be, so that AddressSanitizer sees a read past its end. */
bool fuzz_try(const void *bytes, size_t size) {
    char *copy = calloc(size + 1, 1);
    REQUIRE_THAT(copy, "out of memory");
    bool is_accepted = fuzzed.try_input(memcpy(copy, bytes, size), size);
    free(copy);
    return is_accepted;
}

/* ---- Changes ---- */

/* Overwrites a byte, or replaces a few with nothing, with a word or with another part of the text. */
static size_t edit(const char *const *words, char *text, size_t size, size_t capacity, uint64_t *random) {
    size_t at = fuzz_random(random) % (size + 1), from = fuzz_random(random) % (size + 1);
    size_t cut = fuzz_random(random) % 2 ? 0 : fuzz_random(random) % LONGEST_CUT, length = 0, word_count = 0;
    char copy[LONGEST_COPY];
    const char *piece = copy;
    switch (fuzz_random(random) % 6) {
    case 0: cut++; break;
    case 1:
        copy[0] = (char)fuzz_random(random);
        cut = length = 1;
        break;
    case 2:
        length = fuzz_random(random) % (size - from + 1) % LONGEST_COPY;
        memcpy(copy, text + from, length);
        break;
    default:
        while (words[++word_count]) continue;
        piece = words[fuzz_random(random) % word_count];
        length = strlen(piece);
    }
    if (cut > size - at) cut = size - at;
    if (size - cut + length > capacity) return size;
    memmove(text + at + length, text + at + cut, size - at - cut);
    memcpy(text + at, piece, length);
    return size - cut + length;
}

size_t fuzz_mutate(char *bytes, size_t size, size_t capacity, uint64_t *random) {
    if (fuzzed.change) return fuzzed.change(bytes, size, capacity, random);
    return edit(fuzzed.words, bytes, size, capacity, random);
}
