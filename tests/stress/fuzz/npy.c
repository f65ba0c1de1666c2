/* NumPy files: one that is accepted has just the elements that its header counts, and is written back as it was. */
#include "tools/cli/npy.h"

#include "tests/stress/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static void add_seed(const char *dictionary, size_t element_bytes) {
    char file[256] = "\x93NUMPY\1";
    size_t length = strlen(dictionary);
    file[8] = (char)length;
    char *elements = mempcpy(file + 10, dictionary, length);
    for (size_t i = 0; i < element_bytes; i++) elements[i] = (char)i;
    fuzz_seed(file, 10 + length + element_bytes);
}

static void add_seeds(void) {
    add_seed("{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }", 12);
    add_seed("{'descr': '>c8', 'fortran_order': True, 'shape': (2, 1, 3), }", 48);
    add_seed("{\"shape\":(),\"fortran_order\":False,\"descr\":\"|u1\"}", 1);
    add_seed("{'descr': [(('t', 'a'), '<i2', (2,)), ('b', [('', '|V4')])], 'fortran_order': True, 'shape': (2L,)}", 16);
}

static const char *const words[] = {"'", "(", ")", "[", "]", ",", "\\", "0", "1", ">", "U", "4294967296", NULL};

static bool try_input(const char *bytes, size_t size) {
    byte_string file = {(char *)bytes, size};
    npy_array array;
    size_t header_size;
    if (!npy_has_magic(&file) || npy_parse(&file, &array, &header_size)) return false;
    size_t rest = size - header_size;
    REQUIRE_THAT(npy_count(&array) * array.type.size == rest, "the header counts other elements");

    char *buffer = malloc(rest + 1), *again = malloc(rest + 1);
    REQUIRE_THAT(buffer && again, "out of memory");
    npy_unpack(&array, 0, bytes + header_size, buffer);
    npy_pack(&array, 0, buffer, again);
    REQUIRE_THAT(memcmp(again, bytes + header_size, rest) == 0, "the elements change on their way back");
    free(buffer);
    free(again);
    return true;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .words = words, .quick_runs = 20000};
