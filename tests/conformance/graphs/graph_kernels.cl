/* Whether two launches of these can be fused depends on `shift`. */
kernel void put(global uint *to, uint shift, uint value) {
    size_t i = get_global_id(0);
    to[i + shift] = value + i;
}

kernel void take(global uint *to, global const uint *from, uint shift) {
    size_t i = get_global_id(0);
    to[i] = from[i + shift];
}

kernel void count_down(global uint *left) {
    *left -= 1;
}

kernel void reverse(global uint *to, global const uint *from) {
    size_t i = get_global_id(0);
    to[i] = from[get_global_size(0) - 1 - i] + 1;
}

kernel void note_address(global ulong *note, global uint *noted) {
    *note = (ulong)noted;
}

kernel void take_noted(global uint *to, global const ulong *note) {
    size_t i = get_global_id(0);
    to[i] = ((global const uint *)*note)[i];
}

/* ---- These write only a part of `to`, which depends on `turn` ---- */

kernel void write_row(global uint *to, global const uint *turns, uint turn) {
    if (get_global_id(0) < 4) to[4 * turn + get_global_id(0)] = 7;
}

kernel void write_by_remainder(global uint *to, global const uint *turns, uint turn) {
    if (get_global_id(0) / 4 % 16 == turn) to[get_global_id(0)] = 7;
}

kernel void write_in_one_group(global uint *to, global const uint *turns, uint turn) {
    if (get_group_id(0) == turn) to[get_global_id(0)] = 7;
}

kernel void write_with_gaps(global uint *to, global const uint *turns, uint turn) {
    if (get_global_id(0) < get_global_size(0) / 2) to[2 * get_global_id(0) + turn] = 7;
}

kernel void write_if_told(global uint *to, global const uint *turns, uint turn) {
    if (turns[0] == get_global_id(0) / 4) to[get_global_id(0)] = 7;
}

kernel void write_unless_stopped(global uint *to, global const uint *turns, uint turn) {
    for (uint i = 0; i < turns[0]; i++)
        if (turns[i] > 0 && get_global_id(0) < 4) return;
    to[get_global_id(0)] = 7;
}

kernel void write_until_told(global uint *to, global const uint *turns, uint turn) {
    if (get_global_id(0) >= get_global_size(0) / 8) return;
#pragma nounroll
    for (uint k = 0; k < 8; k++) {
        to[8 * get_global_id(0) + k] = 7;
        if (turns[k] == 1) break;
    }
}

kernel void write_some_iterations(global uint *to, global const uint *turns, uint turn) {
    if (get_global_id(0) >= get_global_size(0) / 8) return;
#pragma nounroll
    for (uint k = 0; k < 8; k++)
        if (turns[k] == k % 2) to[8 * get_global_id(0) + k] = 7;
}

kernel void scatter(global uint *to, global const uint *turns, uint turn) {
    to[4 * turns[0] + get_global_id(0) % 4] = 7;
}

/* ---- These write all of `to`, which has `size` rows of `size` words ---- */

kernel void add_one(global uint *to, global const uint *from, uint size) {
    uint i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i >= size * size) return;
    to[i] = from[i] + 1;
}

kernel void add_one_to_pairs(global uint *to, global const uint *from, uint size) {
    int i = get_global_id(0);
    if (i < size * size / 2) {
        to[2 * i] = from[2 * i] + 1;
        to[2 * i + 1] = from[2 * i + 1] + 1;
    }
}

/* A product with the identity. */
kernel void add_one_to_product(global uint *to, global const uint *from, uint size) {
    uint column = get_global_id(0), row = get_global_id(1), sum = 1;
    if (column >= size || row >= size) return;
    for (uint k = 0; k < size; k++) sum += from[row * size + k] * (k == column);
    to[row * size + column] = sum;
}

kernel void add_one_to_blocks(global uint *to, global const uint *from, uint size) {
    uint column = 3 * get_global_id(0), row = 2 * get_global_id(1);
    if (column >= size || row >= size) return;
#pragma nounroll
    for (uint y = 0; y < 2; y++)
#pragma nounroll
        for (uint x = 0; x < 3; x++) to[(row + y) * size + column + x] = from[(row + y) * size + column + x] + 1;
}

kernel void write_between(global uint *to, uint start, uint end, uint value) {
    uint i = get_global_id(0);
    if (i >= start && i < end) to[i] = value;
}
