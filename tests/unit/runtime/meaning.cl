/* In OpenCL C, true is -1 in a vector and 1 in a scalar. */
kernel void truth(global int *out, global const int4 *in) {
    int4 less = in[0] < in[1];
    vstore4(less, 0, out);
    vstore4(isnan(as_float4(in[2])), 1, out);
    out[8] = in[0].x < in[1].x;
    out[9] = isnan(as_float(in[2].x));
    out[10] = any(less);
    out[11] = all(less);
}

kernel void halve(global float *values) {
    values[0] = values[0] * 0.5f + 1.25e-3f;
}

kernel void widen(global double *values) {
    values[0] += 0.1;
}
