/* Copies of structs, whose speed depends on what is known of their alignment. */

struct alignas(16) eight {
    float numbers[8];
};

extern "C" __global__ void whole_vectors(float4 *out, const float4 *in) {
    out[threadIdx.x] = in[threadIdx.x];
}

extern "C" __global__ void from_loose_floats(eight *out, const float *in) {
    __builtin_memcpy(out + threadIdx.x, in + threadIdx.x, sizeof *out);
}

/* Reverses the elements of each vector, by way of a private array and a shared one. */
template <class T> __device__ void reverse(uint4 *out, const uint4 *in) {
    constexpr unsigned COUNT = sizeof(uint4) / sizeof(T);
    __shared__ T tile[4][COUNT];
    T own[COUNT];
    *reinterpret_cast<uint4 *>(own) = in[threadIdx.x];
    for (unsigned i = 0; i < COUNT; i++) tile[threadIdx.x][i] = own[COUNT - 1 - i];
    out[threadIdx.x] = *reinterpret_cast<uint4 *>(tile[threadIdx.x]);
}

extern "C" __global__ void reverse_1(uint4 *out, const uint4 *in) {
    reverse<char>(out, in);
}

extern "C" __global__ void reverse_2(uint4 *out, const uint4 *in) {
    reverse<short>(out, in);
}

extern "C" __global__ void reverse_4(uint4 *out, const uint4 *in) {
    reverse<float>(out, in);
}
