/* Sub-group operations that only some work-items reach, and shuffles. */
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#ifdef SIZE
__attribute__((intel_reqd_sub_group_size(SIZE)))
#endif
kernel void
lanes(global long *out) {
    global long *own = out + 16 * get_global_id(0);
    int x = (int)(get_local_id(0) * 37 % 23) - 11;
    uint lane = get_sub_group_local_id(), size = get_sub_group_size();
    own[0] = get_sub_group_id();
    own[1] = lane;
    own[2] = size;
    own[3] = (long)sub_group_shuffle((double)x, size - 1 - lane);
    own[4] = sub_group_shuffle_up((char)x, lane > 0);
    own[5] = sub_group_ballot_bit_count(get_sub_group_lt_mask());
    if (x < 0) return;
    own[6] = sub_group_ballot(x & 1).x;
    own[7] = sub_group_non_uniform_scan_exclusive_add(x);
    own[8] = sub_group_non_uniform_reduce_xor(x);
    own[9] = sub_group_broadcast_first(x);
    own[10] = sub_group_elect() != 0;
}
