/* Built with several options. NAMED() keeps the builds' kernels apart when they are linked. */
#define JOIN(prefix, name) prefix##_##name
#define WITH(prefix, name) JOIN(prefix, name)
#define NAMED(name) WITH(PREFIX, name)

kernel void NAMED(scale)(global float *x, float factor) {
    x[get_global_id(0)] *= factor;
}

kernel void NAMED(tiny)(global float4 *x, global int4 *is_zero) {
    float4 denormal = x[0], normal = x[1];
    x[0] = denormal * 0x1p30f;
    x[1] = fma(normal, normal, x[2]) * 0x1p30f;
    x[2] = denormal;
    *is_zero = denormal == 0;
}

kernel void NAMED(divide)(global float *out, global const float *x) {
    size_t i = get_global_id(0);
    out[i] = sqrt(x[i]) / x[i + 1];
}

kernel void NAMED(count)(global uint *x) {
    x[get_global_id(0)]++;
}

kernel __attribute__((intel_reqd_sub_group_size(16))) void NAMED(reverse)(global uint *x) {
    local uint held[256];
    held[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = held[255 - get_local_id(0)];
}
