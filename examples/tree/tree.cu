/* A thread for each query walks down the tree, and comes back to the sides that it passed while they may be nearer. */
#include "node.h"

__device__ float squared_distance(const point &a, const point &b) {
    float sum = 0;
    for (int axis = 0; axis < AXES; axis++) sum += (a.along[axis] - b.along[axis]) * (a.along[axis] - b.along[axis]);
    return sum;
}

__global__ void find_nearest(point *nearest, const point *queries, const node *root) {
    struct {
        const node *side;
        float least; /* no point on that side has a smaller squared distance */
    } passed[MAX_DEPTH] = {{root, 0}};
    int count = 1;

    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    point query = queries[i];
    const node *best = root;
    float least = INFINITY;
    while (count > 0) {
        if (passed[--count].least >= least) continue;
        for (const node *at = passed[count].side; at;) {
            float distance = squared_distance(query, at->place);
            if (distance < least) {
                least = distance;
                best = at;
            }
            float gap = query.along[at->axis] - at->place.along[at->axis];
            passed[count++] = {gap < 0 ? at->above : at->below, gap * gap};
            at = gap < 0 ? at->below : at->above;
        }
    }
    nearest[i] = best->place;
}
