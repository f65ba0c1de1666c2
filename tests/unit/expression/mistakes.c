/* What is refused, and what the message says. Nothing is written by a call that is refused. */
#include "tests/support/fixture.h"

#include <stdio.h>

DEVICE_SUITE(mistakes);

enum { COUNT = 8 };

static ambi_status evaluate(const char *text, size_t count) {
    static float x[COUNT], y[COUNT], s[2];
    static const int i[COUNT];
    return AMBI_EVALUATE(queue, text, count, AMBI_NAMED(y), AMBI_NAMED(x), AMBI_NAMED(s), AMBI_NAMED(i),
                         AMBI_OPERAND("a", 2.0f));
}

Test(mistakes, in_the_text_have_a_column) {
    static const char *const cases[][2] = {
        {"", "column 1: the text ends without assigning"},
        {"float t = x;", "column 13: the text ends without assigning"},
        {"x + 1", "column 3: expected an assignment such as `y = ...`, but found `+`"},
        {"sum(x)", "column 4: expected an assignment"},
        {"y == x", "column 3: expected an assignment"},
        {"y <= x", "column 3: expected an assignment"},
        {"2 = x", "column 1: expected an assignment"},
        {"y = ", "column 5: expected a value, but the text ends"},
        {"y = (x + 1", "column 11: expected `)`, but the text ends"},
        {"y = x + 1)", "column 10: expected an operator or `;`, but found `)`"},
        {"y = 2 x", "column 7: expected an operator"},
        {"y = x ? 1", "column 10: expected `:`"},
        {"y = x = 1", "column 7: expected an operator or `;`, but found `=`; a comparison is `==`"},
        {"y = x ** 2", "column 7: expected an operator or `;`, but found `**`; a power is pow(x, y)"},
        {"y = --x", "column 5: expected a value, but found `--`"},
        {"y = x ^ 2", "column 7: `^` takes integers, but got a float; cast it, or use pow()"},
        {"y = i % 0.5", "column 7: `%` takes integers, but got a double; cast it, or use fmod()"},
        {"y = i << x", "column 7: `<<` takes integers"},
        {"y |= 1", "column 3: `|` takes integers"},
        {"y = ~x", "column 5: `~` takes an integer"},
        {"y = x + b", "column 9: `b` is not an operand; the call has y, x, s, i, a"},
        {"t = x", "column 1: `t` is not an operand (a temporary is declared with its type"},
        {"float t = t", "column 11: `t` is not an operand"},
        {"float x = 1", "column 7: `x` is already the name"},
        {"float = 1", "column 7: expected a name"},
        {"a = x", "column 1: `a` is a scalar, so it cannot be assigned to; pass its address, and write `a[0] = ...`"},
        {"i = x", "column 1: `i` is a const array"},
        {"y = (long double)x", "column 6: `long double` is not a type"},
        {"y = float(x)", "column 5: expected a value, but found a type; a cast is `(float)x`"},
        {"y = sine(x)", "column 5: there is no function `sine`"},
        {"y = sqrt()", "column 5: sqrt() takes 1 argument, but got 0"},
        {"y = max(x, 1, 2, 3)", "column 5: max() takes 1 or 2 arguments, but got 4"},
        {"y = pow(x 2)", "column 11: expected `,` or `)`"},
        {"y = 1f", "column 5: `1f` is not a number"},
        {"y = 1.2.3", "column 5: `1.2.3` is not a number"},
        {"y = 09", "column 5: `09` is not a number"},
        {"y = 0x", "column 5: `0x` is not a number"},
        {"y = 1e+", "column 5: `1e+` is not a number"},
        {"y = 1uu", "column 5: `1uu` is not a number"},
        {"y = 1e39f", "column 5: `1e39f` is too large for a float"},
        {"y = 9223372036854775808", "column 5: `9223372036854775808` is too large for a signed integer"},
        {"y = 18446744073709551616u", "column 5: `18446744073709551616u` does not fit"},
        {"y = 0,5", "column 6: expected an operator"},
        {"y = x @ 2", "column 7: `@` has no meaning"},
        {"y = /* \xc3\xa9 */ x \xe2\x88\x92 1", "column 15: this character (byte 0xe2) is not printable ASCII"},
        {"y = x /* 2", "column 7: this comment has no end"},
        {"y = x[i]", "column 7: a subscript must be a plain integer"},
        {"y = x[0xffffffffffffffff]", "column 7: this subscript is beyond any array"},
        {"y = a[0]", "column 5: `a` is not an array"},
        {"s[0] = x", "column 1: `s` takes a single value here"},
        {"y = x / sum(x)", "column 7: `/` mixes an array's elements with a reduction"},
        {"s = max(x); y = x - s", "column 19: `-` mixes"},
        {"s = sum(max(x))", "column 5: sum() got the result of another reduction"},
        {"x = x - x[0]", "column 1: `x` is assigned to, so it cannot be used both"},
        {"x = sum(x)", "column 1: `x` is assigned to, so it cannot be used both"},
        {"y = 1; // one\ny += b;\n", "line 2, column 6: `b` is not"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) INVALID(evaluate(cases[i][0], COUNT), cases[i][1]);
}

Test(mistakes, show_their_line_with_a_caret) {
    INVALID(evaluate("y = 1;\r\n\ty = x + b;\r\ny = 2", COUNT), "\n     y = x + b;\n             ^");
    char text[512];
    snprintf(text, sizeof text, "y = %*s b %*s", 200, "1 +", 200, "+ 1");
    INVALID(evaluate(text, COUNT), "column 206");
    const char *line = strchr(ambi_error_message(), '\n') + 1, *carets = strchr(line, '\n') + 1;
    cr_assert(carets - line < 120 && line[strcspn(carets, "^")] == 'b');
}

/* start + before * times + middle + after * times */
static const char *repeated(const char *before, size_t times, const char *middle, const char *after) {
    char *text = scratch(64 + times * (strlen(before) + strlen(after))), *end = stpcpy(text, "s = ");
    for (size_t i = 0; i < times; i++) end = stpcpy(end, before);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < times; i++) end = stpcpy(end, after);
    return text;
}

