/* Linked with source.cu, whose array of shared memory this one is too. */
extern __shared__ int same_parts[];

__device__ int from_library(int index) { return 10 * same_parts[1 - index]; }

/* Both files have this instance. */
namespace filter {
template <class T, unsigned N> __global__ void scale(T *x) { x[threadIdx.x] *= N; }
template __global__ void scale<int, 2>(int *);
} // namespace filter
