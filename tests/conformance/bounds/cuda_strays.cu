#line 1 "strays.cu"
struct row {
    float *values;
    __device__ float &operator[](int i) const {
        return values[i];
    }
};

__global__ void gather(row sums, int shared_index, int sum_index) {
    extern __shared__ float values[];
    values[threadIdx.x] = 1;
    __syncthreads();
    float value = values[shared_index];
    atomicAdd(&sums[sum_index], value);
}
