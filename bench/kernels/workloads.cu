/* The 14 workloads as a CUDA programmer would write them, for both Ambi and nvcc. Each takes the arguments and the
 * range of its namesake in stream.cl, reduction.cl or workloads.cl. */

constexpr int GROUP = 256, TILE = 16, WARP = 32;
constexpr unsigned WHOLE_WARP = 0xffffffff;

/* ---- The STREAM set ---- */

__device__ inline float4 operator+(float4 a, float4 b) {
    return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

__device__ inline float4 operator*(float factor, float4 a) {
    return make_float4(factor * a.x, factor * a.y, factor * a.z, factor * a.w);
}

__global__ void copy(float4 *__restrict__ out, const float4 *__restrict__ a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i];
}

__global__ void scale(float4 *__restrict__ out, const float4 *__restrict__ a, float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = factor * a[i];
}

__global__ void add(float4 *__restrict__ out, const float4 *__restrict__ a, const float4 *__restrict__ b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] + b[i];
}

__global__ void triad(float4 *__restrict__ out, const float4 *__restrict__ a, const float4 *__restrict__ b,
                      float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] + factor * b[i];
}

/* ---- Sums, in which each block takes `span` vectors ---- */

template <typename T> __device__ T warp_sum(T value) {
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2) value += __shfl_down_sync(WHOLE_WARP, value, distance);
    return value;
}

/* Thread 0 gets the sum. */
template <typename T> __device__ T block_sum(T value) {
    __shared__ T of_warps[GROUP / WARP];
    value = warp_sum(value);
    if (threadIdx.x % WARP == 0) of_warps[threadIdx.x / WARP] = value;
    __syncthreads();
    return warp_sum(threadIdx.x < GROUP / WARP ? of_warps[threadIdx.x] : T(0));
}

__global__ void __launch_bounds__(GROUP)
    dot_product(float *__restrict__ sums, const float4 *__restrict__ a, const float4 *__restrict__ b, unsigned span) {
    size_t first = (size_t)blockIdx.x * span;
    float own = 0;
    for (unsigned i = threadIdx.x; i < span; i += GROUP) {
        float4 x = a[first + i], y = b[first + i];
        own += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
    }
    own = block_sum(own);
    if (threadIdx.x == 0) sums[blockIdx.x] = own;
}

__device__ void sum_span(unsigned *__restrict__ sums, const uint4 *__restrict__ values, unsigned span) {
    values += (size_t)blockIdx.x * span;
    unsigned own = 0;
    for (unsigned i = threadIdx.x; i < span; i += GROUP) {
        uint4 four = values[i];
        own += four.x + four.y + four.z + four.w;
    }
    own = block_sum(own);
    if (threadIdx.x == 0) sums[blockIdx.x] = own;
}

__global__ void __launch_bounds__(GROUP)
    sum(unsigned *__restrict__ sums, const uint4 *__restrict__ values, unsigned span) {
    sum_span(sums, values, span);
}

/* ---- Inclusive scan ---- */

__global__ void scan_totals(unsigned *totals, const uint4 *values, unsigned span) {
    sum_span(totals, values, span);
}

__global__ void __launch_bounds__(GROUP)
    scan_spans(uint4 *out, const uint4 *values, const unsigned *totals, unsigned span) {
    __shared__ unsigned of_warps[GROUP / WARP];
    unsigned lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    unsigned carry = blockIdx.x ? totals[blockIdx.x - 1] : 0;
    for (unsigned done = 0; done < span; done += GROUP) {
        size_t i = (size_t)blockIdx.x * span + done + threadIdx.x;
        uint4 own = values[i];
        own.y += own.x;
        own.z += own.y;
        own.w += own.z;
        unsigned running = own.w;
#pragma unroll
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            unsigned earlier = __shfl_up_sync(WHOLE_WARP, running, distance);
            if (lane >= distance) running += earlier;
        }
        if (lane == WARP - 1) of_warps[warp] = running;
        __syncthreads();
        unsigned before = carry + running - own.w;
#pragma unroll
        for (unsigned other = 0; other < GROUP / WARP; other++) {
            if (other < warp) before += of_warps[other];
            carry += of_warps[other];
        }
        out[i] = make_uint4(before + own.x, before + own.y, before + own.z, before + own.w);
        __syncthreads();
    }
}

