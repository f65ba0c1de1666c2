#include "warps.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

#define KERNEL extern "C" __global__ void
#define TOTAL (int)(blockDim.x * blockDim.y)
#define INDEX (int)(threadIdx.y * blockDim.x + threadIdx.x)
#define ITEM (blockIdx.x * TOTAL + INDEX)
#define LANE (INDEX % warpSize)
#define START (INDEX - LANE)

constexpr unsigned ALL = ~0u;

/* Over the lanes of this warp that exist and are in the mask. */
static __device__ int sum_of(unsigned mask, int start = START) {
    int sum = 0;
    for (int lane = 0; lane < 32 && start + lane < TOTAL; lane++) sum += (mask >> lane & 1) * INPUT(start + lane);
    return sum;
}

template <class Test> static __device__ unsigned lanes_where(Test test) {
    unsigned mask = 0;
    for (int lane = 0; lane < 32 && START + lane < TOTAL; lane++) mask |= (unsigned)test(INPUT(START + lane)) << lane;
    return mask;
}

static __device__ __noinline__ int warp_sum(int value) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL, value, distance);
    return value;
}

KERNEL shuffles(int *out) {
    int x = INPUT(INDEX);
    EXPECT(__shfl_sync(ALL, x, 37), INPUT(START + 5));
    EXPECT(__shfl_sync(ALL, x, -1, 8), INPUT(INDEX | 7));
    EXPECT(__shfl_up_sync(ALL, (float)x, 3, 16), INPUT(INDEX - (LANE % 16 >= 3 ? 3 : 0)));
    EXPECT(__shfl_down_sync(ALL, x - (1ll << 40), 5), INPUT(INDEX + (LANE < 27 ? 5 : 0)) - (1ll << 40));
    EXPECT(__shfl_xor_sync(ALL, x * (1ll << 33), 8, 8), INPUT(INDEX & ~8) * (1ll << 33));
    EXPECT(__shfl_sync(ALL, (short)x, 31 - LANE), INPUT(START + 31 - LANE));
}

/* The block is no multiple of 32, and some threads leave. */
KERNEL votes(int *out) {
    int x = INPUT(INDEX), is_same;
    if (x == 3) return;
    unsigned left = lanes_where([](int y) { return y != 3; });
    EXPECT(__ballot_sync(ALL, x & 2), left & lanes_where([](int y) { return (y & 2) != 0; }));
    EXPECT(__all_sync(ALL, x != 3), 1);
    EXPECT(__any_sync(ALL, x == 11), lanes_where([](int y) { return y == 11; }) != 0);
    EXPECT(__uni_sync(ALL, x > 20), 1);
    EXPECT(__match_any_sync(ALL, x / 4 * (1ll << 40)), left & lanes_where([=](int y) { return y / 4 == x / 4; }));
    EXPECT(__match_all_sync(left, 1.5f, &is_same), left);
    EXPECT(__reduce_add_sync(left, x), sum_of(left));
    EXPECT(__reduce_or_sync(left, 1u << LANE), left);
    EXPECT(__reduce_min_sync(left, -LANE), __clz(left) - 31);
}

KERNEL block_sum(int *out) {
    __shared__ int sums[32];
    int sum = warp_sum(INPUT(INDEX)), wanted = 0;
    if (LANE == 0) sums[INDEX / 32] = sum;
    __syncthreads();
    if (INDEX >= 32) return;
    for (int i = 0; i < TOTAL; i++) wanted += INPUT(i);
    EXPECT(warp_sum(INDEX < TOTAL / 32 ? sums[INDEX] : 0), wanted);
}

/* Warps go round different numbers of times, and one leaves before the barrier. */
KERNEL uneven_warps(int *out) {
    __shared__ int sums[32];
    int warp = INDEX / 32, sum = 0;
    if (warp == 1) return;
    for (int turn = 0; turn <= warp; turn++) sum += warp_sum(INPUT(INDEX) * (turn + 1));
    sums[warp] = sum;
    __syncthreads();
    EXPECT(sums[2 - warp], sum_of(ALL, 64 - START) * (warp ? 1 : 6));
    EXPECT(__syncthreads_count(LANE < 5), 10);
}

KERNEL partial_masks(int *out) {
    int x = INPUT(INDEX);
    unsigned positive = __ballot_sync(ALL, x > 0);
    if (x > 0) {
        EXPECT(__activemask(), positive);
        EXPECT(__shfl_sync(positive, x, __ffs(positive) - 1), INPUT(START + __ffs(positive) - 1));
    }
    for (int turn = 0; turn < 3; turn++) {
        unsigned staying = __ballot_sync(ALL, (x + turn) % 3);
        if ((x + turn) % 3 == 0) continue;
        EXPECT(__reduce_add_sync(staying, x), sum_of(staying));
    }
}

