/* Telling text from raw numbers. */
#include "tools/cli/recognise.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(text)                                                                                                    \
    { (char *)(text), sizeof(text) - 1 }

Test(recognise, text_is_recognised_however_it_was_saved) {
    static const byte_string texts[] = {
        BYTES("42"),
        BYTES("1 2 3 4"),
        BYTES("1\n1\n1\n1\n1\n1\n1\n1\n1\n"),
        BYTES("1,5;2,5\r"),
        BYTES("\xef\xbb\xbfx\r\n1.5\r\n\x1a"),
        BYTES("\xff\xfex\0\n\0"
              "1\0.\0"
              "5\0"),
        BYTES("\xfe\xff\0"
              "1\0,\0"
              "2"),
        BYTES("\x89\xb7\x93\x78\n20.5\n"),
        BYTES("\"temp\xe9rature\",\"lieu\"\n\"20\",\"Nice\""),
        BYTES("[1.5, 2.5, 3.5, nan]"),
        BYTES("notes\n"),
        BYTES("yes\nyes\nyes\nyes\n"),
        BYTES("nan nan nan nan "),
        BYTES("\x1b[32mpassed\x1b[0m in a second\n"),
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        cr_expect_not_null(recognise_format("data", &texts[i]), "text %zu", i);
}

Test(recognise, numbers_are_not_mistaken_for_text) {
    for (int hundredths = 0; hundredths < 10000; hundredths++) {
        float filled[8];
        for (size_t i = 0; i < 8; i++) filled[i] = (float)hundredths / 100;
        for (size_t size = 4; size <= sizeof filled; size *= 2)
            cr_assert_null(recognise_format("data", &(byte_string){(char *)filled, size}), "%g", filled[0]);
    }
    for (int value = 0; value < 256; value++) {
        char filled[32];
        memset(filled, value, sizeof filled);
        for (size_t size = 1; size <= sizeof filled; size++)
            cr_assert_null(recognise_format("data", &(byte_string){filled, size}), "%zu of %d", size, value);
    }
}
