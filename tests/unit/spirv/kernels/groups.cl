/* Collectives. Each work-item writes a row of results, which the host works out again from the ids in it. */
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define ROW 16

int input(void) {
    return (int)(get_local_linear_id() * 37 % 23) - 11;
}

global long *row(global long *out) {
    return out + ROW * (get_group_id(0) * get_local_size(0) * get_local_size(1) + get_local_linear_id());
}

kernel void work_groups(global long *out) {
    global long *own = row(out);
    int x = input();
    own[0] = work_group_reduce_add(x);
    own[1] = work_group_scan_inclusive_min(x);
    own[2] = work_group_scan_exclusive_add((long)x << 32);
    own[3] = (long)work_group_scan_inclusive_max((float)x);
    own[4] = work_group_broadcast(x, 3, 1);
    own[5] = work_group_all(x > -11) != 0;
}

void uniform_sub_groups(global long *own) {
    int x = input();
    own[0] = get_sub_group_id();
    own[1] = get_sub_group_local_id();
    own[2] = get_sub_group_size();
    own[3] = get_num_sub_groups();
    own[4] = sub_group_reduce_add(x);
    own[5] = sub_group_scan_exclusive_add((long)x << 32);
    own[6] = (long)sub_group_scan_inclusive_max((float)x);
    own[7] = sub_group_broadcast(x, 0);
    own[8] = sub_group_any(x > 9) != 0;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void sub_groups(global long *out) {
    uniform_sub_groups(row(out));
}
