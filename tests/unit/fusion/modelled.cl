/* The kernels of random graphs. model.c says, independently, which bytes each one touches. */

#define KERNEL(name, Out, In) kernel void name(global Out *out, global const In *in, int n, int shift)

KERNEL(bytes, uchar, uchar) {
    size_t i = get_global_id(0);
    out[i] = in[i] * 3 + 1;
}

KERNEL(widen, uint, ushort) {
    int i = get_global_id(0);
    if (i < n) out[i] += in[i];
}

KERNEL(narrow, ushort, ulong) {
    uint i = get_global_id(0);
    if (i >= (uint)n) return;
    out[i] = in[i] >> 27;
}

KERNEL(shifted, uint, uint) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i + shift] * 5 + i;
}

KERNEL(reversed, uint, uint) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[n - 1 - i] + 7;
}

KERNEL(scale, float, float) {
    size_t i = get_global_id(0);
    out[i] = in[i] * 1.1f;
}

KERNEL(raise, float, float) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i] + 0.3f;
}

KERNEL(grow, float, float) {
    size_t i = get_global_id(0);
    out[i] = exp(in[i]);
}

KERNEL(quads, uint4, uint4) {
    size_t i = get_global_id(0);
    out[i] += in[i].wxyz;
}

KERNEL(unaligned_pairs, uint, uint) {
    size_t i = get_global_id(0);
    vstore2(vload2(i, in).yx + 9, i, out);
}

KERNEL(pair_difference, uint, uint) {
    uint i = get_global_id(0);
    out[i] = in[2 * i] - in[2 * i + 1];
}

__attribute__((noinline)) static global uint *word_at(global const uchar *bytes, size_t offset) {
    return (global uint *)(bytes + offset);
}

KERNEL(byte_offsets, uint, uint) {
    int i = get_global_id(0);
    *word_at((global uchar *)out, i * 4) ^= *word_at((global uchar *)in, (i + shift) * 4) >> 1;
}

KERNEL(sometimes, uint, uint) {
    size_t i = get_global_id(0);
    uint value = in[i];
    if (value & 16) out[i] = value >> 1;
}

KERNEL(by_groups, uint, uint) {
    uint i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < (uint)n) out[i] = in[i] + get_global_size(0);
}

KERNEL(gather, uint, uint) {
    size_t i = get_global_id(0);
    out[i] = in[out[i] % 64] + 1;
}

KERNEL(atomic, uint, uint) {
    size_t i = get_global_id(0);
    atomic_add(&out[i], in[i]);
}

/* ---- These reach a work-item's word under other guards, in part, or by other means ---- */

KERNEL(set_head, uint, uint) {
    int i = get_global_id(0);
    if (i < n) out[i] = i * 7 + 1;
}

KERNEL(mix_tail, uint, uint) {
    int i = get_global_id(0);
    if (i >= n) out[i] = out[i] * 3 + in[i];
}

KERNEL(window, uint, uint) {
    int i = get_global_id(0);
    if (i >= n - 4 * shift && i <= n) out[i] -= in[i];
}

KERNEL(beyond_guard, uint, uint) {
    int i = get_global_id(0);
    if (i < n) out[i] += in[i];
    out[i] = out[i] * 5 + 3;
}

KERNEL(read_past_guard, uint, uint) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = in[i] + 11;
    else
        out[i] ^= in[i];
}

KERNEL(write_shifted, uint, uint) {
    int i = get_global_id(0);
    if (i < n) out[i + shift] += in[i] + 13;
}

KERNEL(one_reads, uint, uint) {
    if ((int)get_global_id(0) == n) out[shift] += in[n];
}

KERNEL(one_writes, uint, uint) {
    if ((int)get_global_id(0) == n) out[n] ^= in[shift];
}

KERNEL(tail_bytes, uchar, ushort) {
    int i = get_global_id(0);
    if (i >= n) out[4 * i + shift] += in[2 * i];
}

KERNEL(head_bytes, uchar, ushort) {
    int i = get_global_id(0);
    if (i < n) out[4 * i + shift] ^= in[2 * i] >> 3;
}

KERNEL(tail_floors, float, float) {
    int i = get_global_id(0);
    if (i >= n) fract((float)i, out + i);
}

KERNEL(tail_triples, uchar, uchar) {
    int i = get_global_id(0);
    if (i >= n) vstore3(vload3(0, in + 4 * i).yzx, 0, out + 4 * i);
}

KERNEL(halves, ushort2, ushort2) {
    size_t i = get_global_id(0);
    out[i] = in[i].yx + (ushort2)(1, 2);
}

KERNEL(with_next, uint, uint) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i] * 3 + in[i + 1];
}

KERNEL(partner, uint, uint) {
    uint i = get_global_id(0);
    out[i] = in[i ^ 1] + 17;
}

/* ---- Two dimensions ---- */

KERNEL(grid_add, uint, uint) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < n && y < n) out[y * n + x] += in[y * n + x + shift] ^ y;
}

KERNEL(grid_halves, ushort, uint) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= (uint)n || y >= (uint)n) return;
    out[mad24(y, (uint)n, x)] = in[y * n + x] >> 9;
}

KERNEL(grid_transpose, uint, uint) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x < (size_t)n && y < (size_t)n) out[y * n + x] = in[x * n + y] + 3;
}
