/* Kernels that a producer or a driver is known to get wrong. Each writes 16 numbers, from one group of 16. `zero`
 * points to a 0, which no compiler can know. */

#define LOCAL_ID ((int)get_local_id(0))

/* Nobody takes the inner branch, so everybody reaches the barrier. */
#define GUARDED_BY(name, mishap)                                                                                       \
    kernel void name(global int *out, global const int *zero) {                                                        \
        local int base;                                                                                                \
        if (LOCAL_ID % 6 == 0) {                                                                                       \
            if (*zero) mishap;                                                                                         \
            base = 10 + *zero;                                                                                         \
        }                                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        out[LOCAL_ID] = base + LOCAL_ID % 6;                                                                           \
    }

static void hang(void) {
    for (;;) {
    }
}

GUARDED_BY(never_hangs, hang())
GUARDED_BY(never_waits, while (zero[0] > 1){})
GUARDED_BY(never_returns, return )
GUARDED_BY(never_counts, for (;;) atomic_inc(out))

static int from_neighbour(local int *ring, int value) {
    ring[LOCAL_ID] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    int taken = ring[(LOCAL_ID + 1) % 16];
    barrier(CLK_LOCAL_MEM_FENCE);
    return taken;
}

kernel void never_leaves_its_rounds(global int *out, global const int *zero) {
    local int ring[16];
    int sum = 0;
    for (int round = 0; round < 3 + *zero; round++) {
        if (LOCAL_ID % 6 == 1) {
            if (*zero) return;
            sum += 5;
        }
        sum += from_neighbour(ring, sum + LOCAL_ID) + LOCAL_ID % 6;
    }
    out[LOCAL_ID] = sum;
}

/* An inner loop that ends unevenly has the same first block as the loop with the barriers. */
kernel void loops_share_a_start(global int *out, global const int *zero) {
    local int ring[16];
    int turn = 0, round = 0, sum = 0;
    for (;;) {
        sum += turn;
        if (++turn < LOCAL_ID % 4 + round) continue;
        sum += from_neighbour(ring, sum);
        turn = 0;
        if (++round == 3 + *zero) break;
    }
    out[LOCAL_ID] = sum;
}

/* LLVM turns the first test into a multiplication with overflow, and the others into funnel shifts. */
kernel void overflows(global int *out, global const int *zero) {
    uint a = (uint)LOCAL_ID << 28 | 3, b = 4 + *zero, product;
    out[LOCAL_ID] = __builtin_mul_overflow(a, b, &product) + 10 * (int)(product & 0xff);
}

kernel void funnels(global int *out, global const int *zero) {
    uint high = 0x12345678 + *zero, low = 0x9abcdef0 + *zero, count = 4 * LOCAL_ID % 32;
    uint left = count ? high << count | low >> (32 - count) : high;
    uint right = count ? low >> count | high << (32 - count) : low;
    out[LOCAL_ID] = LOCAL_ID < 8 ? left : right;
}

kernel void fourth_dimension(global int *out, global const int *zero) {
    out[LOCAL_ID] = get_global_size(3) + 10 * get_global_id(3) + 100 * get_num_groups(4) + 1000 * get_local_id(3);
}

constant int low = 5, high = 9, row[] = {1, 2, 3, 4};
constant int *constant table[] = {&low, &high, row, &row[3]};

kernel void table_of_pointers(global int *out, global const int *zero) {
    out[LOCAL_ID] = *table[(LOCAL_ID + *zero) % 4];
}

typedef struct {
    int cells[4];
} counters;

kernel void changes_its_struct(global int *out, counters own, int index) {
    own.cells[index] += 1 + LOCAL_ID;
    out[LOCAL_ID] = own.cells[1];
}

kernel void dimensions(global int *out) {
    *out = get_work_dim();
}

