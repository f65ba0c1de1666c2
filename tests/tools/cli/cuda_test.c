/* The commands on CUDA sources. tests/cuda has the values that their kernels give. */
#include "tests/tools/cli/shell.h"

#include <stdint.h>
#include <string.h>

TestSuite(cuda, .init = enter_folder, .fini = leave_folder);

#define COMPILE "ambi compile k.cu -o k.spv"

static void write_source(const char *text) {
    write_file("k.cu", text, strlen(text));
}

Test(cuda, kernels_go_by_their_names_in_the_source) {
    write_source("namespace n { template <int N> __global__ void count(int *out) {\n"
                 "    *out = N + __CUDA_ARCH__;\n"
                 "    printf(\"%d %lld %s\\n\", threadIdx.x, 1LL << 40, \"text\");\n"
                 "} }\n"
                 "int main() { n::count<7><<<1, 1>>>(nullptr); }\n");
    cr_expect_str_empty(shell(0, COMPILE " -- -g -O3 -arch=sm_80 -Xcompiler -Wall --expt-relaxed-constexpr").err);
    const char *listing = shell(0, "ambi inspect k.spv").out;
    expect_text(listing, "kernel n::count<7>(int*)\n  symbol _ZN1n5countILi7EEEvPi\n");
    expect_text(listing, "global int* out ");
    expect_text(shell(0, "ambi run k.spv count --global 1 out:out:4").out, "0 1099511627776 text\n");
    expect_file("out", &(int32_t){807}, sizeof(int32_t));
}

Test(cuda, the_options_of_a_makefile_for_nvcc_are_taken) {
    write_source("static_assert(__CUDA_ARCH__ == 860); __global__ void k() {}");
    shell(0,
          COMPILE " -- -arch sm_86 --std=c++17 -G -dc -m64 -ccbin g++ --ptxas-options=-v -Wno-deprecated-gpu-targets");
    shell(0, COMPILE " -- -gencode arch=compute_70,code=sm_70 --generate-code=arch=compute_86,code=sm_86 -rdc true");
    expect_refusal(1, COMPILE " -- -Xcompiler", "needs a value");
}

Test(cuda, a_tail_call_is_a_loop_in_a_build_for_debugging_too) {
    write_source("__device__ int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }\n"
                 "__global__ void k(int *x) { *x = gcd(x[0], x[1]); }\n");
    shell(0, COMPILE " -- -O0 -G && ambi translate k.spv --target nvidia");
}

Test(cuda, only_a_trap_is_a_trap) {
    write_source("__device__ int set(int *x) { *x += 5; }\n"
                 "__global__ void k(int *x, int n) {\n"
                 "    if (n < 0) __builtin_unreachable();\n"
                 "    asm volatile(\"\" ::: \"memory\");\n"
                 "    set(x);\n"
                 "#ifdef TRAP\n"
                 "    if (n) __trap();\n"
                 "#endif\n"
                 "}\n");
    cr_expect_null(strstr(shell(0, COMPILE " && ambi translate k.spv --target nvidia").out, "trap"));
    shell(0, COMPILE " -- -DTRAP && ambi run k.spv k --global 1 out:out:4 0");
    expect_file("out", &(int32_t){5}, sizeof(int32_t));
    expect_text(shell(1, "ambi run k.spv k --global 1 out:out:4 1").err, "reached a trap, in");
}