Test(mistakes, include_going_over_a_limit) {
    static const char *const nestings[][2] = {{"(", ")"}, {"- ", ""}, {"(int)", ""}, {"sin(", ")"}, {"x ? 1 : ", ""}};
    for (size_t i = 0; i < sizeof nestings / sizeof *nestings; i++) {
        OK(evaluate(repeated(nestings[i][0], 128, "x", nestings[i][1]), 0));
        INVALID(evaluate(repeated(nestings[i][0], 129, "x", nestings[i][1]), 0), "limit of 128 levels");
        INVALID(evaluate(repeated(nestings[i][0], 100000, "x", nestings[i][1]), 0), "limit of 128 levels");
    }
    OK(evaluate(repeated("x + ", 4095, "x", ""), 0));
    INVALID(evaluate(repeated("x + ", 4096, "x", ""), 0), "limit of 4096");
    INVALID(evaluate(repeated("sum(x) + ", 9, "1", ""), 0),
            "column 77: the text has more than the limit of 8 reductions");
    ambi_operand operands[33] = {0};
    INVALID(ambi_evaluate(queue, "y = 1", 0, operands, 33), "the limit is 32");
}

Test(mistakes, in_the_list_of_operands) {
    float y[COUNT];
    INVALID(AMBI_EVALUATE(NULL, "y = 1", COUNT, AMBI_NAMED(y)), "the queue is NULL");
    INVALID(AMBI_EVALUATE(queue, NULL, COUNT, AMBI_NAMED(y)), "`text` is NULL");
    INVALID(ambi_evaluate(queue, "y = 1", COUNT, NULL, 1), "`operands` is NULL");
    INVALID(ambi_evaluate(queue, "y = 1", COUNT, NULL, 0), "the call has none");
    INVALID(AMBI_EVALUATE(queue, "y = 1", (size_t)-1, AMBI_NAMED(y)), "is the count negative?");
    INVALID(AMBI_EVALUATE(queue, "y = 1", SIZE_MAX / 4 + 2, AMBI_NAMED(y)), "`y` cannot have");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, AMBI_OPERAND(NULL, y)), "operand 0 of the expression has no name");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, AMBI_NAMED(y + 1)), "\"y + 1\" cannot name an operand");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, AMBI_OPERAND("", y)), "\"\" cannot name an operand");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, AMBI_OPERAND("uint", y)), "\"uint\" cannot name an operand");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, AMBI_NAMED(y), AMBI_NAMED(y)), "two operands are named `y`");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, (ambi_operand){.name = "y"}), "0 is not an ambi_operand_kind");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, ambi_operand_buffer("y", 12, NULL)), "12 is not an ambi_type");
    float scale = 2;
    const float offset = 3;
    INVALID(AMBI_EVALUATE(queue, "scale = 1", COUNT, AMBI_OPERAND("scale", &scale)), "write `scale[0]`");
    INVALID(AMBI_EVALUATE(queue, "y = b", COUNT, AMBI_NAMED(y), AMBI_OPERAND("b", &offset)), "`b` is one variable");
    INVALID(AMBI_EVALUATE(queue, "b[0] = 1", COUNT, AMBI_OPERAND("b", &offset)), "const");
    INVALID(AMBI_EVALUATE(queue, "y = 1", COUNT, AMBI_OPERAND("y", (float *)NULL)), "column 1: `y` is a NULL pointer");
}

