#include "warps.h"

#define TOTAL (int)(get_local_size(0) * get_local_size(1))
#define INDEX (int)get_local_linear_id()
#define ITEM (get_group_id(0) * TOTAL + INDEX)

static ulong lanes_above(int size, int floor) {
    ulong mask = 0;
    for (int i = INDEX / size * size; i < INDEX / size * size + size && i < TOTAL; i++)
        mask |= (ulong)(INPUT(i) > floor) << i % size;
    return mask;
}

static int sum_of(int size, ulong mask) {
    int sum = 0;
    for (int lane = 0; lane < size; lane++) sum += (mask >> lane & 1) * INPUT(INDEX / size * size + lane);
    return sum;
}

static void check(global int *out, int size) {
    int x = INPUT(INDEX), lane = INDEX % size;
    ulong all = lanes_above(size, -99), below = (1ul << lane) - 1;
    EXPECT(get_max_sub_group_size(), size);
    EXPECT(get_sub_group_size(), popcount(all));
    EXPECT(as_ulong2(get_sub_group_ge_mask()).x & all, all & ~below);
    for (int turn = 0; turn <= get_sub_group_id() % 3; turn++)
        EXPECT(sub_group_reduce_add((float)x + turn), sum_of(size, all) + turn * (int)popcount(all));
    EXPECT(work_group_reduce_add(1), TOTAL);

    /* Lanes that skip the rest of a turn must not run ahead into the next. */
    for (int floor = -6; floor < 6; floor += 6) {
        EXPECT(as_ulong2(sub_group_ballot(true)).x, all);
        if (x <= floor) continue;
        ulong here = lanes_above(size, floor);
        EXPECT(sub_group_non_uniform_scan_exclusive_add((long)x), sum_of(size, here & below));
        EXPECT(sub_group_clustered_reduce_add(x, 4), sum_of(size, here & 15ul << (lane & ~3)));
    }
}

#define OF_SIZE(size)                                                                                                  \
    __attribute__((intel_reqd_sub_group_size(size), reqd_work_group_size(15, 10, 1)))                                  \
    kernel void of_##size(global int *out) {                                                                           \
        check(out, size);                                                                                              \
    }

OF_SIZE(8)
OF_SIZE(16)
OF_SIZE(32)
OF_SIZE(64)
OF_SIZE(128)

/* A whole group reaches these together. */
__attribute__((intel_reqd_sub_group_size(16))) kernel void together(global int *out) {
    int x = INPUT(INDEX);
    EXPECT(sub_group_rotate(x, 3), INPUT((INDEX & ~15) + (INDEX + 3) % 16));
    EXPECT(sub_group_clustered_rotate(x, 1, 4), INPUT((INDEX & ~3) + (INDEX + 1) % 4));
    EXPECT(sub_group_ballot(x > 0).x, lanes_above(16, 0));
    EXPECT(sub_group_scan_inclusive_add(x), sum_of(16, (2 << INDEX % 16) - 1));
}

/* It counts on lanes running in step, with neither barriers nor `volatile`. */
__attribute__((intel_reqd_sub_group_size(16))) kernel void unspoken_step(global int *out) {
    local int sums[8];
    sums[get_sub_group_id()] = sub_group_reduce_add(INDEX);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint count = get_num_sub_groups() / 2; count > 0; count /= 2) {
        if (INDEX < count) sums[INDEX] += sums[INDEX + count];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(sums[0], TOTAL * (TOTAL - 1) / 2);
}

