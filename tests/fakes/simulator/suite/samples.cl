/* The kernels of the simulator's own tests, in one module so that PoCL builds them once. */

kernel void store(global int *out, int value) {
    out[get_global_id(0)] = value;
}

kernel void append_digit(global int *number, int digit) {
    *number = *number * 10 + digit;
}

kernel void increment(global int *counter) {
    *counter += 1;
}

kernel void is_null(global int *out, global const int *pointer) {
    *out = pointer == 0;
}

kernel void load_through(global int *out, global const ulong *addresses) {
    *out = *(global const int *)addresses[0];
}

/* The address is disguised, so only a fault can show that it is not resident. */
kernel void load_through_inverted(global int *out, ulong inverted_address) {
    *out = *(global const int *)~inverted_address;
}

typedef struct {
    char scale;
    long offset;
} line;

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void reverse(global int *out, local int *scratch, line map) {
    size_t index = get_local_id(0);
    scratch[index] = (int)(get_global_id(0) * map.scale + map.offset);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = scratch[3 - index];
}

kernel void number_cells(global int *out) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    out[(z * get_global_size(1) + y) * get_global_size(0) + x] = (int)(100 * z + 10 * y + x);
}

kernel void greet(int number) {
    printf("hello %d\n", number);
}

kernel void sample(global float4 *out, read_only image2d_t image, sampler_t sampler, float2 position) {
    *out = read_imagef(image, sampler, position);
}

kernel void paint(write_only image2d_t image) {
    write_imagef(image, (int2)(0, 0), (float4)(5, 6, 7, 8));
}

kernel void read_voxel(global uint4 *out, read_only image3d_t image, int4 position) {
    *out = read_imageui(image, position);
}
