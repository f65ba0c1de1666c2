/* Copies of structs, whose speed depends on their alignment. */

extern "C" __global__ void whole_vectors(float4 *out, const float4 *in) {
    out[threadIdx.x] = in[threadIdx.x];
}

extern "C" __global__ void from_loose_floats(float4 *out, const float *in) {
    __builtin_memcpy(out + threadIdx.x, in + threadIdx.x, sizeof *out);
}