/* ---- A histogram of bytes ---- */

__global__ void histogram_clear(unsigned *bins) {
    bins[threadIdx.x] = 0;
}

__global__ void histogram(unsigned *bins, const uchar4 *__restrict__ bytes, unsigned span) {
    __shared__ unsigned counts[GROUP];
    bytes += (size_t)blockIdx.x * span;
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = threadIdx.x; i < span; i += GROUP) {
        uchar4 four = bytes[i];
        atomicAdd(&counts[four.x], 1u);
        atomicAdd(&counts[four.y], 1u);
        atomicAdd(&counts[four.z], 1u);
        atomicAdd(&counts[four.w], 1u);
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

/* ---- Square matrices and images ---- */

__global__ void transpose(float *__restrict__ out, const float *__restrict__ in, int side) {
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = in[(top + y) * side + left + x];
    __syncthreads();
    out[(left + y) * side + top + x] = tile[x][y];
}

__global__ void stencil(float *__restrict__ out, const float *__restrict__ in, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * side + x;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
        out[i] = in[i];
    else
        out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

__global__ void convolution(float *__restrict__ out, const float *__restrict__ in, const float *__restrict__ weights,
                            int side) {
    constexpr int RADIUS = 3;
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float total = 0;
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        const float *row = in + min(max(y + dy, 0), side - 1) * side;
#pragma unroll
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            total += row[min(max(x + dx, 0), side - 1)] * weights[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
    }
    out[y * side + x] = total;
}

__global__ void __launch_bounds__(TILE *TILE)
    sgemm_tiled(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b, int side) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float total = 0;
    for (int first = 0; first < side; first += TILE) {
        a_tile[y][x] = a[row * side + first + x];
        b_tile[y][x] = b[(first + y) * side + column];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++) total += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * side + column] = total;
}

/* ---- A sparse matrix in compressed rows, times a vector ---- */

__global__ void spmv(float *__restrict__ y, const int *__restrict__ row_starts, const int *__restrict__ columns,
                     const float *__restrict__ values, const float *__restrict__ x) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float total = 0;
    for (int i = row_starts[row]; i < row_starts[row + 1]; i++) total += values[i] * x[columns[i]];
    y[row] = total;
}

/* ---- Gravity between all pairs of bodies; w is the mass ---- */

__device__ inline float3 pull(float3 so_far, float4 on, float4 by, float softening) {
    float3 toward = make_float3(by.x - on.x, by.y - on.y, by.z - on.z);
    float inverse = rsqrtf(toward.x * toward.x + toward.y * toward.y + toward.z * toward.z + softening);
    float strength = by.w * inverse * inverse * inverse;
    return make_float3(so_far.x + toward.x * strength, so_far.y + toward.y * strength, so_far.z + toward.z * strength);
}

__global__ void __launch_bounds__(GROUP)
    n_body(float4 *__restrict__ accelerations, const float4 *__restrict__ bodies, unsigned count, float softening) {
    __shared__ float4 tile[GROUP];
    int own = blockIdx.x * blockDim.x + threadIdx.x;
    float4 body = bodies[own];
    float3 acceleration = make_float3(0, 0, 0);
    for (unsigned first = 0; first < count; first += GROUP) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 16
        for (int i = 0; i < GROUP; i++) acceleration = pull(acceleration, body, tile[i], softening);
        __syncthreads();
    }
    accelerations[own] = make_float4(acceleration.x, acceleration.y, acceleration.z, 0);
}
