/* Kernels for reflection and for the facts that printed code must keep. */
typedef struct {
    int number;
    long wide;
} entry;

__attribute__((noinline)) void put(global float *to, float value) {
    *to = value;
}

__attribute__((reqd_work_group_size(4, 2, 1))) kernel void
everything(global float *restrict written, global const float4 *restrict read, global int *both, global int *unused,
           constant int *table, local short *scratch, entry by_value, uchar3 colour, write_only image3d_t image,
           sampler_t sampler) {
    put(written + 1, read[get_global_id(0)].y);
    atomic_add(both, *table + by_value.number + colour.x + *scratch);
}

kernel void chase(global const ulong *addresses) {
    *(global int *)*addresses = 1;
}

kernel void loop(global float *restrict out, global const float4 *restrict in, int count) {
    float kept[8];
    for (int i = 0; i < 8; i++) kept[i] = out[i];
    float sum = kept[count & 7];
#pragma nounroll
    for (int i = 0; i < count; i++) sum = fma(dot(in[i * count], in[i]), sum, 1.0f);
    *out = sum;
}

typedef struct {
    float values[9];
} row;

kernel void copy_row(global float *out, global const row *rows, int index) {
    row own __attribute__((aligned(16))) = rows[get_global_id(0)];
    own.values[index & 7] += 1;
    *out = own.values[index >> 3];
}