/* Nested loops with barriers, as most such kernels have them: every work-item takes the same way round. */
kernel void sorts(global int *out, global const int *zero) {
    local int keys[16];
    keys[LOCAL_ID] = (LOCAL_ID * 7 + *zero) % 16;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int run = 2; run <= (int)get_local_size(0); run *= 2) {
        for (int step = run / 2; step > 0; step /= 2) {
            int other = LOCAL_ID ^ step;
            if (other > LOCAL_ID && (keys[LOCAL_ID] > keys[other]) == !(LOCAL_ID & run)) {
                int own = keys[LOCAL_ID];
                keys[LOCAL_ID] = keys[other];
                keys[other] = own;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[LOCAL_ID] = keys[LOCAL_ID];
}

/* The whole group could return, in two places. Only one work-item has anything to do after the last barrier. */
kernel void sums_unless_told_not_to(global int *out, global const int *zero) {
    local int parts[16];
    if (*zero) return;
    parts[LOCAL_ID] = LOCAL_ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (zero[0] > parts[0]) return;
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (LOCAL_ID < step) parts[LOCAL_ID] += parts[LOCAL_ID + step];
    }
    if (LOCAL_ID != 0) return;
    if (get_num_groups(0) == 1)
        out[LOCAL_ID] += parts[0];
    else
        ((global long *)out)[get_group_id(0)] = parts[0];
}

/* Nobody makes these loads, whose address is the same for all and is not mapped. */
kernel void loads_nothing(global int *out, global const int *zero) {
    global const int *nowhere = zero + ((size_t)1 << 60);
    long sum = zero[0] ? nowhere[1] : 7;
    for (int i = 0; i < *zero; i++) sum += nowhere[i];
    out[LOCAL_ID] = sum;
}

kernel void mathematics(global int *out, global const int *zero) {
    float x = LOCAL_ID + *zero;
    out[LOCAL_ID] = fma(x, x, 3) + rint(100 * sin(x * M_PI_2_F));
}

/* Each bit says that a function gives the same for a constant as for a number that is known only at run time. */
kernel void extreme_constants(global int *out, global const int *zero) {
    int agreed = 0;
#define COMPARE(expression, extreme)                                                                                   \
    {                                                                                                                  \
        float x = extreme, folded = expression;                                                                        \
        x = as_float(as_int(x) + *zero);                                                                               \
        float computed = expression;                                                                                   \
        agreed = 2 * agreed + (isnan(computed) ? isnan(folded) : folded == computed);                                  \
    }
    COMPARE(rint(x), 3e9f)
    COMPARE(rint(x), -INFINITY)
    COMPARE(convert_long_rte(x), 3e9f)
    COMPARE(convert_int_sat_rtp(x), NAN)
    COMPARE(floor(x), NAN)
    COMPARE(exp(x), NAN)
    COMPARE(tanh(x), NAN)
    COMPARE(pow((float2)3, (float2)x).y, NAN)
    out[LOCAL_ID] = agreed;
}

/* Each bit says that a result is right. */
kernel void extreme_integers(global int *out, global const int *zero) {
    int none = *zero * LOCAL_ID, least = INT_MIN + none;
    bool is_right[] = {
        (ulong)abs(least) >> 31 == 1,
        abs(LONG_MIN) + none == 1UL << 63,
        abs_diff(13, INT_MIN) + none == 0x8000000d,
        abs_diff((long2)LONG_MAX, (long2)-7).y + none == (1UL << 63) + 6,
        mad_sat((int4)none, (int4)least, (int4)least).y == INT_MIN,
        mad_sat((uint4)(none - 1), (uint4)(none - 1), (uint4)(none - 1)).y == UINT_MAX,
        mad_sat(least, 13, -7) == INT_MIN && mad_sat(least, -2, -7) == INT_MAX && mad_sat(least, -1, -7) == INT_MAX - 6,
    };
    int bits = 0;
    for (int i = 0; i < 7; i++) bits = 2 * bits + is_right[i];
    out[LOCAL_ID] = bits;
}

typedef struct {
    long wide;
    char narrow;
} ends_in_padding;

kernel void takes_padding(global int *out, ends_in_padding value, int after) {
    out[LOCAL_ID] = value.wide + value.narrow + after;
}

/* A switch that jumps into a loop, after a barrier. Each digit counts the runs of one statement. */
kernel void enters_a_loop_halfway(global int *out, global const int *zero) {
    local int steps[16];
    size_t id = get_local_id(0);
    steps[15 - id] = 16 - (int)id + *zero;
    barrier(CLK_LOCAL_MEM_FENCE);
    int left = steps[id], digits = 0;
    switch (left % 3) {
        do {
        case 0: digits += 100, left--;
        case 2: digits += 10, left--;
        case 1: digits += 1, left--;
        } while (left > 0);
    }
    out[id] = digits;
}
