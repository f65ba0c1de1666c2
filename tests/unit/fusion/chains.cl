/* The kernels of graphs.c and proof_rounding.c. */

kernel void scale(global float *data, float factor) {
    data[get_global_id(0)] *= factor;
}

kernel void raise(global float *data, float amount) {
    data[get_global_id(0)] += amount;
}

kernel void grow(global float *data) {
    size_t i = get_global_id(0);
    data[i] = exp(data[i]);
}

kernel void set(global float *data) {
    data[get_global_id(0)] = 0.7853f;
}

kernel void sine(global float *data) {
    size_t i = get_global_id(0);
    data[i] = native_sin(data[i]);
}

/* A compiler that unrolls the loop may work out the sines itself. */
kernel void add_series(global float *data) {
    for (int k = 1; k < 4; k++) data[get_global_id(0)] += native_sin((float)k);
}

kernel void add_wave(global float *data) {
    uint i = get_global_id(0);
    data[i] += native_sin((float)i);
}

kernel void add_terms(global float *data, float a, float b) {
    size_t i = get_global_id(0);
    data[i] = i * a + data[i] * b + sqrt(data[i]) + b + data[i];
}

kernel void mix_in(global uint *restrict out, global const uint *restrict in, uint shift, uint amount) {
    uint i = get_global_id(0);
    out[i] = in[i + shift] * 31 + amount;
}

typedef struct {
    uint words[100];
} table;

kernel void look_up(global uint *data, table given) {
    size_t i = get_global_id(0);
    data[i] += given.words[data[i] % 100];
}

/* `absent` is a null pointer. */
kernel void substitute(global uint *data, constant uint *values, global const uint *absent) {
    size_t i = get_global_id(0);
    data[i] ^= absent ? absent[i] : values[data[i] % 16];
}

kernel void rotate_bytes(global uchar *data) {
    size_t i = get_global_id(0);
    vstore3(vload3(0, data + 4 * i).yzx, 0, data + 4 * i);
}

kernel void halve(global half *data) {
    size_t i = get_global_id(0);
    vstore_half2(vload_half2(i, data) * 0.5f, i, data);
}

kernel void swap_halves(global ushort2 *data) {
    size_t i = get_global_id(0);
    data[i] = data[i].yx;
}

kernel void set_head(global uint *data, uint count) {
    uint i = get_global_id(0);
    if (i < count) data[i] = 1;
}

kernel void bump(global uint *data) {
    data[get_global_id(0)] += 10;
}

kernel void copy_one(global uint *data, uint from, uint to) {
    if ((uint)get_global_id(0) == from) data[to] = data[from];
}

kernel void split_tail(global float *data, uint first) {
    uint i = get_global_id(0);
    if (i >= first) fract((float)i / 8, data + i);
}

/* In two dimensions, a work-item reads its own word. */
kernel void copy_by_dimensions(global uint *data) {
    size_t i = get_global_id(0);
    data[get_global_size(0) + 1 + i] = data[i + 2 - get_work_dim()];
}
