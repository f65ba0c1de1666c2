/* Each kernel stores a row for each function, in the order of integers.c, with a column for each triple of operands. */

#define PUT(n, result) ((global ulong##n *)out)[row++ * get_global_size(0) + column] = convert_ulong##n(result);

#define KERNEL(type, n)                                                                                                \
    kernel void of_##type##n(global ulong *out, global const long##n *operands) {                                      \
        size_t column = get_global_id(0), row = 0;                                                                     \
        type##n a = convert_##type##n(operands[column]);                                                               \
        type##n b = convert_##type##n(operands[column + get_global_size(0)]);                                          \
        type##n c = convert_##type##n(operands[column + 2 * get_global_size(0)]);                                      \
        PUT(n, abs(a))                                                                                                 \
        PUT(n, abs_diff(a, b))                                                                                         \
        PUT(n, add_sat(a, b))                                                                                          \
        PUT(n, sub_sat(a, b))                                                                                          \
        PUT(n, hadd(a, b))                                                                                             \
        PUT(n, rhadd(a, b))                                                                                            \
        PUT(n, mul_hi(a, b))                                                                                           \
        PUT(n, mad_hi(a, b, c))                                                                                        \
        PUT(n, mad_sat(a, b, c))                                                                                       \
        PUT(n, rotate(a, b))                                                                                           \
        PUT(n, clz(a))                                                                                                 \
        PUT(n, popcount(a))                                                                                            \
        PUT(n, convert_char##n##_sat(a))                                                                               \
        PUT(n, convert_uchar##n##_sat(a))                                                                              \
        PUT(n, convert_short##n##_sat(a))                                                                              \
        PUT(n, convert_ushort##n##_sat(a))                                                                             \
        PUT(n, convert_int##n##_sat(a))                                                                                \
        PUT(n, convert_uint##n##_sat(a))                                                                               \
        PUT(n, convert_long##n##_sat(a))                                                                               \
        PUT(n, convert_ulong##n##_sat(a))                                                                              \
    }

#define KERNELS(type) KERNEL(type, ) KERNEL(type, 4) KERNEL(u##type, ) KERNEL(u##type, 4)

KERNELS(char)
KERNELS(short)
KERNELS(int)
KERNELS(long)
