/* Cache entries: a file gives its binary if it is just what docs/environment.md describes, and nothing otherwise. */
#include "runtime/module/disk_cache.h"
#include "tests/stress/fuzz/fuzz.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { KEY_AT = 8, SIZE_AT = 24, HEAD_SIZE = 40 };

static const disk_cache_key key = {{0x0123456789abcdef, 2}};
static const char file_name[] = "0123456789abcdef0000000000000002.bin";
static const char constant_part[SIZE_AT] = "AMBI\1\0\0\0\xef\xcd\xab\x89\x67\x45\x23\x01\2";

static void write_size_and_checksum(char *head, const char *binary, size_t size) {
    uint64_t fields[] = {size, XXH3_64bits(binary, size)};
    memcpy(head + SIZE_AT, fields, sizeof fields);
}

static bool is_entry(const char *bytes, size_t size) {
    if (size <= HEAD_SIZE) return false;
    char head[HEAD_SIZE];
    memcpy(head, constant_part, SIZE_AT);
    write_size_and_checksum(head, bytes + HEAD_SIZE, size - HEAD_SIZE);
    return memcmp(head, bytes, HEAD_SIZE) == 0;
}

/* The hash and the reading of files both change their ways with the size. */
static void add_seeds(void) {
    static const size_t sizes[] = {1, 16, 128, 240, 1025, 65536 - HEAD_SIZE};
    static char entry[65536];
    memcpy(entry, constant_part, SIZE_AT);
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        write_size_and_checksum(entry, entry + HEAD_SIZE, sizes[i]);
        fuzz_seed(entry, HEAD_SIZE + sizes[i]);
    }
}

static size_t change(char *bytes, size_t size, size_t capacity, uint64_t *random) {
    size_t resized = size + fuzz_random(random) % 17 - 8;
    if (fuzz_random(random) % 2 && resized <= capacity) {
        if (resized > size) memset(bytes + size, 'x', resized - size);
        size = resized;
    } else if (size > 0) {
        size_t reach = fuzz_random(random) % 2 && size > HEAD_SIZE ? HEAD_SIZE : size;
        ((unsigned char *)bytes)[fuzz_random(random) % reach] ^= (unsigned char)(1 << fuzz_random(random) % 8);
    }
    if (size >= HEAD_SIZE && fuzz_random(random) % 2)
        write_size_and_checksum(bytes, bytes + HEAD_SIZE, size - HEAD_SIZE);
    return size;
}

static bool loads_as(const char *folder, const char *expected, size_t expected_size) {
    void *binary;
    size_t size;
    if (!disk_cache_load(folder, key, &binary, &size)) return false;
    REQUIRE_THAT(size == expected_size && memcmp(binary, expected, size) == 0, "the cache gives another binary");
    free(binary);
    return true;
}

static bool try_input(const char *bytes, size_t size) {
    char folder[] = "/dev/shm/ambi fuzz \xc3\xa9 XXXXXX", path[PATH_MAX];
    REQUIRE_THAT(mkdtemp(folder), "cannot make %s", folder);
    snprintf(path, sizeof path, "%s/%s", folder, file_name);
    fuzz_save(path, bytes, size);

    fuzz_catch log;
    fuzz_hold(&log, &stderr);
    bool is_loaded = loads_as(folder, bytes + (size < HEAD_SIZE ? 0 : HEAD_SIZE), size - HEAD_SIZE);
    free(fuzz_release(&log));
    REQUIRE_THAT(is_loaded == is_entry(bytes, size), "the entry is %s", is_loaded ? "damaged" : "whole");

    /* A new binary is stored whatever was there, but takes the place only of what shows itself to be an entry. */
    disk_cache_store(folder, key, bytes, size + 1);
    REQUIRE_THAT(loads_as(folder, bytes, size + 1), "a stored entry is lost");
    char head[SIZE_AT] = "";
    memcpy(head, bytes, size < SIZE_AT ? size : SIZE_AT);
    bool is_ours = memcmp(head, constant_part, KEY_AT) == 0 || memcmp(head + KEY_AT, &key, sizeof key) == 0;
    char spare[PATH_MAX];
    snprintf(spare, sizeof spare, "%s/%.32s.ambi", folder, file_name);
    REQUIRE_THAT((remove(spare) != 0) == is_ours, "the file is %s", is_ours ? "kept" : "replaced");
    REQUIRE_THAT(remove(path) == 0 && rmdir(folder) == 0, "something is left in %s", folder);
    return is_loaded;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .change = change, .quick_runs = 1000};
