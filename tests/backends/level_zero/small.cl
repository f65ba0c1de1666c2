/* Small enough to damage each of its words in turn. */

kernel void halve(global float *values, uint count) {
    size_t i = get_global_id(0);
    if (i < count) values[i] *= 0.5f;
}
