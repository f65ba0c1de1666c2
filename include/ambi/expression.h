/* Array arithmetic from a line of text, as one kernel, with no compiler installed:
 *
 *     AMBI_EVALUATE(queue, "y = a * x + y", n, AMBI_NAMED(y), AMBI_NAMED(x), AMBI_OPERAND("a", 2.0f));
 *
 * The text is C's assignments, operators, casts and maths functions, applied to each element. sum(), min(), max(),
 * argmin() and argmax() reduce all elements to one value. docs/expressions.md has the whole language. */
#ifndef AMBI_EXPRESSION_H
#define AMBI_EXPRESSION_H

#include "base.h"

#include <limits.h>
#include <string.h>

/* ---- Operands ---- */

typedef enum ambi_type {
    AMBI_TYPE_BOOL = 1, /* one byte */
    AMBI_TYPE_INT8 = 2,
    AMBI_TYPE_UINT8 = 3,
    AMBI_TYPE_INT16 = 4,
    AMBI_TYPE_UINT16 = 5,
    AMBI_TYPE_INT32 = 6,
    AMBI_TYPE_UINT32 = 7,
    AMBI_TYPE_INT64 = 8,
    AMBI_TYPE_UINT64 = 9,
    AMBI_TYPE_FLOAT = 10,
    AMBI_TYPE_DOUBLE = 11,
    AMBI_TYPE_MAX_ = INT32_MAX
} ambi_type;

typedef enum ambi_operand_kind {
    AMBI_OPERAND_SCALAR = 1,
    AMBI_OPERAND_BUFFER = 2,
    AMBI_OPERAND_HOST = 3,       /* an array in host memory */
    AMBI_OPERAND_CONST_HOST = 4, /* the same, but the text may not assign to it */
    AMBI_OPERAND_PARAMETER = 5,  /* a scalar that an ambi_parameter holds */
    AMBI_OPERAND_VARIABLE = 6,   /* an array in host memory that is known to have one element, such as `&sum` */
    AMBI_OPERAND_CONST_VARIABLE = 7,
    AMBI_OPERAND_KIND_MAX_ = INT32_MAX
} ambi_operand_kind;

typedef struct ambi_operand {
    const char *name; /* as the text spells it */
    ambi_operand_kind kind;
    ambi_type type; /* of the scalar, or of each element */
    union {
        const void *pointer; /* an ambi_buffer or ambi_parameter, or the first element */
        uint64_t bits;       /* a scalar, in the low bits */
    } as;
} ambi_operand;

static inline ambi_operand ambi_operand_make_(const char *name, ambi_operand_kind kind, ambi_type type,
                                              const void *pointer) {
    ambi_operand operand = {name, kind, type, {pointer}};
    return operand;
}

static inline ambi_operand ambi_operand_buffer(const char *name, ambi_type type, ambi_buffer *buffer) {
    return ambi_operand_make_(name, AMBI_OPERAND_BUFFER, type, buffer);
}

/* The parameter holds a number of that type. */
static inline ambi_operand ambi_operand_parameter(const char *name, ambi_type type, ambi_parameter *parameter) {
    return ambi_operand_make_(name, AMBI_OPERAND_PARAMETER, type, parameter);
}

/* A number, or a pointer to a host array of numbers, with the type that it has in C. */
#define AMBI_OPERAND(name, value) AMBI_OPERAND_(name, value)

/* The same for a variable, under its own name. */
#define AMBI_NAMED(variable) AMBI_OPERAND_(#variable, variable)

/* ---- Evaluating ---- */

/* Runs `text` over the first `count` elements of its arrays. The first call with a text and a list of names, kinds and
 * types builds a kernel, which the context keeps for later ones. A mistake in the text is AMBI_ERROR_INVALID_ARGUMENT,
 * and the message gives its column.
 *
 * With buffers and scalars alone it is queued like a launch, and a graph can record it. Host arrays may be reused on
 * return, and hold their results by then; a graph cannot record such a call. */
AMBI_API ambi_status ambi_evaluate(ambi_queue *queue, const char *text, size_t count, const ambi_operand *operands,
                                   size_t operand_count);

/* ambi_evaluate() with the operands in place of their array. */
#define AMBI_EVALUATE(queue, text, count, ...) AMBI_EVALUATE_(queue, text, count, __VA_ARGS__)

/* ---- The machinery of the macros. Names that end in an underscore are not for callers. ---- */

