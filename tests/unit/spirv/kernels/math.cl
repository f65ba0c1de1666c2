/* Built with -cl-fast-relaxed-math, or with LIBRARY and no option. */
float outside(float x);

#ifdef LIBRARY
float outside(float x) {
    return mad(x * x + 1, x, x);
}
#else
static __attribute__((noinline)) float apart(float x) {
    return sin(x) / x;
}

static float compensated(float a, float b) {
#pragma clang fp reassociate(off)
    return a + b - a;
}

kernel void fast(global float *x, int n) {
    __builtin_assume(n > 0);
    float product = x[1] * x[2];
    x[n] = apart(product + x[3]);
}

kernel void with_pragma(global float *x) {
    x[0] = compensated(x[1], x[2]) * x[3];
}

kernel void with_library(global float *x) {
    x[0] = outside(x[1]) * x[2];
}
#endif
