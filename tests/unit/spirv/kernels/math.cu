extern "C" __global__ void usual(float *x) {
    x[0] = sinf(x[1]) / sqrtf(x[2]);
}

extern "C" __global__ void named_rounding(float *x) {
    x[0] = __fdiv_rn(x[1], x[2]);
}
