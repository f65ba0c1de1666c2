global int total = 40;

kernel void accumulate(global int *out, int amount) {
    total += amount;
    out[0] = total;
}

kernel void lanes(global uint *out) {
    out[0] = get_max_sub_group_size();
    out[1] = get_num_sub_groups();
}
