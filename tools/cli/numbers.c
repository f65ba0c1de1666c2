/* Numbers on the command line. */
#include "tools/cli/numbers.h"

#include "spirv/ir/fold.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

size_t split_at_commas(char *text, char **parts, size_t capacity) {
    size_t count = 0;
    for (char *part = text; part; count++) {
        if (count < capacity) parts[count] = part;
        part = strchr(part, ',');
        if (part) *part++ = '\0';
    }
    return count;
}

/* Returns 0, EINVAL or ERANGE. strtoull() alone would take spaces and signs, and read 010 as eight. */
static int read_digits(const char *text, uint64_t *value) {
    bool is_hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *digits = is_hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")]) return EINVAL;
    errno = 0;
    *value = strtoull(digits, NULL, is_hex ? 16 : 10);
    return errno;
}

size_t parse_size(const char *subject, const char *text) {
    uint64_t value = 0;
    int error = read_digits(text, &value);
    if (error == EINVAL) fail_usage("%s: '%s' is not a size; give a whole number such as 4096", subject, text);
    if (error == ERANGE || (size_t)value != value) fail_usage("%s: %s is too large", subject, text);
    return (size_t)value;
}

size_t parse_dimension(const char *subject, const char *list, char *const *parts, size_t index) {
    const char *text = parts[index];
    size_t size = parse_size(subject, text);
    if (index > 0 && text[0] == '0' && isdigit((unsigned char)text[1]))
        fail_usage("%s: commas separate dimensions, so '%s' is 2 sizes or more; write one number without them", subject,
                   list);
    if (size == 0) fail_usage("%s: each size must be at least 1", subject);
    return size;
}

static uint64_t parse_integer(const char *subject, const char *text, size_t size) {
    bool is_negative = *text == '-';
    uint64_t magnitude = 0;
    int error = read_digits(text + (is_negative || *text == '+'), &magnitude);
    if (error == EINVAL) fail_usage("%s: '%s' is not an integer", subject, text);

    uint64_t largest = size >= sizeof largest ? UINT64_MAX : (UINT64_C(1) << 8 * size) - 1;
    uint64_t most_negative = largest / 2 + 1;
    if (error == ERANGE || magnitude > (is_negative ? most_negative : largest))
        fail_usage("%s: %s does not fit in %zu bits, which hold -%" PRIu64 " to %" PRIu64, subject, text, 8 * size,
                   most_negative, largest);
    return (is_negative ? 0 - magnitude : magnitude) & largest;
}

static uint64_t parse_boolean(const char *subject, const char *text) {
    if (strcmp(text, "true") == 0 || strcmp(text, "1") == 0) return 1;
    if (strcmp(text, "false") == 0 || strcmp(text, "0") == 0) return 0;
    fail_usage("%s: '%s' is not true, false, 1 or 0", subject, text);
}

double scalar_as_double(uint64_t bits, size_t size) {
    return ir_float_value(bits, 8 * (uint32_t)size);
}

/* The digits that a double has no room for become one, which is 1 unless all were 0. */
static double read_hexadecimal_to_odd(const char *text) {
    enum { DIGITS_KEPT = 12 };
    char *shortened = format_text("%s", text), *last = NULL, *at = strpbrk(shortened, "xX") + 1;
    at += strspn(at, "0.");
    for (int count = 0; *at == '.' || isxdigit((unsigned char)*at); at++) {
        if (*at == '.' || count++ < DIGITS_KEPT) continue;
        if (!last) last = at;
        bool is_zero = *at == '0';
        *at = '0';
        if (!is_zero) *last = '1';
    }
    double value = strtod(shortened, NULL);
    free(shortened);
    return value;
}

/* Compares the digits of two decimal numbers, from the first that is not 0. */
static int compare_digits(const char *a, const char *b) {
    a += strspn(a, "+-0.");
    b += strspn(b, "+-0.");
    for (;;) {
        a += *a == '.';
        b += *b == '.';
        if (!isdigit((unsigned char)*a) && !isdigit((unsigned char)*b)) return 0;
        int first = isdigit((unsigned char)*a) ? *a++ : '0', second = isdigit((unsigned char)*b) ? *b++ : '0';
        if (first != second) return first - second;
    }
}

/* A double that gives the same half as the number itself. The nearest could be a tie between halves that the number is
 * not, but an odd one never is. On Windows, strtod() cannot be asked to round in another way. */
static double read_for_half(const char *text) {
    if (strpbrk(text, "xX")) return read_hexadecimal_to_odd(text);
    double nearest = strtod(text, NULL);
    if (!isnormal(nearest) || ambi_arg_double(nearest).as.bits % 2) return nearest;
    char digits[64]; /* enough for every tie */
    snprintf(digits, sizeof digits, "%.40e", nearest);
    int order = compare_digits(text, digits);
    return order == 0 ? nearest : nextafter(nearest, order > 0 ? 2 * nearest : 0);
}

static uint64_t parse_float(const char *subject, const char *text, size_t size) {
    char *end = NULL;
    errno = 0;
    double value = strtod(text, &end);
    bool beyond_double = errno == ERANGE;
    bool ends_well = *end == '\0' || strcmp(end, "f") == 0;
    if (end == text || !ends_well || isspace((unsigned char)*text))
        fail_usage("%s: '%s' is not a number", subject, text);

    uint64_t bits = size == 2   ? ir_float_bits(read_for_half(text), 16)
                    : size == 4 ? ambi_arg_float(strtof(text, NULL)).as.bits
                                : ambi_arg_double(value).as.bits;
    double stored = scalar_as_double(bits, size);
    if (isinf(stored) && (beyond_double || !isinf(value)))
        fail_usage("%s: %s is too large for a %zu-bit float", subject, text, 8 * size);
    if (stored == 0 && (beyond_double || value != 0))
        fail_usage("%s: %s is too small for a %zu-bit float, and would become 0", subject, text, 8 * size);
    return bits;
}

uint64_t parse_scalar(const char *subject, const char *text, ambi_number_kind number, size_t size) {
    if (number == AMBI_NUMBER_BOOL) return parse_boolean(subject, text);
    return number == AMBI_NUMBER_FLOAT ? parse_float(subject, text, size) : parse_integer(subject, text, size);
}

char *scalar_type_name(ambi_number_kind number, size_t size) {
    if (number == AMBI_NUMBER_BOOL) return format_text("Boolean");
    return format_text("%zu-bit %s", 8 * size, number == AMBI_NUMBER_FLOAT ? "float" : "integer");
}
