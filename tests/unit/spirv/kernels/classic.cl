/* OpenCL C 1.2: images, structs by value, and the hidden parameters of a launch. */
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void texels(global int *out, read_only image2d_t bytes, read_only image2d_t shorts, write_only image2d_t copy) {
    out[0] = (int)read_imageui(bytes, nearest, (int2)(5, 0)).y;
    out[1] = read_imagei(shorts, (int2)(0, 0)).x;
    out[2] = get_image_width(bytes) + 10 * get_image_height(bytes);
    write_imagei(copy, (int2)(1, 0), (int4)(-7, 1, 2, 3));
}

typedef struct {
    char tag;
    long wide;
    short3 triple;
    struct {
        int number;
        char letter;
    } inner[2];
} record;

__attribute__((noinline)) long consume(record own) {
    own.inner[own.tag].number += 1000;
    return own.wide + own.triple.z + own.inner[0].number + own.inner[1].number + own.inner[1].letter;
}

kernel void by_value(global long *out, char before, record given) {
    out[0] = consume(given) + before;
    out[1] = given.inner[1].number;
}

__attribute__((noinline)) size_t width(void) {
    return get_global_size(0);
}

kernel void numbered(global int *out, constant int *base) {
    out[get_global_id(1) * width() + get_global_id(0)] = *base + (int)(get_global_size(1) * 100 + width());
}

/* A driver places `bytes` after `before`, wherever its type allows. */
kernel void aligned_local(global ulong *out, local char *before, local char *bytes) {
    *before = 1;
    ((local volatile ulong2 *)bytes)[1] = (ulong2)(2, 3);
    *out = ((local volatile ulong2 *)bytes)[1].y + *before;
}

/* Optimisers merge the two reads into one of a chosen image. */
kernel void either(global int *out, read_only image2d_t first, read_only image2d_t second) {
    int4 texel;
    if (out[0])
        texel = read_imagei(first, nearest, (int2)(1, 0));
    else
        texel = read_imagei(second, nearest, (int2)(1, 0));
    out[0] = texel.x;
}

typedef struct {
    char tag;
    short3 near;
    float3 far[2];
    int last;
} waypoint;

constant uchar3 colours[3] = {(uchar3)(1, 2, 3), (uchar3)(4, 5, 6), (uchar3)(7, 8, 9)};
constant waypoint route[2] = {{1, (short3)(2, 3, 4), {(float3)(5, 6, 7), (float3)(8, 9, 10)}, 11},
                              {12, (short3)(13, 14, 15), {(float3)(16), (float3)(17, 18, 19)}, 20}};

/* A vector of three is followed by a gap, also in a constant. */
kernel void triples(global int *out) {
    int one = out[0];
    long3 own[3] = {(long3)(21, 22, 23), (long3)(24, 25, 26), (long3)(27, 28, 29)};
    out[0] = colours[2 * one].x;
    out[1] = route[one].near.z;
    out[2] = (int)route[one].far[one].y;
    out[3] = route[one - 1].last;
    out[4] = (int)own[one].z;
}

/* The quotient is shuffled twice, and two components of the first shuffle are never used. */
kernel void spread_remainders(global ushort4 *out, uchar2 dividend, ushort first) {
    ushort4 spread = (ushort4)(0xfffe, 0xfff7, 0, 0x8000);
    spread.odd = convert_ushort2(dividend) % (ushort2)(5, 1);
    spread.x = first;
    vstore4(spread, 0, (global ushort *)out);
}

/* Each result wraps around to the lowest short. */
kernel void wrapped_shorts(global int *out, short2 lowest) {
    short x = lowest.x;
    out[0] = (short)-x;
    out[1] = (short)((x >> 14 | 2) * 0xc000);
    out[2] = (short)abs(x);
    out[3] = (-lowest).y;
    out[4] = (short)-(long)lowest.y < -16384 ? SHRT_MIN : 0;
    out[5] = (~lowest + (short)1).x;
    out[6] = ((lowest + (lowest >> 15)) ^ (lowest >> 15)).y;
}

/* The longs are still needed after their low parts have been packed together. */
kernel void short_parts(global int *out, ulong4 factors, uint scale, uint at) {
    ulong3 products = factors.xyz * scale;
    short3 parts[3] = {__builtin_convertvector(products, short3)};
    out[0] = parts[at - 2].y;
    out[1] = ((char *)&products)[at];
}