/* The bytes that a pointer leads to, if the compiler knows them. It does not evaluate its argument. */
#if defined(__GNUC__) || defined(__clang__)
#define AMBI_ROOM_AT_(value) __builtin_object_size((const void *)(size_t)(value), 0) /* NOLINT(performance-*) */
#else
#define AMBI_ROOM_AT_(value) SIZE_MAX
#endif

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define AMBI_PLAIN_CHAR_(X) X(char, char, CHAR_MIN ? AMBI_TYPE_INT8 : AMBI_TYPE_UINT8)
#define AMBI_OTHER_TYPES_(X) \
    X(flag, bool, AMBI_TYPE_BOOL) \
    X(schar, signed char, AMBI_TYPE_INT8) X(uchar, unsigned char, AMBI_TYPE_UINT8) \
    X(short, short, AMBI_TYPE_INT16) X(ushort, unsigned short, AMBI_TYPE_UINT16) \
    X(int, int, AMBI_TYPE_INT32) X(uint, unsigned, AMBI_TYPE_UINT32) \
    X(long, long, sizeof(long) == 8 ? AMBI_TYPE_INT64 : AMBI_TYPE_INT32) \
    X(ulong, unsigned long, sizeof(long) == 8 ? AMBI_TYPE_UINT64 : AMBI_TYPE_UINT32) \
    X(llong, long long, AMBI_TYPE_INT64) X(ullong, unsigned long long, AMBI_TYPE_UINT64) \
    X(float, float, AMBI_TYPE_FLOAT) X(double, double, AMBI_TYPE_DOUBLE)

#ifdef __cplusplus

extern "C++" { /* in case this header is included inside extern "C"; it ends after the makers */

#include <initializer_list>

static inline ambi_status ambi_evaluate_(ambi_queue *queue, const char *text, size_t count,
                                         std::initializer_list<ambi_operand> operands) {
    return ambi_evaluate(queue, text, count, operands.begin(), operands.size());
}

/* Any other pointer would pass for a bool. A buffer has no type of its own: use ambi_operand_buffer(). */
ambi_operand ambi_operand_of_(const char *name, const volatile void *, size_t) = delete;

#define AMBI_MAKER_(form, tag) ambi_operand_of_
#define AMBI_OPERAND_(name, value) ambi_operand_of_(name, value, AMBI_ROOM_AT_(value))
#define AMBI_EVALUATE_(queue, text, count, ...) ambi_evaluate_(queue, text, count, {__VA_ARGS__})

#else

/* What any other type selects. Given an operand's arguments, it does not compile. */
static inline void ambi_operand_needs_a_number_or_a_host_array_(void) {}

#define AMBI_MAKER_(form, tag) ambi_operand_##form##_##tag##_
#define AMBI_CHOICES_(tag, c_type, type) , c_type: ambi_operand_scalar_##tag##_, c_type *: ambi_operand_host_##tag##_, \
    const c_type *: ambi_operand_const_##tag##_
/* `char` has a selection of its own, because MSVC before 19.44 takes it for `signed char`. */
#define AMBI_OPERAND_(name, value) _Generic((value) AMBI_OTHER_TYPES_(AMBI_CHOICES_), \
    default: _Generic((value) AMBI_PLAIN_CHAR_(AMBI_CHOICES_), default: ambi_operand_needs_a_number_or_a_host_array_)) \
    (name, value, AMBI_ROOM_AT_(value))
#define AMBI_EVALUATE_(queue, text, count, ...) ambi_evaluate(queue, text, count, (const ambi_operand[]){__VA_ARGS__}, \
    sizeof((const ambi_operand[]){__VA_ARGS__}) / sizeof(ambi_operand))

#endif

#define AMBI_MAKERS_(tag, c_type, type) \
    static inline ambi_operand AMBI_MAKER_(scalar, tag)(const char *name, c_type value, size_t room) { \
        (void)room; \
        ambi_operand operand = ambi_operand_make_(name, AMBI_OPERAND_SCALAR, type, NULL); \
        operand.as.bits = 0; \
        memcpy(&operand.as.bits, &value, sizeof value); \
        return operand; \
    } \
    static inline ambi_operand AMBI_MAKER_(host, tag)(const char *name, c_type *array, size_t room) { \
        return ambi_operand_make_(name, room == sizeof *array ? AMBI_OPERAND_VARIABLE : AMBI_OPERAND_HOST, type, array); \
    } \
    static inline ambi_operand AMBI_MAKER_(const, tag)(const char *name, const c_type *array, size_t room) { \
        ambi_operand_kind kind = room == sizeof *array ? AMBI_OPERAND_CONST_VARIABLE : AMBI_OPERAND_CONST_HOST; \
        return ambi_operand_make_(name, kind, type, array); \
    }
AMBI_PLAIN_CHAR_(AMBI_MAKERS_)
AMBI_OTHER_TYPES_(AMBI_MAKERS_)

#ifdef __cplusplus
}
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
