/* Kernels like those of tasks.cl that need OpenCL C 2.0. */
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void scan_sub_groups(global uint *out, global const uint *in, uint n, uint k) {
    size_t i = get_global_id(0);
    out[i] +=
        sub_group_scan_inclusive_add(in[i]) + get_sub_group_id() * k + get_sub_group_size() * get_num_sub_groups();
}

kernel void sum_groups(global uint *out, global const uint *in, uint n, uint k) {
    size_t i = get_global_id(0);
    out[i] += work_group_reduce_add(in[i]) + k;
}

global uint calls;

kernel void count_calls(global uint *out, global const uint *in, uint n, uint k) {
    out[0] += ++calls;
}

typedef struct {
    global uint *words;
} link;

kernel void follow(global uint *out, global const link *in, uint n, uint k) {
    uint i = get_global_id(0);
    out[i] += in->words[(i + k) % n];
}
