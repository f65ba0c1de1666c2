/* The machinery of AMBI_LAUNCH, which launch.h includes. Names that end in an underscore are not for callers. */
#ifndef AMBI_SUGAR_H
#define AMBI_SUGAR_H

#include "launch.h"

static inline ambi_arg ambi_arg_pointer_(const void *pointer) {
    return ambi_arg_make_(pointer ? AMBI_ARG_HOST_POINTER : AMBI_ARG_BUFFER, AMBI_NUMBER_NONE, 0, pointer);
}

static inline ambi_arg ambi_arg_same_(ambi_arg arg) {
    return arg;
}

#ifdef __cplusplus

extern "C++" { /* in case this header is included inside extern "C" */

#include <initializer_list>
#include <type_traits>

#define AMBI_OVERLOAD_(type, maker)                                                                                    \
    static inline ambi_arg ambi_arg_of_(type value) {                                                                  \
        return maker(value);                                                                                           \
    }
AMBI_OVERLOAD_(ambi_arg, ambi_arg_same_)
AMBI_OVERLOAD_(ambi_buffer *, ambi_arg_buffer)
AMBI_OVERLOAD_(ambi_image *, ambi_arg_image)
AMBI_OVERLOAD_(ambi_sampler *, ambi_arg_sampler)
AMBI_OVERLOAD_(ambi_parameter *, ambi_arg_parameter)
AMBI_OVERLOAD_(float, ambi_arg_float)
AMBI_OVERLOAD_(double, ambi_arg_double)
AMBI_OVERLOAD_(decltype(nullptr), ambi_arg_buffer)
AMBI_OVERLOAD_(const void *, ambi_arg_pointer_)

template <typename T>
static inline typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, ambi_arg>::type
ambi_arg_of_(T value) {
    return ambi_arg_int(static_cast<uint64_t>(value), sizeof value);
}

template <typename... Args>
static inline ambi_status ambi_launch_(ambi_queue *queue, ambi_kernel *kernel, ambi_range range, const Args &...args) {
    std::initializer_list<ambi_arg> list = {ambi_arg_of_(args)...};
    return ambi_launch(queue, kernel, &range, list.begin(), list.size());
}
}

#define AMBI_ARG(value) ambi_arg_of_(value)
#define AMBI_LAUNCH_(queue, kernel, ...) ambi_launch_(queue, kernel, __VA_ARGS__)

#else

#define AMBI_INTEGER_(name, type)                                                                                      \
    static inline ambi_arg ambi_arg_##name##_(type value) {                                                            \
        return ambi_arg_int((uint64_t)value, sizeof value);                                                            \
    }
AMBI_INTEGER_(flag, bool)
AMBI_INTEGER_(char, char)
AMBI_INTEGER_(schar, signed char)
AMBI_INTEGER_(uchar, unsigned char)
AMBI_INTEGER_(short, short)
AMBI_INTEGER_(ushort, unsigned short)
AMBI_INTEGER_(int, int)
AMBI_INTEGER_(uint, unsigned int)
AMBI_INTEGER_(long, long)
AMBI_INTEGER_(ulong, unsigned long)
AMBI_INTEGER_(llong, long long)
AMBI_INTEGER_(ullong, unsigned long long)

static inline ambi_status ambi_launch_(ambi_queue *queue, ambi_kernel *kernel, ambi_range range, const ambi_arg *args,
                                       size_t count) {
    return ambi_launch(queue, kernel, &range, args, count);
}

/* clang-format off */
/* `char` has a selection of its own, because MSVC before 19.44 takes it for `signed char`. */
#define AMBI_ARG(value) _Generic((value), \
    ambi_arg: ambi_arg_same_, ambi_parameter *: ambi_arg_parameter, \
    ambi_buffer *: ambi_arg_buffer, ambi_image *: ambi_arg_image, ambi_sampler *: ambi_arg_sampler, \
    float: ambi_arg_float, double: ambi_arg_double, bool: ambi_arg_flag_, \
    signed char: ambi_arg_schar_, unsigned char: ambi_arg_uchar_, \
    short: ambi_arg_short_, unsigned short: ambi_arg_ushort_, int: ambi_arg_int_, unsigned: ambi_arg_uint_, \
    long: ambi_arg_long_, unsigned long: ambi_arg_ulong_, \
    long long: ambi_arg_llong_, unsigned long long: ambi_arg_ullong_, \
    default: _Generic((value), char: ambi_arg_char_, default: ambi_arg_pointer_))(value)

/* MSVC's traditional preprocessor hands __VA_ARGS__ on as one argument, unless the call is scanned once more. */
#define AMBI_SCAN_(text) text

