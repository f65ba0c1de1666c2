/* The kernels of a transformer that decodes one token. Matrices are halves, and all else is floats. */
#include "shape.h"

/* Every work-item gets the group's sum, or its largest value. */
static float combine(float own, bool wants_largest, local float *shared) {
    uint item = get_local_id(0);
    shared[item] = own;
    for (uint width = DECODER_GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= width) continue;
        float other = shared[item + width];
        shared[item] = wants_largest ? fmax(shared[item], other) : shared[item] + other;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[0];
}

/* ---- A work-item for each number ---- */

kernel void embed(global float *state, global const half *table, global const uint *tokens, uint position, uint width) {
    uint i = get_global_id(0);
    state[i] = vload_half(tokens[position] * width + i, table);
}

kernel void add(global float *state, global const float *change) {
    uint i = get_global_id(0);
    state[i] += change[i];
}

/* SwiGLU. `both` holds the gates, and then what they let through. */
kernel void gate(global float *out, global const float *both, uint count) {
    uint i = get_global_id(0);
    out[i] = both[i] / (1 + exp(-both[i])) * both[count + i];
}

/* `projected` holds a query, a key and a value. The first two are rotated by the position, a pair of numbers at a time,
 * and the last two join the cache. */
kernel void remember(global float *query, global float *keys, global float *values, global const float *projected,
                     uint position, uint width) {
    uint i = get_global_id(0), pair = i % HEAD_SIZE / 2;
    float angle = position * pow(ROTATION_BASE, -2.0f * pair / HEAD_SIZE);
    float own = cos(angle), other = i % 2 ? sin(angle) : -sin(angle);
    query[i] = own * projected[i] + other * projected[i ^ 1];
    keys[position * width + i] = own * projected[width + i] + other * projected[width + (i ^ 1)];
    values[position * width + i] = projected[2 * width + i];
}

/* ---- A group for each row, and for each head ---- */

kernel void project(global float *out, global const half *matrix, global const float4 *in, uint columns) {
    local float sums[DECODER_GROUP];
    uint row = get_group_id(0), quads = columns / 4;
    float own = 0;
    for (uint i = get_local_id(0); i < quads; i += DECODER_GROUP)
        own += dot(vload_half4(row * quads + i, matrix), in[i]);
    float sum = combine(own, false, sums);
    if (get_local_id(0) == 0) out[row] = sum;
}

kernel void attend(global float *out, global const float *query, global const float *keys, global const float *values,
                   uint position, uint width) {
    local float scores[MAX_POSITIONS], largest[DECODER_GROUP], sums[DECODER_GROUP];
    uint item = get_local_id(0), head = get_group_id(0) * HEAD_SIZE;
    float best = -INFINITY;
    for (uint past = item; past <= position; past += DECODER_GROUP) {
        float score = 0;
        for (uint i = 0; i < HEAD_SIZE; i++) score += query[head + i] * keys[past * width + head + i];
        scores[past] = score / sqrt((float)HEAD_SIZE);
        best = fmax(best, scores[past]);
    }
    best = combine(best, true, largest);

    float total = 0;
    for (uint past = item; past <= position; past += DECODER_GROUP) total += scores[past] = exp(scores[past] - best);
    total = combine(total, false, sums);

    float mixed = 0;
    for (uint past = 0; past <= position; past++) mixed += scores[past] * values[past * width + head + item];
    out[head + item] = mixed / total;
}

/* ---- One group ---- */

kernel void rms_norm(global float *out, global const float *in, global const float *gains, uint width) {
    local float sums[DECODER_GROUP];
    float own = 0;
    for (uint i = get_local_id(0); i < width; i += DECODER_GROUP) own += in[i] * in[i];
    float scale = rsqrt(combine(own, false, sums) / width + NORM_EPSILON);
    for (uint i = get_local_id(0); i < width; i += DECODER_GROUP) out[i] = in[i] * scale * gains[i];
}

/* The next token is the first of the likeliest. */
kernel void choose(global uint *tokens, global const float *logits, uint position, uint vocabulary) {
    local float largest[DECODER_GROUP], earliest[DECODER_GROUP];
    uint own = get_local_id(0);
    float likeliest = logits[own];
    for (uint i = own + DECODER_GROUP; i < vocabulary; i += DECODER_GROUP) {
        if (logits[i] <= likeliest) continue;
        likeliest = logits[i];
        own = i;
    }
    bool has_won = likeliest == combine(likeliest, true, largest);
    float first = -combine(-(float)(has_won ? own : vocabulary - 1), true, earliest);
    if (get_local_id(0) == 0) tokens[position + 1] = (uint)first;
}
