/* The parts of the language. */
#include "common.cuh"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cuComplex.h>
#include <limits>
#include <tuple>

KERNEL(indices) {
    dim3 size = blockDim;
    uint3 block = blockIdx;
    unsigned within = (threadIdx.z * size.y + threadIdx.y) * size.x + threadIdx.x;
    unsigned before = ((block.z * gridDim.y + block.y) * gridDim.x + block.x) * size.x * size.y * size.z;
    assert(block.z < gridDim.z);
    out[before + within] =
        threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z + 1000 * (block.x + 10 * block.y + 100 * block.z);
}

struct padded_struct {
    char letter;
    double weight;
    short counts[3];
    bool is_set;
};

__global__ void values(const unsigned *, u64 *out, bool flag, signed char tiny, padded_struct padded, float4 quad,
                       short small, long long large) {
    padded.counts[threadIdx.x % 3] += threadIdx.x; /* each thread has its own copy */
    writer(out, 16)(flag, !flag, tiny, padded.letter, padded.weight, padded.counts[0], padded.counts[1],
                    padded.counts[2], padded.is_set, quad.x, quad.w, small, large);
}

template <class... T> __device__ void put_layouts(writer &put) { put(sizeof(T) << 8 | alignof(T)...); }

KERNEL(vectors) {
    writer put(out, 40);
    put_layouts<char1, char2, char3, char4, short2, short3, ushort4, int2, uint3, int4, long2, ulonglong1, longlong2,
                float2, float3, float4, double2, double3, dim3, __half, __half2, __nv_bfloat162>(put);
    int4 quad = ((const int4 *)in)[threadIdx.x];
    short3 triple = ((const short3 *)in)[threadIdx.x];
    char2 pair = __ldg((const char2 *)in + threadIdx.x);
    struct {
        char before;
        float2 middle;
        char3 after;
        double2 last;
    } mixed = {1, {2, 3}, {4, 5, 6}, {7, 8}};
    put(quad.x, quad.w, (&quad.x)[threadIdx.x % 4], triple.z, pair.y, sizeof mixed,
        (char *)&mixed.last - &mixed.before);
    ((ulonglong2 *)out)[1000 + threadIdx.x] = make_ulonglong2(quad.y, mixed.after.z);
}

extern __shared__ unsigned char shared_bytes[];

__device__ __noinline__ unsigned second_byte(unsigned word) { return shared_bytes[4 * word + 1]; }

KERNEL(aliases) {
    extern __shared__ unsigned shared_words[];
    extern __shared__ __align__(16) double shared_doubles[];
    __shared__ unsigned fixed[32];
    unsigned t = threadIdx.x;
    shared_words[t] = in[thread_id()];
    shared_doubles[16 + t] = t;
    fixed[t] = ~t;
    __syncthreads();
    writer(out, 8)(second_byte(31 - t), shared_words[33 + 2 * (t ^ 1)], shared_words[35], shared_bytes[5], fixed[t ^ 3],
                   (size_t)shared_bytes % 16, (void *)shared_bytes == (void *)shared_doubles);
}

KERNEL(count_at_barriers) {
    unsigned id = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, word = in[id];
    int rounds = 0;
    for (unsigned rest = word >> 20; __syncthreads_or(rest); rest /= 3) rounds++;
    int count = __syncthreads_count(word & 4), all = __syncthreads_and(word), not_all = __syncthreads_and(word & 8);
    out[id] = rounds << 16 | count << 8 | (all != 0) << 1 | (not_all != 0);
}

template <class Function, class... T> __device__ auto twice(Function function, T... values) {
    return function(function(values)...);
}

KERNEL(standard_library) {
    int a = in[threadIdx.x] % 1000 - 500, b = in[threadIdx.x + 32] % 1000;
    std::array<float, 4> numbers{whole(a), whole(b), 3, -1};
    float total = 0;
    auto add = [&, b](auto x) { return total += x + b, x * 2; };
    for (float number : numbers) twice(add, number);
    auto [least, most] = std::minmax(a, b);
    auto pair = std::make_tuple(a, total);
    writer(out, 16)(total, least, most, std::get<1>(pair), std::clamp(a, -100, 100), std::max({a, b, 7}), std::abs(a),
                    std::abs(numbers[0]), std::sqrt((float)b), std::floor(a / 7.0), sqrt((double)b),
                    std::isinf(1 / numbers[1]), std::numeric_limits<float>::max(), sizeof pow(total, 2.0f));
}

