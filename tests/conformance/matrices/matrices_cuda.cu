// See tests/support/products.h.
#include <cuda_pipeline.h>
#include <mma.h>

using namespace nvcuda;

constexpr int room = 2048;

// A warp fills its own part of shared memory and reads it at once, as code for NVIDIA's chips does. It also knows where
// those have an accumulator's elements.
template <int m, int n, int k, class Factor, class Sum>
__device__ void multiply(Sum *d, const Factor *a, const Factor *b, const Sum *c, unsigned gap) {
    __shared__ __align__(32) Factor copy[2][room];
    unsigned warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize, first = warp * room;
    for (unsigned i = 4 * lane; i < room; i += 4 * warpSize)
        __pipeline_memcpy_async(&copy[warp][i], b + first + i, 4 * sizeof(Factor));
    __pipeline_commit();
    __pipeline_wait_prior(0);

    wmma::fragment<wmma::matrix_a, m, n, k, Factor, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, m, n, k, Factor, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, m, n, k, Sum> given, sum;
    wmma::load_matrix_sync(left, a + first, k + gap);
    wmma::load_matrix_sync(right, copy[warp], n + gap);
    wmma::load_matrix_sync(given, c + first, m + gap, wmma::mem_col_major);
    wmma::fill_fragment(sum, 0);
    wmma::mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; i++) {
        unsigned row = lane / 4 + i / 2 % (m / 8) * 8, column = lane % 4 * 2 + i % 2 + i / (m / 4) * 8;
        sum.x[i] = sum.x[i] + given.x[i] + Sum(2 * row + column);
    }
    wmma::store_matrix_sync(d + first, sum, m + gap, wmma::mem_col_major);
}

__global__ void halves(float *d, const half *a, const half *b, const float *c, unsigned gap) {
    multiply<16, 16, 16>(d, a, b, c, gap);
}

__global__ void bfloats(float *d, const __nv_bfloat16 *a, const __nv_bfloat16 *b, const float *c, unsigned gap) {
    multiply<32, 8, 16>(d, a, b, c, gap);
}
