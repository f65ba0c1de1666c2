/* c = a * transposed b, for square row-major matrices: halves in, floats out. */
#include "shape.h"

#include <ambi/device/matrix.h>

enum { TILE = 16, TILES = HGEMM_SQUARE / TILE, CHUNK = 8 /* halves in one copy */ };

AMBI_MATRIX_TYPE(a_tile, AMBI_MATRIX_A, half, TILE, TILE);
AMBI_MATRIX_TYPE(b_tile, AMBI_MATRIX_B, half, TILE, TILE);
AMBI_MATRIX_TYPE(c_tile, AMBI_MATRIX_ACCUMULATOR, float, TILE, TILE);

/* Starts one of several parts of the copy of a slice. In each round, every work-item copies a chunk. */
static void start_slice(local half *stage, global const half *a, global const half *b, uint side, uint squares,
                        uint depth, uint part, uint parts) {
    uint chunks = depth / CHUNK, at_once = 2 * squares * HGEMM_LANES / chunks, stride = depth + HGEMM_PADDING;
    uint row = (uint)get_local_id(0) / chunks, column = (uint)get_local_id(0) % chunks * CHUNK;
#pragma unroll
    for (uint top = 0; top < HGEMM_BLOCK_ROWS + squares * HGEMM_SQUARE; top += at_once) {
        if (top / at_once % parts != part) continue;
        global const half *rows = top < HGEMM_BLOCK_ROWS ? a + top * side : b + (top - HGEMM_BLOCK_ROWS) * side;
        ambi_copy_start(stage + (top + row) * stride + column, rows + (row * side + column), CHUNK * sizeof(half));
    }
}

static void load_tiles(a_tile *a, b_tile *b, local const half *a_rows, local const half *b_rows, uint stride) {
    for (uint i = 0; i < TILES; i++) {
        ambi_matrix_load(a[i], a_rows + i * TILE * stride, stride, AMBI_ROW_MAJOR);
        ambi_matrix_load(b[i], b_rows + i * TILE * stride, stride, AMBI_COLUMN_MAJOR);
    }
}

/* Two things run ahead of the products: copies into the other stages, and the loads of the next tiles. */
static void multiply(global float *c, global const half *a, global const half *b, uint side, local half *memory,
                     uint squares, uint depth, uint stages) {
    uint steps = depth / TILE, stride = depth + HGEMM_PADDING;
    uint stage_size = (HGEMM_BLOCK_ROWS + squares * HGEMM_SQUARE) * stride;
    size_t top = (get_group_id(2) * get_num_groups(0) + get_group_id(0)) * HGEMM_BLOCK_ROWS;
    size_t left = get_group_id(1) * squares * HGEMM_SQUARE;
    uint square = (uint)get_local_id(0) / HGEMM_LANES, row = square % 2 * HGEMM_SQUARE,
         column = square / 2 * HGEMM_SQUARE;
    local const half *a_rows = memory + row * stride, *b_rows = memory + (HGEMM_BLOCK_ROWS + column) * stride;
    a += top * side;
    b += left * side;

    c_tile sums[TILES][TILES];
    for (uint i = 0; i < TILES; i++)
        for (uint j = 0; j < TILES; j++) ambi_matrix_fill(sums[i][j], 0);

    for (uint i = 0; i + 1 < stages; i++) {
        start_slice(memory + i * stage_size, a + i * depth, b + i * depth, side, squares, depth, 0, 1);
        ambi_copy_commit();
    }
    ambi_copy_wait(stages - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    a_tile a_tiles[2][TILES];
    b_tile b_tiles[2][TILES];
    load_tiles(a_tiles[0], b_tiles[0], a_rows, b_rows, stride);

    for (uint k = 0, current = 0, vacant = stages - 1; k < side; k += depth) {
        uint ahead = min(k + (stages - 1) * depth, side - depth); /* at the end, a needless copy spares a branch */
#pragma unroll
        for (uint step = 0; step < steps; step++) {
            if (step + 1 < steps) {
                start_slice(memory + vacant * stage_size, a + ahead, b + ahead, side, squares, depth, step, steps - 1);
            } else {
                ambi_copy_commit();
                ambi_copy_wait(stages - 2);
                barrier(CLK_LOCAL_MEM_FENCE);
                vacant = current;
                current = current + 1 < stages ? current + 1 : 0;
            }
            uint next = current * stage_size + (step + 1) % steps * TILE;
            load_tiles(a_tiles[~step & 1], b_tiles[~step & 1], a_rows + next, b_rows + next, stride);
            for (uint i = 0; i < TILES; i++)
                for (uint j = 0; j < TILES; j++)
                    ambi_matrix_multiply_add(sums[i][j], a_tiles[step & 1][i], b_tiles[step & 1][j], sums[i][j]);
        }
    }

    ambi_copy_wait(0);
    c += (top + row) * side + left + column;
    for (uint i = 0; i < TILES; i++)
        for (uint j = 0; j < TILES; j++)
            ambi_matrix_store(sums[i][j], c + (size_t)i * TILE * side + j * TILE, side, AMBI_ROW_MAJOR);
}

#define KERNEL(name, shape) KERNEL_WITH(name, shape)
#define KERNEL_WITH(name, squares, depth, stages)                                                                      \
    kernel __attribute__((reqd_work_group_size(2 * squares * HGEMM_LANES, 1, 1))) void name(                           \
        global float4 *c, global const half8 *a, global const half8 *b, uint side, local half8 *memory) {              \
        multiply((global float *)c, (global const half *)a, (global const half *)b, side, (local half *)memory,        \
                 squares, depth, stages);                                                                              \
    }

KERNEL(hgemm_large, HGEMM_LARGE)
KERNEL(hgemm_small, HGEMM_SMALL)
