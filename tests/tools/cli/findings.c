#include "tests/tools/cli/findings.h"

const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

const json_t *expect_finding(const json_t *report, const char *kind, const char *cause, const char *remedy) {
    const json_t *findings = json_object_get(report, "findings"), *found = NULL;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (strcmp(text_of(finding, "kind"), kind) == 0 && strstr(text_of(finding, "cause"), cause)) found = finding;
    }
    cr_assert_not_null(found, "no finding '%s' about '%s' in %s", kind, cause, json_dumps(findings, JSON_INDENT(2)));
    expect_text(text_of(found, "remedy"), remedy);
    return found;
}

size_t count_results(const json_t *report, const char *result) {
    const json_t *checks = json_object_get(report, "self_test");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(checks); i++)
        count += strcmp(text_of(json_array_get(checks, i), "result"), result) == 0;
    return count;
}
