/* The kernels that fragments in the manual launch. The README's is included from the page. */
#include "saxpy.cl"

kernel void scale(global float *y, global const float *x, float factor, uint n) {
    if (get_global_id(0) < n) y[get_global_id(0)] = factor * x[get_global_id(0)];
}

kernel void relu(global float *y, uint n) {
    if (get_global_id(0) < n) y[get_global_id(0)] = fmax(y[get_global_id(0)], 0.0f);
}
