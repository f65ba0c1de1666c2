/* Which of an application's build options reach the driver. */
#include "tools/layer/options.h"

#include <criterion/criterion.h>

Test(options, those_about_source_text_are_dropped) {
    static const char *const cases[][2] = {
        {NULL, "-own"},
        {"  -cl-mad-enable\t-g ", "-own -cl-mad-enable -g"},
        {"-DA=1 -D B=2 -I/here -I \"/a b/-g\" -w", "-own -w"},
        {"-DTEXT=\"a \\\" -g\" -I a\\ b -cl-opt-disable", "-own -cl-opt-disable"},
        {"-cl-std=CL2.0 -Werror -cl-single-precision-constant -x spir -spir-std=1.2", "-own"},
        {"-nv-maxrregcount=32 -D", "-own -nv-maxrregcount=32"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *options = driver_options("-own", cases[i][0]);
        cr_expect_str_eq(options, cases[i][1]);
        free(options);
    }
}

Test(options, only_whole_words_match) {
    cr_assert(has_option("-g -create-library", "-create-library"));
    cr_assert_not(has_option("-create-library-not -D\" -create-library \"", "-create-library"));
    cr_assert_not(has_option(NULL, "-create-library"));
}