/* Lanes wait for each other at different places. */
KERNEL both_sides(int *out) {
    __shared__ int values[96];
    if (LANE % 2) {
        values[INDEX] = INPUT(INDEX);
        __syncwarp();
        EXPECT(__shfl_xor_sync(ALL, values[INDEX - 1], 1), 2 * INPUT(INDEX));
    } else {
        values[INDEX] = -INPUT(INDEX);
        __syncwarp();
        EXPECT(__shfl_xor_sync(ALL, 2 * values[INDEX + 1], 1), -INPUT(INDEX));
    }
}

static __device__ void finish_in_step(volatile int *values) {
    values[INDEX] += values[INDEX + 32];
    for (int distance = 16; distance > 0; distance /= 2) values[INDEX] += values[INDEX + distance];
}

/* No warp function is called here. */
KERNEL lockstep(int *out) {
    __shared__ int values[96];
    __shared__ volatile int sums[2 * 96];
    values[INDEX] = INPUT(INDEX);
    __syncthreads();
    if (INDEX < 32) finish_in_step(values);
    if (INDEX == 0) EXPECT(values[0], sum_of(ALL, 0) + sum_of(ALL, 32));

    int place = 2 * START + LANE + 32;
    sums[place - 32] = 0;
    sums[place] = INPUT(INDEX);
    for (int distance = 1; distance < 32; distance *= 2) sums[place] += sums[place - distance];
    EXPECT(sums[place], sum_of(ALL >> (31 - LANE)));
}

/* Nor here. */
KERNEL early_return(int *out) {
    __shared__ int values[96];
    if (INDEX < 3 || INDEX >= 50) return;
    values[INDEX] = INPUT(INDEX);
    __syncthreads();
    EXPECT(values[52 - INDEX], INPUT(52 - INDEX));
}

KERNEL lock(int *out) {
    __shared__ int is_taken;
    __shared__ volatile int count;
    count = is_taken = 0;
    __syncthreads();
    while (atomicCAS(&is_taken, 0, 1)) {
    }
    count = count + 1;
    __threadfence_block();
    atomicExch(&is_taken, 0);
    __syncthreads();
    EXPECT(count, TOTAL);
}

KERNEL plain_lock(int *out) {
    int *is_taken = out + 2 * TOTAL * gridDim.x + 2 * blockIdx.x;
    while (atomicExch(is_taken, 1)) {
    }
    int count = atomicAdd(is_taken + 1, 1);
    EXPECT(atomicAdd(is_taken + 1, -1), count + 1);
    atomicExch(is_taken, 0);
}

static __device__ int sum_through_memory(cg::thread_group group, int *values, int value) {
    values[group.thread_rank()] = value;
    group.sync();
    for (unsigned rank = 0; rank < group.size(); rank++) value += rank != group.thread_rank() ? values[rank] : 0;
    group.sync();
    return value;
}

KERNEL tiles(int *out) {
    __shared__ int values[96];
    int x = INPUT(INDEX);
    unsigned eight = 0xffu << (LANE & 24);
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto tile = cg::tiled_partition<8>(warp);
    EXPECT(cg::this_grid().thread_rank(), ITEM);
    EXPECT(warp.meta_group_rank() * 4 + tile.meta_group_rank(), INDEX / 8);
    EXPECT(cg::reduce(warp, x, cg::plus<int>()), sum_of(ALL));
    if (tile.meta_group_rank() != 1) {
        EXPECT(cg::reduce(tile, (long)x, cg::plus<long>()), sum_of(eight));
        EXPECT(cg::exclusive_scan(tile, x), sum_of(eight & ((1u << LANE) - 1)));
        EXPECT(tile.ballot(x > 0), (lanes_where([](int y) { return y > 0; }) & eight) >> (LANE & 24));
        EXPECT(tile.shfl(make_int3(0, 1, x), 2).z, INPUT(INDEX / 8 * 8 + 2));
    }
    EXPECT(sum_through_memory(cg::tiled_partition(block, 8), values + INDEX / 8 * 8, x), sum_of(eight));
    block.sync();
    cg::memcpy_async(block, values, out + 2 * TOTAL * gridDim.x, sizeof values);
    cg::wait(block);
    EXPECT(values[95 - INDEX], 0);
}

KERNEL coalesced(int *out) {
    int x = INPUT(INDEX);
    unsigned positive = lanes_where([](int y) { return y > 0; }), below = (1u << LANE) - 1;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    EXPECT(cg::binary_partition(warp, x > 0).size(), __popc(x > 0 ? positive : ~positive));
    unsigned alike = lanes_where([=](int y) { return y % 3 == x % 3; });
    EXPECT(cg::reduce(cg::labeled_partition(warp, x % 3), (float)x, cg::plus<float>()), sum_of(alike));
    if (x <= 0) return;
    cg::coalesced_group active = cg::coalesced_threads();
    EXPECT(active.thread_rank(), __popc(positive & below));
    EXPECT(active.ballot(true), (1u << __popc(positive)) - 1);
    EXPECT(cg::inclusive_scan(active, x), sum_of(positive & below) + x);
}

KERNEL whole_grid(int *out) {
    cg::this_grid().sync();
    out[0] = 1;
}

KERNEL no_warps(int *out) {
    out[INDEX] = warpSize + cg::this_thread_block().size();
    __syncthreads();
}
