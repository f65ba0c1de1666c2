/* Kernels to make graphs of. None has a race of its own, provided that `out` and `in` are apart, and hold `n` words and
 * one for each work-item. */
#define TASK(name) kernel void name(global uint *out, global const uint *in, uint n, uint k)

/* ---- Kernels that do not see their groups ---- */

TASK(map) {
    uint i = get_global_id(0);
    if (i < n) out[i] = out[i] * 5 + in[i] * 3 + k;
}

kernel void rotate_words(global uint *restrict out, global const uint *restrict in, uint n, uint k) {
    uint i = get_global_id(0);
    if (i < n) out[i] = in[(i + k) % n] + 1;
}

TASK(shift) {
    uint i = get_global_id(0);
    if (i + k < n) out[i] ^= in[i + k];
}

TASK(add_first) {
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) out[i] += in[0] + k;
}

/* Its last steps are a product and a sum that a driver may contract, of which the product is the same for all. */
TASK(curve) {
    size_t i = get_global_id(0);
    float x = (in[i] & 0xffff) / 4096.0f, product = (k + 0.1f) * (n + 0.3f);
    out[i] = as_uint(product + exp(x) / (x + 1.5f));
}

static uint mix_ids(uint axis) {
    return (get_global_id(axis) * 7 + get_global_offset(axis)) * 11 + get_global_size(axis);
}

static uint place_in_range(void) {
    uint place = 0;
    for (int axis = 2; axis >= 0; axis--)
        place = place * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    return place;
}

TASK(stamp) {
    out[place_in_range()] += in[place_in_range()] + (mix_ids(0) * 13 + mix_ids(1)) * 17 + mix_ids(2) + get_work_dim();
}

/* ---- Kernels that do ---- */

static uint add_up(uint own, local uint *sums) {
    uint item = get_local_id(0);
    sums[item] = own;
    for (uint count = get_local_size(0); count > 1; count -= count / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < count / 2) sums[item] += sums[count - 1 - item];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums[0];
}

kernel void sum_parts(global uint *out, global const uint *in, uint n, uint k, local uint *sums) {
    uint own = k;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) own += in[i] * (i | 1);
    uint sum = add_up(own, sums);
    if (get_local_id(0) == 0) out[get_group_id(0)] = sum;
}

static uint mix_groups(uint axis) {
    return (get_local_id(axis) * 3 + get_group_id(axis)) * 19 + get_local_size(axis) * 23 + get_num_groups(axis);
}

/* Its work-items exchange words through global memory too. Some groups return before the barriers. */
TASK(exchange) {
    local uint tile[1024];
    if ((get_group_id(0) + k) % 5 == 0) return;
    uint count = get_local_size(0) * get_local_size(1) * get_local_size(2);
    uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    uint first =
        ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0)) * count;
    out[first + item] = in[first + item] + (mix_groups(0) * 29 + mix_groups(1)) * 31 + mix_groups(2);
    barrier(CLK_GLOBAL_MEM_FENCE);
    tile[item] = out[first + count - 1 - item];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[first + item] += 3 * tile[(item + 1) % count];
}

TASK(tally) {
    local uint seen;
    if (get_local_id(0) == 0) seen = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint word = in[get_global_id(0)];
    atomic_add(&seen, word);
    atomic_add(&out[word % n], k);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_add(&out[0], seen);
}

/* ---- For the other tests ---- */

typedef struct {
    uchar small;
    ulong large;
    float3 three;
} medley;

kernel void take_all_kinds(global uint *out, constant uint *table, global const uint *missing, medley m, uint8 v,
                           char c) {
    uint i = get_global_id(0);
    m.large += i;
    out[i] +=
        table[i % 8] + (missing ? *missing : 7) + m.small + (uint)(m.large >> 8) + (uint)m.three.z + v.s1 * v.s7 + c;
}

/* As CUDA allows, and OpenCL does not. */
TASK(return_before_barrier) {
    local uint tile[64];
    uint item = get_local_id(0);
    if (item >= k) return;
    tile[item] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[k - 1 - item];
}

TASK(wait_for_neighbour) {
    volatile global uint *flags = out;
    uint group = get_group_id(0);
    if (get_local_id(0) != 0) return;
    for (uint spins = 0; spins < k && group > 0 && flags[group - 1] == 0;) spins++;
    flags[group] = 1;
}

TASK(swap_in_sum) {
    for (uint old = out[0], seen; (seen = atomic_cmpxchg(out, old, old + in[get_global_id(0)])) != old;) old = seen;
}

TASK(take_turns) {
    uint group = get_group_id(0);
    while (get_local_id(0) == 0 && atomic_cmpxchg(out, group, group + 1) != group) {
    }
}

TASK(scale) {
    out[get_global_id(0)] = as_uint(as_float(in[0]) * 3.3f);
}

TASK(round_twice) {
#pragma OPENCL FP_CONTRACT OFF
    out[get_global_id(0)] = as_uint(as_float(in[0]) * 3.3f + 1);
}

TASK(count_down) {
    out[0] -= 1;
}

TASK(grind) {
    uint own = in[get_global_id(0)];
    for (uint i = 0; i < k; i++) own = own * own + i;
    out[get_global_id(0)] = own;
}

TASK(print) {
    if (k) printf("%u\n", in[0]);
}