template <class T> struct span {
    T *first;
    int count;

    __device__ __noinline__ T sum() const {
        T total = 0;
        for (const T *at = first; at < first + count; at++) total += *at;
        return total;
    }
};

KERNEL(mixed_pointers) {
    __shared__ unsigned common[32];
    unsigned t = threadIdx.x, own[3] = {t, 2 * t, in[t]};
    common[t] = in[thread_id()];
    __syncthreads();
    span<unsigned> spans[] = {{common, 32}, {own, 3}, {(unsigned *)in + t, 5}};
    unsigned *rows[] = {common + 1, own, nullptr}, *chosen = t & 1 ? common + t : own + 1;
    unsigned *aligned = (unsigned *)(((size_t)(common + 1) + 3) & ~(size_t)3);
    writer(out, 8)(spans[t % 3].sum(), spans[2].sum(), rows[t % 3] ? rows[t % 3][1] : 9, *chosen, *aligned);
}

struct flags {
    unsigned low : 3;
    int middle : 11;
    unsigned long long high : 37;
    bool last : 1;
};
struct __attribute__((packed)) tight {
    char tag;
    int number;
    short rest;
};
struct base {
    int shared_part = 5;
    char odd = 1;
};
struct derived : base {
    char own;
    struct {
    } nothing;
};
enum class colour : unsigned char { red, green = 200 };

KERNEL(layouts) {
    unsigned word = in[threadIdx.x];
    flags bits = {word & 7, (int)(word % 2000) - 1000, word * 31ULL, (word & 64) != 0};
    bits.middle++;
    tight record;
    memcpy(&record, (const char *)in + threadIdx.x, sizeof record);
    union {
        float real;
        unsigned bits;
        unsigned char bytes[4];
    } pun = {whole(word)};
    derived objects[3];
    objects[word % 3].odd = 9;
    derived copy = objects[1];
    char text[19];
    memset(text, 'x', sizeof text);
    memcpy(text + 1, in, word % 17);
    writer(out, 16)(+bits.low, +bits.middle, (u64)bits.high, +bits.last, +record.number, +record.rest, pun.bytes[3],
                    copy.odd, copy.shared_part, text[9], text[18], word & 1 ? colour::green : colour::red,
                    sizeof(flags), sizeof(derived));
}

struct setting {
    char letter;
    short steps[3];
    double weight;
    const char *label;
};
__device__ setting settings[2] = {{'a', {1, 2, 3}, 0.5, "first"}, {'b', {4, 5, 6}, -2, "second"}};
__constant__ char grid[3][4] = {"abc", "def", "ghi"};
__constant__ int3 corner = {7, 8, 9};
static __device__ int sparse[100] = {1, 2};
__device__ int *into_sparse = &sparse[1];
__device__ const float table[2][3] = {{1, 2, 3}, {4, 5, 6}};

KERNEL(variables) {
    __shared__ struct {
        char letters[2][5];
        short count;
        float2 point;
    } common;
    unsigned t = threadIdx.x;
    if (t == 0) common.letters[1][2] = 'z', common.count = 77, common.point.y = 4, sparse[70] = 3;
    __syncthreads();
    const char *row = grid[2];
    writer(out, 20)(settings[t & 1].label[t % 5], settings[1].steps[2], settings[1].letter, settings[1].label[1],
                    settings[0].weight, grid[1][2], row[t % 3], grid[t % 3][1], corner.z, *into_sparse, sparse[t * 10],
                    table[1][t % 3], table[1][1], common.letters[1][t / 8 + 2], common.count, common.point.y,
                    "literal"[t]);
}

KERNEL(local_tables) {
    __shared__ int common;
    unsigned t = threadIdx.x;
    constexpr int primes[] = {2, 3, 5, 7};
    const char *names[] = {"one", "two", "three"};
    setting own = {'c', {7, 8, 9}, 1.5, "third"};
    int mostly_zeros[40] = {1, 2};
    mostly_zeros[t + 1] += 5;
    writer(out, 12)([&] { return primes[t % 4]; }(), names[t % 3][1], own.steps[t % 3], own.label[t % 5],
                    mostly_zeros[in[t] % 9], __isGlobal(in), __isShared(&common),
                    __isShared(t & 1 ? &common : (int *)out));
}