static ambi_status with_buffers(const char *text, ambi_buffer *y, ambi_type x_type, ambi_buffer *x) {
    return AMBI_EVALUATE(queue, text, COUNT, ambi_operand_buffer("y", AMBI_TYPE_INT32, y),
                         ambi_operand_buffer("x", x_type, x));
}

Test(mistakes, in_the_arrays) {
    ambi_buffer *y = filled(new_buffer(AMBI_MEMORY_DEVICE, 64), 9), *x = new_buffer(AMBI_MEMORY_DEVICE, 35);
    INVALID(with_buffers("y = x", y, AMBI_TYPE_INT32, NULL), "column 5: `x`: the buffer is NULL");
    INVALID(with_buffers("y = x", y, AMBI_TYPE_INT64, x),
            "column 5: `x` needs 8 elements of int64_t, but its buffer of 35 bytes holds 4");
    INVALID(with_buffers("y = x[8]", y, AMBI_TYPE_INT32, x), "`x` needs 9 elements");
    INVALID(with_buffers("y = x", y, AMBI_TYPE_INT32, new_view(x, 2, 32)), "`x` must be aligned to 4 bytes");

    static const char overlap[] = "column 1: `y` is assigned to and overlaps `x`";
    INVALID(with_buffers("y = x", y, AMBI_TYPE_INT32, new_view(y, 28, 32)), overlap);
    INVALID(with_buffers("y = x", y, AMBI_TYPE_INT16, y), overlap);
    INVALID(with_buffers("y = x[7]", y, AMBI_TYPE_INT32, y), overlap);
    INVALID(with_buffers("y = 1; x = 2", y, AMBI_TYPE_INT32, y), overlap);
    INVALID(with_buffers("y = sum(x)", y, AMBI_TYPE_INT32, y), overlap);
    int on_host[COUNT + 1] = {0};
    INVALID(AMBI_EVALUATE(queue, "y = x", COUNT, AMBI_OPERAND("y", on_host + 1), AMBI_OPERAND("x", on_host)), overlap);

    ambi_context *other;
    ambi_buffer *foreign;
    OK(ambi_context_create(NULL, &other));
    OK(ambi_buffer_create(other, AMBI_MEMORY_DEVICE, 64, &foreign));
    INVALID(with_buffers("y = x", y, AMBI_TYPE_INT32, foreign), "another context");
    ambi_buffer_release(foreign);
    ambi_context_release(other);
    expect_all(y, 9);
}

Test(mistakes, doubles_are_refused_only_where_the_device_has_none) {
    float y[] = {1, 2};
    ambi_status status = AMBI_EVALUATE(queue, "y = y * 0.5", 2, AMBI_NAMED(y));
    if (device->has_fp64) {
        OK(status);
        return;
    }
    REFUSED(status, AMBI_ERROR_UNSUPPORTED, "column 9: this is a double, and");
    OK(AMBI_EVALUATE(queue, "float factor = -0.5; y *= factor * (float)4.0", 2, AMBI_NAMED(y)));
    cr_assert(y[0] == -2 && y[1] == -4);
}
