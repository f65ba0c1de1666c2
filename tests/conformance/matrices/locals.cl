/* Each work-item writes words that another reads, all over the local memory. */
static uint sum_of(local uint *words, uint count, uint seed) {
    for (uint i = get_local_id(0); i < count; i += get_local_size(0)) words[i] = i ^ seed;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        sum += words[count - 1 - i] == ((count - 1 - i) ^ seed);
    return sum;
}

static uint count_intact(local const uint *words, uint count, uint seed) {
    uint sum = 0;
    for (uint i = get_local_id(0); i < count; i += get_local_size(0)) sum += words[i] == (i ^ seed);
    return sum;
}

kernel void in_arguments(global uint *right, local uint *first, uint first_count, local uint *second,
                         uint second_count) {
    local uint own[256];
    uint seed = get_group_id(0) << 20;
    sum_of(own, 256, seed + (1 << 16));
    sum_of(first, first_count, seed + (1 << 17));
    uint sum = sum_of(second, second_count, seed + (1 << 18));
    atomic_add(right,
               sum + count_intact(first, first_count, seed + (1 << 17)) + count_intact(own, 256, seed + (1 << 16)));
}

kernel void in_variables(global uint *right) {
    local uint first[10000], second[5000];
    uint seed = get_group_id(0) << 20;
    sum_of(first, 10000, seed);
    uint sum = sum_of(second, 5000, seed + (1 << 18));
    atomic_add(right, sum + count_intact(first, 10000, seed));
}
