/* See tests/support/products.h. */
#include <ambi/device/matrix.h>

enum { ROOM = 2048, MAX_GAP = 16, R = AMBI_ROW_MAJOR, C = AMBI_COLUMN_MAJOR };

#define STRIDE(layout, rows, columns) ((layout == R ? columns : rows) + gap)
#define EXTENT(layout, rows, columns) (rows * columns + (layout == R ? rows : columns) * MAX_GAP)

/* The factors come straight from their buffers, or by way of local memory. Every device has 32 KiB of that, and
 * emulated sub-groups need some. */
#define DIRECT(held, factor, extent) global const held *factor##_at = factor + first
#define STAGED(held, factor, extent)                                                                                   \
    local uint4 factor##_copy[(ROOM + extent) * sizeof(held) / 16];                                                    \
    for (uint i = get_local_id(0); i < sizeof factor##_copy / 16; i += get_local_size(0))                              \
        ambi_copy_start(factor##_copy + i, (global const uint4 *)factor + i, 16);                                      \
    ambi_copy_commit();                                                                                                \
    ambi_copy_wait(0);                                                                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    local const held *factor##_at = (local const held *)factor##_copy + first

#define PLAIN(d, a, b, c)                                                                                              \
    ambi_matrix_multiply_add(d, a, b, c);                                                                              \
    for (int i = 0; i < ambi_matrix_length(d); i++) d.x[i] += 2 * ambi_matrix_row(d, i) + ambi_matrix_column(d, i)

#define PRODUCT(name, m, n, k, a_type, a_layout, b_type, b_layout, c_type, c_layout, WAY, MULTIPLY)                    \
    AMBI_MATRIX_TYPE(name##_a, AMBI_MATRIX_A, a_type, m, k);                                                           \
    AMBI_MATRIX_TYPE(name##_b, AMBI_MATRIX_B, b_type, k, n);                                                           \
    AMBI_MATRIX_TYPE(name##_c, AMBI_MATRIX_ACCUMULATOR, c_type, m, n);                                                 \
    kernel void name(global c_type *d, global const a_type *a, global const b_type *b, global const c_type *c,         \
                     uint gap) {                                                                                       \
        size_t first = get_local_id(0) / AMBI_MATRIX_LANES * ROOM;                                                     \
        WAY(a_type, a, EXTENT(a_layout, m, k));                                                                        \
        WAY(b_type, b, EXTENT(b_layout, k, n));                                                                        \
        name##_a left;                                                                                                 \
        name##_b right;                                                                                                \
        name##_c sum;                                                                                                  \
        ambi_matrix_load(left, a_at, STRIDE(a_layout, m, k), a_layout);                                                \
        ambi_matrix_load(right, b_at, STRIDE(b_layout, k, n), b_layout);                                               \
        ambi_matrix_load(sum, c + first, STRIDE(c_layout, m, n), c_layout);                                            \
        MULTIPLY(sum, left, right, sum);                                                                               \
        ambi_matrix_store(sum, d + first, STRIDE(c_layout, m, n), c_layout);                                           \
    }

typedef ushort bfloat16;
typedef float tf32;

PRODUCT(halves, 16, 16, 16, half, R, half, C, float, R, DIRECT, PLAIN)
PRODUCT(staged_halves, 32, 16, 32, half, C, half, R, half, C, STAGED, PLAIN)
PRODUCT(staged_bfloats, 8, 32, 16, bfloat16, R, bfloat16, C, float, R, STAGED, PLAIN)
PRODUCT(staged_tf32, 16, 16, 8, tf32, R, tf32, C, float, C, STAGED, PLAIN)
PRODUCT(staged_bytes, 16, 8, 32, char, R, uchar, C, int, R, STAGED, ambi_matrix_multiply_add_sat)
PRODUCT(odd_floats, 5, 11, 7, float, C, float, R, float, R, DIRECT, PLAIN)

AMBI_MATRIX_TYPE(line, AMBI_MATRIX_ACCUMULATOR, uint, 1, 8);

kernel void group_size(global uint *out) {
    line sizes;
    ambi_matrix_fill(sizes, get_local_size(0) * get_local_size(1) * get_local_size(2));
    ambi_matrix_store(sizes, out, 8, AMBI_ROW_MAJOR);
}

#undef AMBI_MATRIX_LANES
#define AMBI_MATRIX_LANES 16
PRODUCT(narrow_halves, 8, 16, 16, half, R, half, R, float, R, DIRECT, PLAIN)

#undef AMBI_MATRIX_LANES
#define AMBI_MATRIX_LANES 8
PRODUCT(narrow_bytes, 3, 12, 32, uchar, R, char, R, int, R, DIRECT, PLAIN)

/* Has a matrix of 8 lanes. */
kernel __attribute__((intel_reqd_sub_group_size(16))) void mismatched(global int *out) {
    narrow_bytes_c zeros;
    ambi_matrix_fill(zeros, 0);
    ambi_matrix_store(zeros, out, 12, AMBI_ROW_MAJOR);
}