/* C11 has no empty arrays and no empty `...`, so the range travels with the arguments and each list has a spare end. */
#define AMBI_END_ ambi_arg_buffer(NULL)
#define AMBI_FIRST_(first, ...) first
#define AMBI_PICK_(r, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, \
    a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count, ...) count
#define AMBI_COUNT_(...) AMBI_SCAN_(AMBI_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, \
    18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~))
#define AMBI_ARGS_(...) AMBI_SCAN_(AMBI_PICK_(__VA_ARGS__, AMBI_ARGS_32_, AMBI_ARGS_31_, AMBI_ARGS_30_, \
    AMBI_ARGS_29_, AMBI_ARGS_28_, AMBI_ARGS_27_, AMBI_ARGS_26_, AMBI_ARGS_25_, AMBI_ARGS_24_, AMBI_ARGS_23_, \
    AMBI_ARGS_22_, AMBI_ARGS_21_, AMBI_ARGS_20_, AMBI_ARGS_19_, AMBI_ARGS_18_, AMBI_ARGS_17_, AMBI_ARGS_16_, \
    AMBI_ARGS_15_, AMBI_ARGS_14_, AMBI_ARGS_13_, AMBI_ARGS_12_, AMBI_ARGS_11_, AMBI_ARGS_10_, AMBI_ARGS_9_, \
    AMBI_ARGS_8_, AMBI_ARGS_7_, AMBI_ARGS_6_, AMBI_ARGS_5_, AMBI_ARGS_4_, AMBI_ARGS_3_, AMBI_ARGS_2_, AMBI_ARGS_1_, \
    AMBI_ARGS_0_, ~)(__VA_ARGS__))
#define AMBI_ARGS_0_(r) AMBI_END_
#define AMBI_ARGS_1_(r, a) AMBI_ARG(a), AMBI_END_
#define AMBI_ARGS_2_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_1_(r, __VA_ARGS__))
#define AMBI_ARGS_3_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_2_(r, __VA_ARGS__))
#define AMBI_ARGS_4_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_3_(r, __VA_ARGS__))
#define AMBI_ARGS_5_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_4_(r, __VA_ARGS__))
#define AMBI_ARGS_6_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_5_(r, __VA_ARGS__))
#define AMBI_ARGS_7_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_6_(r, __VA_ARGS__))
#define AMBI_ARGS_8_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_7_(r, __VA_ARGS__))
#define AMBI_ARGS_9_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_8_(r, __VA_ARGS__))
#define AMBI_ARGS_10_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_9_(r, __VA_ARGS__))
#define AMBI_ARGS_11_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_10_(r, __VA_ARGS__))
#define AMBI_ARGS_12_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_11_(r, __VA_ARGS__))
#define AMBI_ARGS_13_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_12_(r, __VA_ARGS__))
#define AMBI_ARGS_14_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_13_(r, __VA_ARGS__))
#define AMBI_ARGS_15_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_14_(r, __VA_ARGS__))
#define AMBI_ARGS_16_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_15_(r, __VA_ARGS__))
#define AMBI_ARGS_17_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_16_(r, __VA_ARGS__))
#define AMBI_ARGS_18_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_17_(r, __VA_ARGS__))
#define AMBI_ARGS_19_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_18_(r, __VA_ARGS__))
#define AMBI_ARGS_20_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_19_(r, __VA_ARGS__))
#define AMBI_ARGS_21_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_20_(r, __VA_ARGS__))
#define AMBI_ARGS_22_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_21_(r, __VA_ARGS__))
#define AMBI_ARGS_23_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_22_(r, __VA_ARGS__))
#define AMBI_ARGS_24_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_23_(r, __VA_ARGS__))
#define AMBI_ARGS_25_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_24_(r, __VA_ARGS__))
#define AMBI_ARGS_26_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_25_(r, __VA_ARGS__))
#define AMBI_ARGS_27_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_26_(r, __VA_ARGS__))
#define AMBI_ARGS_28_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_27_(r, __VA_ARGS__))
#define AMBI_ARGS_29_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_28_(r, __VA_ARGS__))
#define AMBI_ARGS_30_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_29_(r, __VA_ARGS__))
#define AMBI_ARGS_31_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_30_(r, __VA_ARGS__))
#define AMBI_ARGS_32_(r, a, ...) AMBI_ARG(a), AMBI_SCAN_(AMBI_ARGS_31_(r, __VA_ARGS__))
#define AMBI_LAUNCH_(queue, kernel, ...) ambi_launch_(queue, kernel, AMBI_SCAN_(AMBI_FIRST_(__VA_ARGS__, ~)), \
    (const ambi_arg[]){AMBI_ARGS_(__VA_ARGS__)}, AMBI_COUNT_(__VA_ARGS__))
/* clang-format on */

#endif

#endif
