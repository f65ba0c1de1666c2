/* Neither the load nor the store may compile. */
#include <ambi/device/matrix.h>

AMBI_MATRIX_TYPE(tile, AMBI_MATRIX_ACCUMULATOR, float, 16, 16);

kernel void copy(global half *out, global const int *in) {
    tile floats;
    ambi_matrix_load(floats, in, 16, AMBI_ROW_MAJOR);
    ambi_matrix_store(floats, out, 16, AMBI_ROW_MAJOR);
}
