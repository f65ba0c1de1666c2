/* The kernels of the conjugate-gradient method, one for each line of the textbook. */
#include "shape.h"

/* The first work-item gets the group's sum. */
static float add_up(float own, local float *sums) {
    uint item = get_local_id(0);
    sums[item] = own;
    for (uint width = SOLVER_GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width) sums[item] += sums[item + width];
    }
    return sums[item];
}

/* ---- A work-item for each unknown ---- */

kernel void guess_zero(global float *solution, global float *residual, global float *direction,
                       global const float *right_side) {
    uint i = get_global_id(0);
    solution[i] = 0;
    residual[i] = direction[i] = right_side[i];
}

kernel void multiply(global float *product, global const uint *row_starts, global const uint *columns,
                     global const float *values, global const float *vector) {
    uint row = get_global_id(0);
    float sum = 0;
    for (uint i = row_starts[row]; i < row_starts[row + 1]; i++) sum += values[i] * vector[columns[i]];
    product[row] = sum;
}

kernel void advance(global float *solution, global float *residual, global const float *direction,
                    global const float *product, global const progress *state) {
    uint i = get_global_id(0);
    float stride = state->stride;
    solution[i] += stride * direction[i];
    residual[i] -= stride * product[i];
}

kernel void turn(global float *direction, global const float *residual, global const progress *state) {
    uint i = get_global_id(0);
    direction[i] = residual[i] + state->inertia * direction[i];
}

/* ---- A group for each part of a dot product ---- */

kernel void dot_parts(global float *parts, global const float *a, global const float *b, uint count) {
    local float sums[SOLVER_GROUP];
    float own = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) own += a[i] * b[i];
    float sum = add_up(own, sums);
    if (get_local_id(0) == 0) parts[get_group_id(0)] = sum;
}

/* ---- One group, which finishes a dot product and does the arithmetic on scalars ---- */

kernel void set_goal(global progress *state, global const float *parts, float tolerance) {
    local float sums[SOLVER_GROUP];
    float error = add_up(parts[get_local_id(0)], sums);
    if (get_local_id(0) != 0) return;
    state->error = error;
    state->goal = tolerance * tolerance * error;
    state->steps = 0;
    state->is_running = error > 0;
}

kernel void choose_stride(global progress *state, global const float *parts) {
    local float sums[SOLVER_GROUP];
    float curvature = add_up(parts[get_local_id(0)], sums);
    if (get_local_id(0) == 0) state->stride = state->error / curvature;
}

kernel void judge(global progress *state, global const float *parts) {
    local float sums[SOLVER_GROUP];
    float error = add_up(parts[get_local_id(0)], sums);
    if (get_local_id(0) != 0) return;
    state->inertia = error / state->error;
    state->error = error;
    state->steps++;
    state->is_running = error > state->goal;
}
