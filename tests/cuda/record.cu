/* Runs every case and prints its result. Built by nvcc, this makes nvcc.txt:
 *
 *     nvcc -std=c++17 --expt-relaxed-constexpr -arch=sm_90 record.cu -o record && ./record >nvcc.txt
 *
 * With an argument it prints every word of exact results too, and the suite can then say which one differs. The suite
 * takes its kernels from this same file, host code and all. */
#include "cases.h"
#include "kernels/algorithms.cuh"
#include "kernels/language.cuh"
#include "kernels/numbers.cuh"

#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

static std::vector<uint64_t> run(const void *kernel, launch_shape shape) {
    std::vector<uint32_t> input(INPUT_WORDS);
    std::vector<uint64_t> output(OUTPUT_WORDS);
    make_input(input.data());
    void *in, *out;
    check(cudaMalloc(&in, sizeof(uint32_t[INPUT_WORDS])));
    check(cudaMalloc(&out, sizeof(uint64_t[OUTPUT_WORDS])));
    check(cudaMemcpy(in, input.data(), sizeof(uint32_t[INPUT_WORDS]), cudaMemcpyHostToDevice));
    check(cudaMemset(out, 0, sizeof(uint64_t[OUTPUT_WORDS])));
#define ADDRESS(member) (void *)&further.member
    void *arguments[] = {&in, &out, FOR_EACH_FURTHER(ADDRESS)};
    dim3 grid(shape.grid[0], shape.grid[1], shape.grid[2]), block(shape.block[0], shape.block[1], shape.block[2]);
    check(cudaLaunchKernel(kernel, grid, block, arguments, shape.shared_bytes));
    check(cudaMemcpy(output.data(), out, sizeof(uint64_t[OUTPUT_WORDS]), cudaMemcpyDeviceToHost));
    check(cudaFree(in));
    check(cudaFree(out));
    return output;
}

static void record(const char *name, const void *kernel, launch_shape shape, bool in_full) {
    std::vector<uint64_t> output = run(kernel, shape);
    const double *numbers = (const double *)output.data();
    printf("%s", name);
    if (shape.tolerance) {
        for (int i = 0; i <= numbers[0]; i++) printf(" %.*g", shape.tolerance > 1e-8 ? 9 : 17, numbers[i]);
    } else {
        printf(" %llx", (u64)digest(output.data()));
        for (int i = 0; in_full && i < OUTPUT_WORDS; i++) printf(" %llx", (u64)output[i]);
    }
    printf("\n");
}

int main(int argc, char **) {
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    printf("# From record.cu, with nvcc %d.%d on an %s.\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, device.name);
#define CASE(suite, name, kernel, ...) record(#name, (const void *)kernel, {__VA_ARGS__}, argc > 1);
#include "cases.def"
}
