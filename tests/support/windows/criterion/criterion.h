/* The macros of Criterion that the suites use, for Windows, where Criterion cannot be had. runner.c runs the cases. */
#ifndef AMBI_TESTS_SUPPORT_WINDOWS_CRITERION_CRITERION_H
#define AMBI_TESTS_SUPPORT_WINDOWS_CRITERION_CRITERION_H

#include "tests/support/windows/case.h"
#include "tests/support/windows/posix.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* C11 wants an argument for every `...`, so each macro adds a last one: a field here, and an empty message below. */
#define Test(...) RUNNER_CASE(__VA_ARGS__, .next = NULL)
#define TestSuite(...) RUNNER_SUITE(__VA_ARGS__, .next = NULL)

#define RUNNER_CASE(suite_name, case_name, ...)                                                                        \
    static void suite_name##_##case_name##_body(void);                                                                 \
    __attribute__((constructor)) static void suite_name##_##case_name##_add(void) {                                    \
        static runner_entry entry = {#suite_name, #suite_name "/" #case_name, suite_name##_##case_name##_body,         \
                                     __VA_ARGS__};                                                                     \
        runner_add_case(&entry);                                                                                       \
    }                                                                                                                  \
    static void suite_name##_##case_name##_body(void)

#define RUNNER_SUITE(suite_name, ...)                                                                                  \
    __attribute__((constructor)) static void suite_name##_add(void) {                                                  \
        static runner_entry entry = {#suite_name, __VA_ARGS__};                                                        \
        runner_add_suite(&entry);                                                                                      \
    }                                                                                                                  \
    extern int suite_name##_is_declared

/* `then` is what follows a failure: case_stop() or case_go_on(). The message's arguments are evaluated only then. */
#define RUNNER_CHECK(then, holds, text, ...)                                                                           \
    do {                                                                                                               \
        if (!(holds)) {                                                                                                \
            case_note_failure(__FILE__, __LINE__, text, __VA_ARGS__);                                                  \
            case_##then();                                                                                             \
        }                                                                                                              \
    } while (0)
#define RUNNER_TRUE(then, value, ...) RUNNER_CHECK(then, value, #value, __VA_ARGS__)
#define RUNNER_FALSE(then, value, ...) RUNNER_CHECK(then, !(value), "!(" #value ")", __VA_ARGS__)
#define RUNNER_ORDER(then, is, a, b, ...) RUNNER_CHECK(then, (a)is(b), #a " " #is " " #b, __VA_ARGS__)
#define RUNNER_TEXTS(then, is, a, b, ...) RUNNER_CHECK(then, strcmp(a, b) is 0, #a " " #is " " #b, __VA_ARGS__)
#define RUNNER_BYTES(then, a, b, size, ...) RUNNER_CHECK(then, memcmp(a, b, size) == 0, #a " == " #b, __VA_ARGS__)
#define RUNNER_CLOSE(then, a, b, most, ...)                                                                            \
    RUNNER_CHECK(then, fabs((double)(a) - (double)(b)) <= (double)(most), #a " is close to " #b, __VA_ARGS__)

#define cr_assert(...) RUNNER_TRUE(stop, __VA_ARGS__, "")
#define cr_assert_fail(...) RUNNER_TRUE(stop, false, __VA_ARGS__)
#define cr_assert_not(...) RUNNER_FALSE(stop, __VA_ARGS__, "")
#define cr_assert_null(...) RUNNER_FALSE(stop, __VA_ARGS__, "")
#define cr_assert_not_null(...) RUNNER_TRUE(stop, __VA_ARGS__, "")
#define cr_assert_eq(...) RUNNER_ORDER(stop, ==, __VA_ARGS__, "")
#define cr_assert_neq(...) RUNNER_ORDER(stop, !=, __VA_ARGS__, "")
#define cr_assert_lt(...) RUNNER_ORDER(stop, <, __VA_ARGS__, "")
#define cr_assert_leq(...) RUNNER_ORDER(stop, <=, __VA_ARGS__, "")
#define cr_assert_gt(...) RUNNER_ORDER(stop, >, __VA_ARGS__, "")
#define cr_assert_geq(...) RUNNER_ORDER(stop, >=, __VA_ARGS__, "")
#define cr_assert_str_eq(...) RUNNER_TEXTS(stop, ==, __VA_ARGS__, "")
#define cr_assert_str_empty(...) RUNNER_TEXTS(stop, ==, "", __VA_ARGS__, "")
#define cr_assert_arr_eq(...) RUNNER_BYTES(stop, __VA_ARGS__, "")

#define cr_expect(...) RUNNER_TRUE(go_on, __VA_ARGS__, "")
#define cr_expect_fail(...) RUNNER_TRUE(go_on, false, __VA_ARGS__)
#define cr_expect_not(...) RUNNER_FALSE(go_on, __VA_ARGS__, "")
#define cr_expect_null(...) RUNNER_FALSE(go_on, __VA_ARGS__, "")
#define cr_expect_not_null(...) RUNNER_TRUE(go_on, __VA_ARGS__, "")
#define cr_expect_eq(...) RUNNER_ORDER(go_on, ==, __VA_ARGS__, "")
#define cr_expect_neq(...) RUNNER_ORDER(go_on, !=, __VA_ARGS__, "")
#define cr_expect_lt(...) RUNNER_ORDER(go_on, <, __VA_ARGS__, "")
#define cr_expect_leq(...) RUNNER_ORDER(go_on, <=, __VA_ARGS__, "")
#define cr_expect_gt(...) RUNNER_ORDER(go_on, >, __VA_ARGS__, "")
#define cr_expect_geq(...) RUNNER_ORDER(go_on, >=, __VA_ARGS__, "")
#define cr_expect_str_eq(...) RUNNER_TEXTS(go_on, ==, __VA_ARGS__, "")
#define cr_expect_str_neq(...) RUNNER_TEXTS(go_on, !=, __VA_ARGS__, "")
#define cr_expect_str_empty(...) RUNNER_TEXTS(go_on, ==, "", __VA_ARGS__, "")
#define cr_expect_arr_eq(...) RUNNER_BYTES(go_on, __VA_ARGS__, "")
#define cr_expect_float_eq(...) RUNNER_CLOSE(go_on, __VA_ARGS__, "")

#define cr_log_info(...) ((void)snprintf(NULL, 0, __VA_ARGS__)) /* Criterion shows it only with --verbose */
#define cr_skip_test(...) (case_note(__VA_ARGS__), case_skip())

#endif