Test(cuda, what_is_not_offered_is_named) {
    static const char *const sources[][2] = {
        {"#include <cub/cub.cuh>", "one of NVIDIA's libraries"},
        {"__global__ void k(int *x) { asm(\"\\n\\tmov.u32 %0, %%laneid;\" : \"=r\"(*x)); }",
         "inline PTX, which SPIR-V cannot hold; write it in C++ or with intrinsics: \"mov.u32"},
        {"__global__ void k(float *x) { asm(\"abs.f32 %0, %0;\" : \"+f\"(*x)); }", "inline PTX"},
        {"__global__ void k(cudaTextureObject_t image) {}", "textures and surfaces are not supported"},
        {"__global__ void k(long *x) { *x = (__int128)*x * *x >> 64; }", "kernels have no __int128"},
        {"__global__ void k(int *x) { *x = ((int *)alloca(x[1]))[x[2]]; }", "kernels have no alloca()"},
        {"__global__ void __cluster_dims__(2, 1, 1) k() {}", "clusters of blocks"},
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        write_source(sources[i][0]);
        expect_refusal(1, COMPILE, sources[i][1]);
    }
    expect_refusal(1, COMPILE " --producer llvm-spirv", "needs the producer 'clang'");
    expect_refusal(1, COMPILE " -- --target=x86_64-w64-mingw32", "a clang for Windows cannot compile CUDA");
    write_source("__global__ void k(int **x) { *x = new int; }");
    expect_text(shell(1, COMPILE "; ambi inspect k.spv").err, "kernels have no heap");
}

/* A tag is the top three bits of an address. */
Test(cuda, pointers_are_tagged_only_if_a_shared_one_is_stored) {
    write_source("struct node { node *next; float *value; };\n"
                 "__device__ __noinline__ float *value_of(const node &n) { return n.next->value; }\n"
                 "__global__ void k(node first, node *rest, float *out) {\n"
                 "    __shared__ float tile[8];\n"
                 "    for (float *at = tile; at < tile + 8; at++) *at = *value_of(first) + *value_of(*rest++);\n"
                 "    *out = tile[threadIdx.x];\n"
                 "#ifdef STORE\n"
                 "    rest->value = tile;\n"
                 "#endif\n"
                 "}\n");
    shell(1, COMPILE " && ambi translate k.spv --target nvidia >k.cl || exit 2; grep '>> 61' k.cl");
    shell(0, COMPILE " -- -DSTORE && ambi translate k.spv --target nvidia | grep '>> 61'");
}

/* This is how clang, run by hand, makes a CUDA kernel's pointers generic. */
Test(cuda, a_pointer_keeps_its_space_through_an_integer) {
    static const char source[] = "kernel void k(global float *out, global ulong *address) {\n"
                                 "    local float tile[8];\n"
                                 "    *address = (ulong)(generic float *)tile;\n"
                                 "    *(generic float *)(ulong)out = 1;\n"
                                 "}\n";
    write_file("k.cl", source, sizeof source - 1);
    const char *code =
        shell(0, "ambi compile k.cl -o k.spv -- -cl-std=CL2.0 && ambi translate k.spv --target nvidia").out;
    cr_expect_null(strstr(code, ">> 61"));
}

Test(cuda, nvidia_adds_floats_itself_and_fuses_only_where_allowed) {
    write_source("__global__ void k(float *x) { atomicAdd(x, x[1] * x[2] + x[3]); }");
    const char *code = shell(0, COMPILE " && ambi translate k.spv --target nvidia").out;
    expect_text(code, "atom.global.add.f32");
    cr_expect_null(strstr(code, "atomic_cmpxchg"));
    cr_expect_null(strstr(code, "mul.rn"));
    expect_text(shell(0, COMPILE " -- --fmad=false && ambi translate k.spv --target nvidia").out, "mul.rn");
}

Test(cuda, other_sources_keep_denormal_sums_on_nvidia) {
    static const char source[] =
        "__attribute__((overloadable)) float __spirv_AtomicFAddEXT(global float *, int, int, float);\n"
        "kernel void k(global float *x) { __spirv_AtomicFAddEXT(x, 1, 0, x[1]); }\n";
    write_file("k.cl", source, sizeof source - 1);
    const char *code = shell(0, "ambi compile k.cl -o k.spv && ambi translate k.spv --target nvidia").out;
    expect_text(code, "atom.global.add.f32");
    expect_text(code, "atomic_cmpxchg");
}
