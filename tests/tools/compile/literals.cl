/* Only `wide` and `narrowed` name double. Every other one comes from a literal, or from printf(). */
float tenth(float x);

static float root_of_twice(float x) {
    return sqrt(x * 2.0);
}

/* With x = 2^24, a float loses the 1 that is added. */
kernel void values(global float *out, float x, int n) {
    out[0] = x + 1.0 - x;
    out[1] = tenth(n);
    out[2] = n > 0 ? 0.5 : x;
    out[3] = round(root_of_twice(8 * n * n));
    out[4] = convert_int_rtn(n * -0.5);
    out[5] = 1.0 * n * 0.25 + 2.0;
    out[6] = x < DBL_MAX;
    if (n < 0) printf("%f %f %f\n", 1.5F, 0.1, x);
}

kernel void lose_one(global float *x) {
    size_t i = get_global_id(0);
    x[i] = x[i] + 1.0 - x[i] + floor(i / 2.0 + 0.25);
}

kernel void wide(global double *x) {
    *x *= 0.1;
}

kernel void narrowed(global float *x) {
    *x = (double)*x + 1 - *x;
}
