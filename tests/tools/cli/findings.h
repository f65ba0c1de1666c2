/* Reading the JSON of `ambi doctor`. */
#ifndef AMBI_TESTS_TOOLS_CLI_FINDINGS_H
#define AMBI_TESTS_TOOLS_CLI_FINDINGS_H

#include "tests/tools/cli/shell.h"

const char *text_of(const json_t *object, const char *key);

/* Requires a finding of that kind whose cause holds `cause`, and whose remedy holds `remedy`. */
const json_t *expect_finding(const json_t *report, const char *kind, const char *cause, const char *remedy);

/* Of the self-test's checks. */
size_t count_results(const json_t *report, const char *result);

#endif
