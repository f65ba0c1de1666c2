/* Kernels of the kinds that people write. */
#include "common.cuh"

KERNEL(saxpy) {
    float *y = reinterpret_cast<float *>(out);
    for (size_t i = thread_id(); i < 1000; i += gridDim.x * blockDim.x)
        y[i] = 2.5f * whole(in[i]) + whole(in[i + 1000]);
}

KERNEL(transpose) {
    __shared__ unsigned tile[16][17];
    unsigned x = blockIdx.x * 16, y = blockIdx.y * 16;
    for (unsigned row = threadIdx.y; row < 16; row += blockDim.y)
        tile[row][threadIdx.x] = in[(y + row) * 64 + x + threadIdx.x];
    __syncthreads();
    for (unsigned row = threadIdx.y; row < 16; row += blockDim.y)
        out[(x + row) * 32 + y + threadIdx.x] = tile[threadIdx.x][row];
}

template <int TILE> __global__ void __launch_bounds__(TILE *TILE, 2) multiply(const unsigned *in, u64 *out) {
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    const int size = gridDim.x * TILE, row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int start = 0; start < size; start += TILE) {
        a[threadIdx.y][threadIdx.x] = whole(in[row * size + start + threadIdx.x]);
        b[threadIdx.y][threadIdx.x] = whole(__ldg(&in[(size + start + threadIdx.y) * size + column]));
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++) sum += a[threadIdx.y][k] * b[k][threadIdx.x];
        __syncthreads();
    }
    out[row * size + column] = __float_as_uint(sum);
}
INSTANTIATE(multiply<8>);

template <class T> struct shared_memory {
    __device__ operator T *() {
        extern __shared__ int words[];
        return (T *)words;
    }
};

template <class T> KERNEL(reduce) {
    T *sums = shared_memory<T>();
    sums[threadIdx.x] = whole(in[thread_id()]);
    for (unsigned step = blockDim.x / 2; step > 0; step >>= 1) {
        __syncthreads();
        if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
    }
    if (threadIdx.x == 0) atomicAdd((T *)out, sums[0]);
}
INSTANTIATE(reduce<int>);
INSTANTIATE(reduce<double>);

KERNEL(scan) {
    __shared__ unsigned first[64], second[64];
    unsigned *from = first, *to = second, t = threadIdx.x;
    from[t] = in[thread_id()] >> 8;
    for (unsigned offset = 1; offset < blockDim.x; offset *= 2) {
        __syncthreads();
        to[t] = from[t] + (t >= offset ? from[t - offset] : 0);
        unsigned *spare = from;
        from = to, to = spare;
    }
    out[thread_id()] = from[t];
}

namespace sorting {
namespace {

struct entry {
    unsigned short key, origin;
};

__device__ void order(entry &a, entry &b, bool ascends) {
    entry old = a;
    if ((a.key > b.key) == ascends) a = b, b = old;
}

KERNEL(bitonic) {
    __shared__ entry entries[128];
    unsigned t = threadIdx.x;
    entries[t] = {(unsigned short)in[thread_id()], (unsigned short)t};
    __syncthreads();
    for (unsigned run = 2; run <= blockDim.x; run *= 2) {
        for (unsigned gap = run / 2; gap; gap /= 2) {
            if ((t ^ gap) > t) order(entries[t], entries[t ^ gap], !(t & run));
            __syncthreads();
        }
    }
    out[thread_id()] = entries[t].key << 8 | entries[t].origin;
}

} // namespace
} // namespace sorting

KERNEL(histogram) {
    __shared__ unsigned bins[64];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_id(); i < 4096; i += gridDim.x * blockDim.x) {
        uchar4 pixel = ((const uchar4 *)in)[i];
        atomicAdd(&bins[(pixel.x + 2 * pixel.y + pixel.w) / 16], 1);
    }
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__constant__ float taps[5] = {1, -4, 6.5f, -4, 0.25f};

KERNEL(convolve) {
    __shared__ float line[64 + 4];
    for (unsigned i = threadIdx.x; i < 68; i += blockDim.x) line[i] = whole(in[blockIdx.x * 64 + i]);
    __syncthreads();
    float sum = 0;
#pragma unroll 5
    for (int k = 0; k < 5; k++) sum += taps[k] * line[threadIdx.x + k];
    writer(out, 1)(sum);
}

