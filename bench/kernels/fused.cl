/* Different element-wise kernels, to be chained. The host includes this file for the formulas.
 * None flattens or magnifies its input much, so the end of a chain shows a fault anywhere in it. */

/* clang-format off */
#define STAGES(X) \
    X(0, x * a) \
    X(1, x + a) \
    X(2, x > 0.0f ? x : a * x) \
    X(3, a - x) \
    X(4, x * a + 0.125f) \
    X(5, x + 0.125f * a * x * x) \
    X(6, -x) \
    X(7, x + a * fabs(x - 0.5f)) \
    X(8, (x + a) * 0.875f) \
    X(9, x - a) \
    X(10, x / (1.0f + 0.125f * a * fabs(x))) \
    X(11, x * (1.0f + a)) \
    X(12, x - 0.0625f * a * x * x * x) \
    X(13, fmax(x, a * x)) \
    X(14, x - 0.75f * a) \
    X(15, 0.25f - x * (1.5f - a)) \
    X(16, x / (0.5f + a)) \
    X(17, fmin(x, 0.5f * (x + a))) \
    X(18, x + 0.125f * sqrt(x * x + a)) \
    X(19, (x - a) * 1.125f) \
    X(20, x < -a ? 0.5f * (x - a) : x) \
    X(21, a * a + x) \
    X(22, x * (1.0f + 0.125f * a * x)) \
    X(23, 0.5f * a - x) \
    X(24, x + 0.25f * fmin(fmax(x, -a), a)) \
    X(25, (1.0f - a) * x + a * 0.25f) \
    X(26, 2.0f * a * x) \
    X(27, x - 0.125f * fabs(x + a)) \
    X(28, x + 0.125f * a / (1.0f + x * x)) \
    X(29, (a + 1.0f) * (x - 0.125f)) \
    X(30, x + 0.25f * fmax(a - x, 0.0f)) \
    X(31, x * 1.25f - a)
/* clang-format on */

/* With STAGES(), takes `x` through the first `count` stages. */
#define APPLY_STAGE(number, formula) x = (number) < count ? (formula) : x;

/* Unlike those, this reads another work-item's element. */
#define BLEND(in, i, distance, n) ((in)[((i) + (distance)) % (n)] - 0.125f * (in)[i])

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define STAGE_KERNEL(number, formula)                                                                                  \
    kernel void stage_##number(global float *out, global const float *in, float a, int n) {                            \
        int i = get_global_id(0);                                                                                      \
        if (i >= n) return;                                                                                            \
        float x = in[i];                                                                                               \
        out[i] = formula;                                                                                              \
    }
STAGES(STAGE_KERNEL)

/* A whole chain fused by hand, which stores nothing but its end. */
#define CHAIN_KERNEL(length)                                                                                           \
    kernel void chain_##length(global float *out, global const float *in, float a, int n) {                            \
        const int count = length, i = get_global_id(0);                                                                \
        if (i >= n) return;                                                                                            \
        float x = in[i];                                                                                               \
        STAGES(APPLY_STAGE)                                                                                            \
        out[i] = x;                                                                                                    \
    }
CHAIN_KERNEL(4)
CHAIN_KERNEL(8)
CHAIN_KERNEL(32)

kernel void blend(global float *out, global const float *in, uint distance, uint n) {
    uint i = get_global_id(0);
    if (i < n) out[i] = BLEND(in, i, distance, n);
}
#endif