KERNEL(complex_numbers) {
    const unsigned *own = in + 4 * threadIdx.x;
    cuComplex a = make_cuComplex(whole(own[0]) + 0.25f, whole(own[1])), b = {whole(own[2]), whole(own[3]) + 0.5f};
    cuDoubleComplex quotient = cuCdiv(cuComplexFloatToDouble(a), cuConj(cuComplexFloatToDouble(b)));
    approximately(out, cuCabsf(cuCdivf(a, b)), cuCrealf(cuCfmaf(a, b, a)), cuCimagf(cuCmulf(a, cuCsubf(a, b))),
                  cuCabs(quotient));
}

__device__ int classify(unsigned word) {
    switch (word % 11) {
    case 0: return -1;
    case 1:
    case 2: word *= 3; [[fallthrough]];
    case 7: word ^= 0x55; break;
    case 9: goto done;
    default: word >>= 3;
    }
    word += 17;
done:
    return word & 0xffff;
}

KERNEL(control_flow) {
    if (threadIdx.x % 13 == 12) return;
    unsigned word = in[threadIdx.x], sum = 0;
    int rounds = 0;
#pragma unroll 1
    do {
        if (word & 1 && !(word & 6)) continue;
#pragma unroll 4
        for (int i = 0; i < rounds; i++) {
            if (classify(word + i) < 0) break;
            sum += classify(word - i);
        }
    } while (rounds++, word /= 5);
    writer(out, 2)(sum, rounds);
}

struct shape {
    __device__ virtual int area() const = 0;
};
struct square : shape {
    int side;
    __device__ square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct strip : shape {
    const unsigned *length;
    __device__ strip(const unsigned *length) : length(length) {}
    __device__ int area() const override { return *length % 100; }
};

__device__ int negated(int x) { return -x; }
__device__ int doubled(int x) { return 2 * x; }
__device__ int (*operations[])(int) = {negated, doubled};

KERNEL(indirect_calls) {
    unsigned t = threadIdx.x;
    square first(t);
    strip second(in + t);
    const shape &chosen = in[t] & 1 ? (const shape &)first : second;
    writer(out, 3)(chosen.area(), operations[t & 1](t), (t & 2 ? negated : doubled)(5));
}

template <class T> __device__ void order_and_bits(T *cells, T x) {
    atomicMin(cells, x), atomicMax(cells + 1, x), atomicOr(cells + 2, x & x >> 9 & x >> 17 & x >> 5 & x >> 13);
    atomicXor(cells + 3, x), atomicAnd(cells + 3 + 1, x);
}

/* Only what does not depend on the order of the threads is kept. */
KERNEL(atomics) {
    __shared__ float real;
    __shared__ unsigned ring;
    __shared__ u64 wide;
    unsigned word = in[thread_id()];
    if (threadIdx.x == 0) real = ring = wide = 0;
    __syncthreads();
    order_and_bits((int *)out, (int)word);
    order_and_bits((unsigned *)(out + 5), word);
    order_and_bits((long long *)out + 10, (long long)(word * 0x100000001ULL));
    order_and_bits(out + 15, word * 0x100000001ULL);
    atomicSub((int *)(out + 20), word), atomicAdd_system((unsigned *)(out + 21), word);
    atomicDec((unsigned *)(out + 22), 37), atomicAdd((double *)out + 23, whole(word));
    atomicAdd((float *)(out + 28), whole(word)),
        __nv_atomic_fetch_add((int *)(out + 29), 3, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
    atomicAdd(&real, whole(word)), atomicInc(&ring, 6), atomicAdd_block(&wide, word);
    atomicAdd((__half *)(out + 24) + word % 3, __float2half(word % 4));
    atomicAdd((__half2 *)(out + 25), __floats2half2_rn(1, -2));
    atomicAdd((__nv_bfloat16 *)(out + 26) + 1, __float2bfloat16(1));
    atomicCAS((unsigned short *)(out + 27) + word % 4, 0, (unsigned short)(word % 4 + 1));
    out[100 + thread_id()] = word;
    out[300 + thread_id()] =
        atomicExch(out + 100 + thread_id(), 5) + (u64)atomicExch((float *)(out + 500) + thread_id(), 2.5f);
    __syncthreads();
    if (threadIdx.x == 0) out[30 + blockIdx.x] = wide * 1000 + ring * 100000 + (int)real;
}