__device__ unsigned finished_blocks;

KERNEL(finish_in_last_block) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        out[1 + blockIdx.x] = in[blockIdx.x];
        __threadfence();
        is_last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x) atomicAdd(out, __ldcg(out + 1 + threadIdx.x));
}

__device__ unsigned slots[256];

/* Which slot a key gets depends on timing, so only the new keys are summed. */
KERNEL(insert_keys) {
    unsigned key = in[thread_id()] % 150 + 1, slot = key * 2654435761U >> 24, found;
    while ((found = atomicCAS(&slots[slot], 0, key)) != 0 && found != key) slot = (slot + 1) % 256;
    if (found == 0) atomicAdd(out, 1ULL << 32 | key);
}

KERNEL(mandelbrot) {
    int column = thread_id(), row = blockIdx.y * blockDim.y + threadIdx.y, steps = 0;
    float2 c = make_float2(column / 12.0f - 2, row / 7.0f - 1.1f), z = c;
    for (; steps < 200 && fmaf(z.x, z.x, __fmul_rn(z.y, z.y)) < 4; steps++)
        z = {__fadd_rn(__fmul_rn(z.x, z.x) - __fmul_rn(z.y, z.y), c.x), fmaf(2 * z.x, z.y, c.y)};
    out[row * 32 + column] = (u64)steps << 32 | __float_as_uint(z.x);
}

static __device__ const unsigned char box[16] = {6, 11, 0, 13, 8, 3, 15, 4, 1, 14, 10, 7, 12, 5, 9, 2};

static __device__ __forceinline__ unsigned rotate(unsigned x, unsigned count) { return x << count | x >> (32 - count); }

KERNEL(encrypt) {
    const unsigned key[4] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    uint2 block = ((const uint2 *)in)[threadIdx.x];
    for (int round = 0; round < 24; round++) {
        unsigned mixed = rotate(block.y + key[round & 3], block.y & 31), substituted = 0;
        for (int shift = 0; shift < 32; shift += 4) substituted |= (unsigned)box[mixed >> shift & 15] << shift;
        block = make_uint2(block.y, block.x ^ substituted);
    }
    ((uint2 *)out)[threadIdx.x] = block;
}

struct node {
    unsigned key;
    node *children[2];
};
__device__ node nodes[64], *root;

KERNEL(search_tree) {
    for (int i = 0; threadIdx.x == 0 && i < 64; i++) {
        node **place = &root;
        while (*place) place = &(*place)->children[in[i] > (*place)->key];
        *place = &(nodes[i] = {in[i], {nullptr, nullptr}});
    }
    __syncthreads();
    const node *stack[16], **top = stack;
    u64 smaller = 0;
    for (*top++ = root; top != stack;) {
        const node *at = *--top;
        smaller += at->key < in[100 + threadIdx.x] ? at - nodes : 0;
        for (const node *child : at->children)
            if (child) *top++ = child;
    }
    out[threadIdx.x] = smaller;
}

KERNEL(sum_in_warps) {
    unsigned word = in[thread_id()];
    __half2 sums = __floats2half2_rn(whole(word), whole(word >> 8));
    for (int distance = warpSize / 2; distance; distance /= 2) sums += __shfl_xor_sync(~0U, sums, distance);
    __nv_bfloat16 next = __shfl_down_sync(~0U, __float2bfloat16(whole(word)), 1, 8);
    writer(out, 4)(sums.x, sums.y, next, __ballot_sync(~0U, word & 1));
}

KERNEL(attract) {
    extern __shared__ float4 bodies[];
    const unsigned *own = in + 4 * threadIdx.x;
    float4 self = bodies[threadIdx.x] = {whole(own[0]), whole(own[1]), whole(own[2]), own[3] * 0x1p-24f};
    __syncthreads();
    float3 pull = {};
    for (unsigned i = 0; i < blockDim.x; i++) {
        float4 other = bodies[i];
        float3 way = make_float3(other.x - self.x, other.y - self.y, other.z - self.z);
        float nearness = rsqrtf(way.x * way.x + way.y * way.y + way.z * way.z + 0.5f);
        float strength = other.w * nearness * nearness * nearness;
        pull.x += way.x * strength, pull.y += way.y * strength, pull.z += way.z * strength;
    }
    approximately(out, norm3df(pull.x, pull.y, pull.z));
}
