/* The kernels of one step of orthogonal matching pursuit. Every vector is `quads` float4 long. The step's number is in
 * `chosen`, so that all steps are the same launches. */
#include "shape.h"

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1)))

/* A row of sums for each team, padded so that the rows start in different banks. */
typedef float team_sums[TEAMS][TEAM_ITEMS + 1];

static float sum_of_row(local const float *row, uint length) {
    float sum = 0;
    for (uint i = 0; i < length; i++) sum += row[i];
    return sum;
}

/* products[i] = rows[i] . vector for i < count, with a team for each. */
static void multiply(global float *products, global const float4 *rows, uint count, global const float4 *vector,
                     uint quads, local team_sums sums) {
    uint item = get_local_id(0), team = item / TEAM_ITEMS, first = get_group_id(0) * TEAMS;
    float4 sum = 0;
    if (first + team < count) {
        global const float4 *row = rows + (size_t)(first + team) * quads;
        for (uint i = item % TEAM_ITEMS; i < quads; i += TEAM_ITEMS) sum += row[i] * vector[i];
    }
    sums[team][item % TEAM_ITEMS] = (sum.x + sum.y) + (sum.z + sum.w);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < TEAMS && first + item < count) products[first + item] = sum_of_row(sums[item], TEAM_ITEMS);
}

kernel IN_GROUPS void correlate(global float *correlations, global const float4 *dictionary, uint atoms,
                                global const float4 *residual, uint quads) {
    local team_sums sums;
    multiply(correlations, dictionary, atoms, residual, quads, sums);
}

/* The parts of the best atom along the basis so far. */
kernel IN_GROUPS void project(global choice *chosen, global const float4 *basis, global const float4 *dictionary,
                              global const uint *best, uint quads) {
    local team_sums sums;
    uint step = chosen->count;
    multiply(chosen->triangle[step], basis, step, dictionary + (size_t)*best * quads, quads, sums);
}

/* Every work-item gets the group's sum. */
static float2 sum_over_group(float2 own, local float2 *sums) {
    uint item = get_local_id(0);
    sums[item] = own;
    for (uint width = GROUP_ITEMS / 4; width > 0; width /= 4) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width) sums[item] += sums[item + width] + sums[item + 2 * width] + sums[item + 3 * width];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return sums[0];
}

/* One group adds the rest of the best atom to the basis, and takes that direction out of the residual. */
kernel IN_GROUPS void extend(global choice *chosen, global float4 *basis, global float4 *residual,
                             global const float4 *dictionary, global const uint *best, uint quads) {
    local float2 sums[GROUP_ITEMS];
    uint item = get_local_id(0), step = chosen->count;
    global const float4 *atom = dictionary + (size_t)*best * quads;
    global float4 *added = basis + step * quads;

    float2 own = 0;
    for (uint i = item; i < quads; i += GROUP_ITEMS) {
        float4 rest = atom[i];
#pragma unroll 8
        for (uint j = 0; j < step; j++) rest -= chosen->triangle[step][j] * basis[j * quads + i];
        added[i] = rest;
        own.x += dot(rest, rest);
        own.y += dot(rest, residual[i]);
    }
    float2 total = sum_over_group(own, sums);

    float length = sqrt(total.x), signal_part = total.y / length;
    for (uint i = item; i < quads; i += GROUP_ITEMS) {
        added[i] /= length;
        residual[i] -= signal_part * added[i];
    }
    if (item == 0) {
        chosen->triangle[step][step] = length;
        chosen->signal_parts[step] = signal_part;
        chosen->atoms[step] = *best;
        chosen->count = step + 1;
    }
}
