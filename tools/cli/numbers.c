/* Numbers on the command line. */
#include "tools/cli/numbers.h"

#include "spirv/ir/fold.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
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

/* Of the two doubles around the number, the odd one. The nearest could be a tie between halves that the number is not;
 * this one gives the same half as the number itself. */
static double read_rounded_to_odd(const char *text) {
    fesetround(FE_DOWNWARD);
    double below = strtod(text, NULL);
    fesetround(FE_UPWARD);
    double above = strtod(text, NULL);
    fesetround(FE_TONEAREST);
    return ambi_arg_double(below).as.bits % 2 ? below : above;
}

static uint64_t parse_float(const char *subject, const char *text, size_t size) {
    char *end = NULL;
    errno = 0;
    double value = strtod(text, &end);
    bool beyond_double = errno == ERANGE;
    bool ends_well = *end == '\0' || strcmp(end, "f") == 0;
    if (end == text || !ends_well || isspace((unsigned char)*text))
        fail_usage("%s: '%s' is not a number", subject, text);

    uint64_t bits = size == 2   ? ir_float_bits(read_rounded_to_odd(text), 16)
                    : size == 4 ? ambi_arg_float(strtof(text, NULL)).as.bits
                                : ambi_arg_double(value).as.bits;
    double stored = scalar_as_double(bits, size);
    if (__builtin_isinf(stored) && (beyond_double || !__builtin_isinf(value)))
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
