#pragma OPENCL EXTENSION cl_khr_subgroups : enable

static int count_members(void) {
    return sub_group_reduce_add(1);
}

kernel void members(global int *out) {
    out[get_global_id(0)] = count_members();
}

#ifdef WITH_OTHERS
kernel void clusters(global int *out) {
    out[get_global_id(0)] =
        count_members() + sub_group_clustered_reduce_add(1, 1) + sub_group_non_uniform_reduce_add(1);
}

__attribute__((intel_reqd_sub_group_size(8))) kernel void eights(global int *out) {
    out[get_global_id(0)] = count_members();
}
#endif
