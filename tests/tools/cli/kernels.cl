#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void saxpy(global float *y, global const float *x, float a, uint n) {
    size_t i = get_global_id(0);
    if (i < n) y[i] = a * x[i] + y[i];
}

kernel void integers(global long *out, char a, uchar b, short c, int d, uint e, long f) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f;
}

kernel void reals(global double *out, float a, double b, float3 c, short2 d) {
    out[0] = a, out[1] = b, out[2] = c.x, out[3] = c.y, out[4] = c.z, out[5] = d.x, out[6] = d.y;
}

typedef struct {
    int small;
    long large;
} pair;

kernel void add_pair(global long *out, pair p) {
    *out = p.small + p.large;
}

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global int *data, local int *scratch) {
    scratch[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = scratch[3 - get_local_id(0)];
}

kernel void groups(global uchar *out) {
    size_t at = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    out[at] = 100 * get_group_id(2) + 10 * get_group_id(1) + get_group_id(0);
}

kernel void mark(global uchar *first, global uchar *second, ulong at) {
    first[at] = 'a';
    second[0] = 'b';
}

kernel void picture(global float4 *out, read_only image2d_t image) {
    *out = read_imagef(image, (int2)(0, 0));
}

kernel void turn(global float3 *points) {
    points[get_global_id(0)] = points[get_global_id(0)].yzx;
}
