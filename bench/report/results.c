/* Rows to and from JSON. One table names the fields for both directions. */
#include "bench/report/results.h"

#include "tools/support/files.h"
#include "tools/support/text.h"

#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT = 1 << 28 }; /* so that an endless stream is refused */

typedef enum { TEXT, OPTIONAL_TEXT, FIGURE, COUNT, FLAG } field_type;

#define FIELD(member, type)                                                                                            \
    { #member, type, offsetof(result_row, member) }

static const struct field {
    const char *name;
    field_type type;
    size_t offset;
} fields[] = {
    FIELD(name, TEXT),
    FIELD(size, TEXT),
    FIELD(backend, TEXT),
    FIELD(device, TEXT),
    FIELD(device_id, TEXT),
    FIELD(driver, TEXT),
    FIELD(simulated, FLAG),
    FIELD(value, FIGURE),
    FIELD(spread, FIGURE),
    FIELD(unit, TEXT),
    FIELD(higher_is_better, FLAG),
    FIELD(baseline_name, OPTIONAL_TEXT),
    FIELD(baseline, FIGURE),
    FIELD(baseline_spread, FIGURE),
    FIELD(speedup, FIGURE),
    FIELD(rounds, COUNT),
    FIELD(verified, FLAG),
    FIELD(error, OPTIONAL_TEXT),
};
static const struct field *const fields_end = fields + sizeof fields / sizeof *fields;

result_row result_without_baseline(const char *size, double value, const char *unit) {
    return (result_row){.size = size,
                        .value = value,
                        .unit = unit,
                        .spread = NAN,
                        .baseline = NAN,
                        .baseline_spread = NAN,
                        .speedup = NAN,
                        .rounds = 1,
                        .verified = true};
}

bool results_share_device(const result_row *a, const result_row *b) {
    return strcmp(a->device_id, b->device_id) == 0 && strcmp(a->device, b->device) == 0;
}

static json_t *field_to_json(field_type type, const void *member) {
    switch (type) {
    case FIGURE: return isfinite(*(const double *)member) ? json_real(*(const double *)member) : json_null();
    case COUNT: return json_integer(*(const int *)member);
    case FLAG: return json_boolean(*(const bool *)member);
    default: return json_text(*(const char *const *)member);
    }
}

/* Some programs write every number with a point. -1 if it is no count. */
static int count_from_json(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= INT_MAX && number == floor(number) ? (int)number : -1;
}

/* Returns whether the value is of the field's type. */
static bool field_from_json(field_type type, const json_t *value, void *member) {
    switch (type) {
    case FIGURE:
        *(double *)member = json_is_number(value) ? json_number_value(value) : NAN;
        return json_is_number(value) || json_is_null(value);
    case COUNT: return (*(int *)member = count_from_json(value)) >= 0;
    case FLAG: *(bool *)member = json_is_true(value); return json_is_boolean(value);
    default:
        *(const char **)member = json_string_value(value);
        return json_is_string(value) || (type == OPTIONAL_TEXT && json_is_null(value));
    }
}

void results_append(json_t *list, const result_row *row) {
    json_t *object = json_pack("{s:i}", "format", RESULTS_FORMAT);
    for (const struct field *field = fields; field < fields_end; field++)
        json_object_set_new(object, field->name, field_to_json(field->type, (const char *)row + field->offset));
    json_array_append_new(list, object);
}

/* Returns the name of the first field that is missing or of the wrong type, or NULL. */
static const char *row_from_json(const json_t *object, result_row *row) {
    for (const struct field *field = fields; field < fields_end; field++) {
        if (!field_from_json(field->type, json_object_get(object, field->name), (char *)row + field->offset))
            return field->name;
    }
    return NULL;
}

result_row results_get(const json_t *list, size_t index) {
    result_row row = {0};
    row_from_json(json_array_get(list, index), &row);
    return row;
}

static void check_row(const char *path, const json_t *list, size_t index) {
    const json_t *object = json_array_get(list, index);
    int format = count_from_json(json_object_get(object, "format"));
    if (format >= 0 && format != RESULTS_FORMAT)
        fail("cannot read %s: it is in format %d, and this ambi-bench reads format %d", path, format, RESULTS_FORMAT);
    const char *wrong = format >= 0 ? row_from_json(object, &(result_row){0}) : "format";
    if (wrong) fail("cannot read %s: \"%s\" is missing or wrong in row %zu", path, wrong, index + 1);
}

json_t *results_load(const char *path) {
    byte_string text;
    int error = read_text_file(path, FILE_LIMIT, &text);
    if (error) fail("cannot read %s: %s", path, strerror(error));
    json_error_t problem;
    json_t *list = json_loadb(text.data, text.size, 0, &problem);
    free(text.data);
    if (!list) fail("cannot read %s: line %d is not JSON: %s", path, problem.line, problem.text);
    if (!json_is_array(list)) fail("cannot read %s: it is not the list that --json writes", path);
    for (size_t i = 0; i < json_array_size(list); i++) check_row(path, list, i);
    return list;
}

static bool is_same_measurement(const result_row *a, const result_row *b) {
    return strcmp(a->name, b->name) == 0 && strcmp(a->size, b->size) == 0 && strcmp(a->unit, b->unit) == 0 &&
           strcmp(a->backend, b->backend) == 0 && strcmp(a->device, b->device) == 0;
}

/* Ids change when drivers are installed, so they only decide between identical cards. */
double results_change(const json_t *old, const result_row *row) {
    double before = NAN;
    for (size_t i = 0; i < json_array_size(old); i++) {
        result_row candidate = results_get(old, i);
        if (!candidate.verified || !is_same_measurement(&candidate, row)) continue;
        if (isnan(before) || results_share_device(&candidate, row)) before = candidate.value;
    }
    if (!(before > 0 && row->value > 0)) return NAN;
    return row->higher_is_better ? row->value / before : before / row->value;
}