/* It requires no size, but assumes that one sub-group can add up the sums of all. */
kernel void two_levels(global int *out) {
    local int sums[32];
    sums[get_sub_group_id()] = sub_group_reduce_add(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint lane = get_sub_group_local_id();
    if (get_sub_group_id() == 0) EXPECT(sub_group_reduce_add(lane < get_num_sub_groups() ? sums[lane] : 0), TOTAL);
}

kernel void stored_by_all(global int *out) {
    local int shared;
    shared = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (INDEX == 1) shared = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(shared, 5);
}

kernel void read_before_barrier(global int *out) {
    local int shared[64];
    size_t own = get_local_id(0);
    shared[own] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = shared[63 - own];
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[own] = 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(other + shared[own ^ 1], 163 - own);
}

/* Once these loops are unrolled, nothing but arithmetic lies between a read and its use after a barrier. */
kernel void read_in_short_loops(global int *out) {
    local int shared[64];
    int own = get_local_id(0), sum = 0, last = 0;
#pragma unroll
    for (int turn = 0; turn < 4; turn++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[own] = own + turn;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += shared[own ^ 1];
    }
    for (int turn = 0; turn < 2; turn++) last = shared[own ^ 2 * turn];
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[own] = 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(sum, 4 * (own ^ 1) + 6);
    EXPECT(last + shared[own ^ 1], (own ^ 2) + 103);
}

kernel void read_before_loop(global int *out) {
    size_t own = get_global_id(0);
    int before = out[own + 256];
    for (int turn = 0; turn < get_global_size(0) / 8; turn++) out[own + 256 + 128 * (turn & 1)] += turn;
    EXPECT(before, 0);
}

/* Each has a branch before its collective that differs between work-items, and that could skip it but never does. */
#define AFTER_A_CHOICE(name, ...)                                                                                      \
    kernel void name(global int *out) {                                                                                \
        local int copied[4];                                                                                           \
        if (INDEX % 2) {                                                                                               \
            if (out[2 * ITEM + 1]) return;                                                                             \
            EXPECT(INDEX % 2, 1);                                                                                      \
        }                                                                                                              \
        __VA_ARGS__;                                                                                                   \
    }

AFTER_A_CHOICE(choice_and_work_group, int made = out[2 * ITEM]; EXPECT(work_group_reduce_add(made), TOTAL / 2))
AFTER_A_CHOICE(choice_and_sub_group, int made = out[2 * ITEM];
               EXPECT(sub_group_reduce_add(made), get_sub_group_size() / 2))
AFTER_A_CHOICE(choice_and_copy, copied[INDEX % 4] = 1; barrier(CLK_LOCAL_MEM_FENCE);
               event_t done = async_work_group_strided_copy(copied, out + 2 * TOTAL * get_num_groups(0), 4, 2, 0);
               wait_group_events(1, &done); EXPECT(copied[INDEX % 4], 0))

/* Each keeps eight conditions across barriers. `setup` fills what `kept` reads, and `plain` is the same condition. */
#define FOR_8(k) _Pragma("unroll") for (int k = 0; k < 8; k++)
#define KEEPS_FLAGS(name, setup, kept, plain)                                                                          \
    kernel void name(global int *out) {                                                                                \
        local int shared[64];                                                                                          \
        global const int *zeros = out + 2 * TOTAL * get_num_groups(0);                                                 \
        int own = get_local_id(0), numbers[8], sum = 0, wanted = 0;                                                    \
        FOR_8(k) numbers[k] = zeros[own + k] + INPUT(own + 5 * k);                                                     \
        setup;                                                                                                         \
        FOR_8(k) {                                                                                                     \
            shared[own] = sum + k;                                                                                     \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
            int other = shared[own];                                                                                   \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
            sum += (kept)*other;                                                                                       \
        }                                                                                                              \
        for (int k = 0; k < TOTAL / 8; k++) wanted += plain ? wanted + k : 0;                                          \
        EXPECT(sum, wanted);                                                                                           \
    }

static bool is_negative(int number) {
    return number < 0;
}

KEEPS_FLAGS(flags_in_array, bool flags[8]; FOR_8(k) flags[k] = numbers[k] > 2, flags[k], INPUT(own + 5 * k) > 2)
KEEPS_FLAGS(flags_from_calls, bool flags[8];
            FOR_8(k) flags[k] = is_negative(numbers[k]), flags[k], INPUT(own + 5 * k) < 0)
KEEPS_FLAGS(flags_in_word, int bits = numbers[0], bits >> k & 1, INPUT(own) >> k & 1)

kernel void flags_in_vector(global int *out) {
    local int shared[64];
    global const int *zeros = out + 2 * TOTAL * get_num_groups(0);
    int own = get_local_id(0);
    int16 flags = convert_float16(vload16(0, zeros + own)) >= convert_float16(vload16(1, zeros + own));
    shared[own] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT((flags.s5 != 0) * shared[own ^ 1], own ^ 1);
}
