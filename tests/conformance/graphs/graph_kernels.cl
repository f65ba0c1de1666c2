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
