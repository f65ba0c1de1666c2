/* The runner's own test. The suite `runner` runs the others, whose cases go wrong on purpose. */
#include "tests/support/windows/process.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <stdlib.h>
#include <windows.h>

static void fail(void) {
    cr_assert_fail("in a fixture");
}

Test(good, passes) {
    cr_redirect_stderr();
    fputs("a line\n", stderr);
    fflush(stderr);
    cr_assert_str_eq(fgets((char[16]){0}, 16, cr_get_redirected_stderr()), "a line\n");
}

Test(good, skips) {
    cr_skip_test("for a %s", "reason");
}

Test(bad, asserts) {
    cr_assert_eq(1, 2, "the number %d", 7);
    exit(CASE_PASSED);
}

Test(bad, expects_and_skips) {
    cr_expect_str_eq("a", "b");
    cr_expect_arr_eq("ab", "ac", 2);
    cr_expect_float_eq(NAN, 1, 1);
    cr_skip_test("too late");
}

Test(bad, exits) {
    exit(0);
}

Test(bad, crashes) {
    RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, NULL);
}

Test(bad, aborts_at_exit) {
    atexit(abort);
}

Test(bad, hangs, .timeout = 1) {
    Sleep(INFINITE);
}

Test(bad, ends_badly, .fini = fail) {
}

TestSuite(badly_set_up, .init = fail);

Test(badly_set_up, passes) {
}

static void expect_run(const char *arguments, uint32_t status, const char *const *texts) {
    process_result result = process_run(process_own_program(), arguments, 120);
    bool is_right = !result.timed_out && result.status == status;
    for (; *texts; texts++) is_right &= strstr(result.output, *texts) != NULL;
    if (is_right) return;
    printf("%s gave %u:\n%s", arguments, result.status, result.output);
    exit(EXIT_FAILURE); /* the macros are what is in doubt */
}
#define EXPECT_RUN(arguments, status, ...) expect_run(arguments, status, (const char *[]){__VA_ARGS__, NULL})

Test(runner, counts_passes_and_skips) {
    EXPECT_RUN("--filter !(bad*|runner/*)", 0, "[SKIP] good/skips: for a reason", "1 passed, 1 skipped, 0 failed");
    EXPECT_RUN("--list --filter @(good|none)/s*", 0, "good/skips");
}

Test(runner, fails_for_every_kind_of_failure) {
    EXPECT_RUN("--filter @(bad*|good/passes)", 1, "1 passed, 0 skipped, 8 failed", "failed: 1 == 2", "the number 7",
               "\"a\" == \"b\"", "\"ab\" == \"ac\"", "is close to 1", "bad/crashes ended with status 0xc0000005",
               "bad/hangs took more than 1 s");
}

Test(runner, fails_if_nothing_was_checked) {
    EXPECT_RUN("--filter none/*", 1, "0 passed");
    EXPECT_RUN("--filter good/skips", 1, "0 passed");
    EXPECT_RUN("--fliter good/*", 1, "options:");
}
