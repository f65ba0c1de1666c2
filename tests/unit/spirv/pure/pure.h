/* Helpers for the tests that need no device. */
#ifndef AMBI_TESTS_UNIT_SPIRV_PURE_PURE_H
#define AMBI_TESTS_UNIT_SPIRV_PURE_PURE_H

#include "tests/unit/spirv/assemble.h"

#include <criterion/criterion.h>

/* With no optional feature but doubles, 64-bit atomics and images; and with all of a modern driver's. */
extern const spirv_target plain_target, rich_target;

/* These expect success. Their results last until the test ends. */
const spirv_module *read_module(test_binary binary);
const spirv_output *emit(test_binary binary, spirv_options options); /* a NULL target is the plain one */
const char *print(test_binary binary);

/* Reads a module and emits it for the plain target. */
spirv_status translate(test_binary binary, spirv_format format, spirv_error *error);

void expect_error(test_binary binary, spirv_status status, const char *words);
void expect_refusal(const spirv_output *output, uint32_t kernel, const char *words);
void expect_text(const char *text, const char *words);

#endif
