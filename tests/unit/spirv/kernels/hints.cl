/* Loops whose unrolling matters, and tiles whose alignment does. */

kernel void hinted(global int *out, int n) {
#pragma unroll
    for (int i = 0; i < 5; i++) out[i] += n;
#pragma unroll 3
    for (int i = 0; i < n; i++) out[i] *= 3;
#pragma nounroll
    do out[n] ^= n;
    while (--n > 0);
}

kernel void over_a_tile(global float3 *out, local float *tile) {
    float3 sum = 1;
    for (uint i = 0; i < 256; i++) sum += tile[i] * sum;
    *out = sum;
}

#define REVERSE_THROUGH(count)                                                                                         \
    local float tile[count];                                                                                           \
    tile[get_local_id(0)] = *out;                                                                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    *out = tile[count - 1 - get_local_id(0)]

kernel void small_tile(global float *out) {
    REVERSE_THROUGH(64);
}

kernel void largest_tile(global float *out) {
    REVERSE_THROUGH(12287);
}

kernel void tile_and_argument(global float *out, local float *more) {
    REVERSE_THROUGH(64);
    *out += *more;
}