/* The inner loop has no counter of its own, and work-items leave it at different times and by two ways. */
kernel void retries(global uint *out) {
    local uint shared[8];
    uint id = get_global_id(0), trace = id, fuel = 6, got = 0;
    float sum = out[id];
    for (uint turn = 0; turn < 2 + get_group_id(0); turn++) {
    again:
        trace += 83;
        if (out[trace % 3 + 16] || sum == out[(trace >> 13 & 1) + 16]) {
            trace = trace * 31 + 200;
            if (sum < out[(id & 1) + 17] && fuel) {
                fuel--;
                goto again;
            }
            sum += 1;
        } else {
            trace = trace * 31 + 826;
            if (id & 2 && fuel) {
                fuel--;
                goto again;
            }
        }
        shared[id % 8] = turn;
        barrier(CLK_LOCAL_MEM_FENCE);
        got += 1 + shared[(id + 1) % 8];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = got;
    out[id + 19] = trace;
}

/* Work-items pass the only way out of the loop at different turns. */
kernel void refuels(global uint *out) {
    uint id = get_global_id(0), sum = 0, fuel = 6;
    uint turn;
    for (turn = 2; turn < 5 + id % 2; turn++) {
        sum = sum * 31 + 354;
    again:
        out[8 + id] = sum += 57;
    }
    if (fuel) {
        fuel--;
        goto again;
    }
    out[id] = sum;
}

/* The outer loop's last branch does not leave it, but goes to one of two headers. */
kernel void two_ways_back(global uint *out) {
    uint id = get_global_id(0), sum = 0, turn = 0;
outer:
    out[8 + id] = sum = sum * 31 + 354;
inner:
    turn++;
    if (out[24] & turn) {
        out[16 + id] = turn;
        if (turn > out[25] + id % 2) goto done;
    }
    atomic_inc(out + 26);
    if (out[27] & turn) goto outer;
    goto inner;
done:
    out[id] = sum;
}

static void add_57(ulong *sum) {
    *sum += 57;
}

/* Counters that change in a callee, and in blocks that come after the outer loop's ways back. Each has its own type. */
kernel void counts_elsewhere(global uint *out) {
    uint id = get_global_id(0), turn = 0;
    ulong in_callee = 0;
    ushort in_inner_loop = 0;
    for (;;) {
        for (uint i = 0;; i++) {
            if (i == 2) break;
            in_inner_loop += 3;
        }
        add_57(&in_callee);
        if (++turn % 2 != id % 2) continue;
        if (turn > 4) break;
    }
    out[id] = (uint)in_callee * 1000 + in_inner_loop;
}

__attribute__((noinline)) static uint count_zeros(global const uint *from) {
    uint count = 0;
    while (!from[count]) count++;
    return count;
}

/* Variables that start and step alike in every work-item, but stop at different turns and are read after a barrier. */
kernel void uneven_loops(global uint *out, global const uint *ends) {
    uint id = get_local_id(0), count = 0, nested = 0, turn = 0;
    float power = ends[3];
    bool is_even = false;
    global const uint *end = ends;
    while (!ends[id + count]) count++;
    uint at = id;
    do power += power;
    while (!ends[at++]);
    at = id;
    do is_even = !is_even;
    while (!ends[at++]);
    while (!end[id]) end++;
    uint called = count_zeros(ends + id);
    for (; !ends[id + turn]; turn++) nested += ends[3] * 3;
    struct {
        uint x, y;
    } front = {1, 2}, back = {3, 4}, spare;
    at = id;
    do spare = front, front = back, back = spare;
    while (!ends[at++]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    uint results[] = {count, (uint)power, is_even, (uint)(end - ends), called, nested, front.x};
    for (uint i = 0; i < 7; i++) out[8 * i + id] = results[i];
}

/* Saturation twice over, and bytes of a vector that is also needed whole. */
kernel void small_conversions(global int *out, float negative, global ulong2 *wide) {
    out[0] = convert_short_sat(convert_uint_sat(negative));
    out[1] = convert_char_sat(convert_uint_sat(negative));
    out[2] = convert_int_sat(convert_ulong_sat(negative));
    ulong2 pair = wide[0];
    out[3] = (int)((float)(char)(as_uchar16(pair).s0 + 1) + negative);
    out[4] = as_uchar16(pair).sa;
    wide[1] = pair;
}

typedef struct {
    float parts[4];
    long tag;
} item;

typedef struct {
    float4 label;
    item pair[2];
} shelf;

/* One 16-byte store can cover the end of the first item and the start of the second. */
#define RESTOCK(s)                                                                                                     \
    item fresh = in[0];                                                                                                \
    int first = at[0], second = at[1];                                                                                 \
    fresh.parts[first] = 9;                                                                                            \
    (s).pair[1].parts[0] = (s).pair[1].parts[1] = -1;                                                                  \
    if (second == 7) return;                                                                                           \
    (s).pair[0] = fresh;                                                                                               \
    (s).pair[1] = fresh;                                                                                               \
    fresh.parts[second] = 8;                                                                                           \
    out[0] = (s).pair[1];                                                                                              \
    out[1] = fresh;                                                                                                    \
    out[2].tag = (s).pair[second].tag

kernel void global_shelf(global item *out, global const item *in, global const int *at, global shelf *far) {
    RESTOCK(*far);
}

kernel void local_shelf(global item *out, global const item *in, global const int *at, local shelf *near) {
    RESTOCK(*near);
}

kernel void private_shelf(global item *out, global const item *in, global const int *at, shelf given) {
    RESTOCK(given);
    out[2].parts[0] = given.label.w;
}

kernel void tile_sums(global float *out, uint few) {
    local float tile[256];
    for (size_t i = get_local_id(0); i < 256; i += get_local_size(0)) tile[i] = (float)i;
    barrier(CLK_LOCAL_MEM_FENCE);
    float all = 0, some = 0;
    for (uint i = 0; i < 256; i++) all += tile[i] * out[0];
    for (uint i = 0; i < few; i++) some += tile[i] * out[0];
    vstore2((float2)(all, some), get_global_id(0) + 1, out);
}
