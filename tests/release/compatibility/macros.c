/* What the headers' macros hand to the library, which is compiled into programs for good. This file is both C and C++,
 * and stands in for the library. */
#ifdef __cplusplus
extern "C" { /* needless, but some programs include every C header so */
#endif
#include <ambi/ambi.h>
#ifdef __cplusplus
}
#define NO_BUFFER nullptr
#else
#define NO_BUFFER NULL
#endif

#include <stdio.h>

#define EXPECT(condition) expect(condition, #condition)

static ambi_arg args[32];
static ambi_operand operands[8];
static size_t given;
static int failures;

static void expect(bool holds, const char *text) {
    if (holds) return;
    fprintf(stderr, "FAILED: %s\n", text);
    failures++;
}

ambi_status ambi_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *list,
                        size_t count) {
    EXPECT(!queue && !kernel && range->dimensions == 2 && range->global[1] == 6 && range->group[1] == 3);
    for (given = 0; given < count; given++) args[given] = list[given];
    return AMBI_ERROR_DRIVER;
}

ambi_status ambi_evaluate(ambi_queue *queue, const char *text, size_t elements, const ambi_operand *list,
                          size_t count) {
    EXPECT(!queue && text && elements == 2);
    for (given = 0; given < count; given++) operands[given] = list[given];
    return AMBI_OK;
}

static bool is_number(ambi_arg arg, ambi_number_kind number, size_t size, uint64_t bits) {
    return arg.kind == AMBI_ARG_VALUE && arg.number == number && arg.size == size &&
           memcmp(&arg.as.bits, &bits, size) == 0;
}

static bool is_pointer(ambi_arg arg, ambi_arg_kind kind, const void *pointer) {
    return arg.kind == kind && arg.number == AMBI_NUMBER_NONE && arg.as.pointer == pointer;
}

static void check_launches(void) {
    const ambi_range range = ambi_range_grouped(ambi_range_2d(4, 6), 2, 3, 1);
    static float host[2];
    ambi_buffer *const buffer = (ambi_buffer *)host;
    const volatile uint16_t qualified = 7;
    int counter = 5;

    EXPECT(AMBI_LAUNCH(NULL, NULL, range) == AMBI_ERROR_DRIVER && given == 0);
    AMBI_LAUNCH(NULL, NULL, range, buffer, (ambi_image *)host, (ambi_sampler *)host, NO_BUFFER, host, 2.0F, 2.0,
                (int8_t)-2, qualified, counter++, UINT64_MAX, ambi_arg_local(64));
    EXPECT(given == 12 && counter == 6);
    EXPECT(is_pointer(args[0], AMBI_ARG_BUFFER, host));
    EXPECT(is_pointer(args[1], AMBI_ARG_IMAGE, host));
    EXPECT(is_pointer(args[2], AMBI_ARG_SAMPLER, host));
    EXPECT(is_pointer(args[3], AMBI_ARG_BUFFER, NULL));
    EXPECT(is_pointer(args[4], AMBI_ARG_HOST_POINTER, host));
    EXPECT(is_number(args[5], AMBI_NUMBER_FLOAT, 4, 0x40000000));
    EXPECT(is_number(args[6], AMBI_NUMBER_FLOAT, 8, 0x4000000000000000));
    EXPECT(is_number(args[7], AMBI_NUMBER_INT, 1, 0xfe));
    EXPECT(is_number(args[8], AMBI_NUMBER_INT, 2, 7));
    EXPECT(is_number(args[9], AMBI_NUMBER_INT, 4, 5));
    EXPECT(is_number(args[10], AMBI_NUMBER_INT, 8, UINT64_MAX));
    EXPECT(args[11].kind == AMBI_ARG_LOCAL && args[11].size == 64);
    AMBI_LAUNCH(NULL, NULL, range, (ambi_parameter *)host);
    EXPECT(given == 1 && is_pointer(args[0], AMBI_ARG_PARAMETER, host));
}

static void check_counts_and_widths(void) {
    const ambi_range range = ambi_range_grouped(ambi_range_2d(4, 6), 2, 3, 1);
    AMBI_LAUNCH(NULL, NULL, range, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                24, 25, 26, 27, 28, 29, 30, 31);
    EXPECT(given == 32);
    for (size_t i = 0; i < given; i++) EXPECT(is_number(args[i], AMBI_NUMBER_INT, 4, i));

    EXPECT(is_number(AMBI_ARG((char)'a'), AMBI_NUMBER_INT, 1, 'a'));
    EXPECT(is_number(AMBI_ARG(-1L), AMBI_NUMBER_INT, sizeof(long), UINT64_MAX));
    EXPECT(is_number(AMBI_ARG((size_t)3), AMBI_NUMBER_INT, 8, 3));
    EXPECT(AMBI_OPERAND("a", 1L).type == (LONG_MAX > INT32_MAX ? AMBI_TYPE_INT64 : AMBI_TYPE_INT32));
    EXPECT(AMBI_OPERAND("a", (size_t)1).type == AMBI_TYPE_UINT64);
}

static void check_expressions(void) {
    static float y[2];
    static const char x[2] = {1, 2};
    AMBI_EVALUATE(NULL, "y = a * x", 2, AMBI_NAMED(y), AMBI_NAMED(x), AMBI_OPERAND("a", (short)-1));
    EXPECT(given == 3 && strcmp(operands[1].name, "x") == 0);
    EXPECT(operands[0].kind == AMBI_OPERAND_HOST && operands[0].type == AMBI_TYPE_FLOAT && operands[0].as.pointer == y);
    EXPECT(operands[1].kind == AMBI_OPERAND_CONST_HOST);
    EXPECT(operands[1].type == (CHAR_MIN < 0 ? AMBI_TYPE_INT8 : AMBI_TYPE_UINT8));
    EXPECT(operands[2].type == AMBI_TYPE_INT16 && operands[2].as.bits == 0xffff);
}

int main(void) {
    EXPECT(sizeof(ambi_status) == 4 && sizeof(ambi_arg) == 24 && sizeof(ambi_operand) == 24);
    check_launches();
    check_counts_and_widths();
    check_expressions();
    return failures;
}
