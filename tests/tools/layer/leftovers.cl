/* clang's own backend leaves each of these calls as an import. */
kernel void atomics(global int *out) {
    atomic_min(out, -1);
    atomic_min((global uint *)out + 1, 0xffffffffU);
    atomic_xchg((global float *)out + 2, 1.0f);
    atomic_fetch_max_explicit((global atomic_uint *)out + 3, 0x80000000U, memory_order_relaxed, memory_scope_device);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(out + 3);
}

kernel void conversions(global int *out) {
    long below_minus_one = out[0] - 0x20000000000001L;
    out[0] = convert_double_rtn(below_minus_one) < convert_double_rtz(below_minus_one);
    out[1] = (int)convert_double2((char2)(out[1] - 3)).y;
    out[2] = (int)convert_double((uchar)(out[2] - 3));
    int *anywhere = out;
    out[3] = (to_global(anywhere) == out) + (to_local(anywhere) == 0) + (get_fence(anywhere) == CLK_GLOBAL_MEM_FENCE);
}

/* Not an import, but the backend compares these floats as integers. */
kernel void exchanges(global int *out) {
    global atomic_float *cell = (global atomic_float *)out;
    float expected = -0.0F;
    out[1] = atomic_compare_exchange_strong(cell, &expected, 2.0F);
    out[2] = atomic_compare_exchange_strong(cell, &expected, 1.0F);
}
