/* Loops whose unrolling matters. */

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
