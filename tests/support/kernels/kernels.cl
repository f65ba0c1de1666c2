/* The conformance suite's kernels. */

kernel void saxpy(global float *y, global const float *x, float a, uint n) {
    size_t i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}

/* The order of these steps shows in the result. */
kernel void mix_in(global uint *data, uint step) {
    size_t i = get_global_id(0);
    data[i] = data[i] * 31 + step;
}

kernel void add(global uint *sum, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}

kernel void nothing(void) {
}

/* It has no guard, so a work-item beyond the range would write where it must not. */
kernel void identify(global uint4 *out) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    size_t row = (z - get_global_offset(2)) * get_global_size(1) + y - get_global_offset(1);
    out[row * get_global_size(0) + x - get_global_offset(0)] = (uint4)(x, y, z, get_work_dim());
}

kernel void sum_groups(global uint *sums, global const uint *values, local uint *scratch) {
    size_t own = get_local_id(0);
    scratch[own] = values[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step) scratch[own] += scratch[own + step];
    }
    if (own == 0) sums[get_group_id(0)] = scratch[0];
}

__attribute__((reqd_work_group_size(8, 2, 1))) kernel void fixed_group(global uint *out) {
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = get_local_size(0) * 100 + get_local_size(1);
}

typedef struct {
    char tag;
    long wide;
    short list[3];
    float scale;
} settings;

kernel void take_values(global long *out, char c, short s, int i, long l, float f, int4 v, settings by_value,
                        constant int *table) {
    out[0] = c;
    out[1] = s;
    out[2] = i;
    out[3] = l;
    out[4] = (long)f;
    out[5] = v.x + 10 * v.w;
    out[6] = by_value.tag + by_value.wide + by_value.list[2] + (long)by_value.scale;
    out[7] = table ? table[1] : -1;
}
