kernel void count_from(global int *out, int first) {
    out[get_global_id(0)] = first + (int)get_global_id(0);
}

kernel void described(global const float *restrict in, constant int *table, local float *scratch, float4 scale,
                      global float *out) {
    scratch[0] = in[table[0]] * scale.y;
    out[0] = scratch[0];
}

kernel void tenth(global double *out) {
    out[0] = 0.1;
}

/* llvm-spirv puts the decorations of a conversion that a phi takes on an id that it never defines. */
kernel void carried(global int *out) {
    char saturated = 3;
    float rounded = 1;
    int turn = 0;
    do {
        saturated = convert_char_sat(saturated * 100.0f);
        rounded = convert_float_rtp((int)rounded + 0x1000000);
    } while (++turn < out[0]);
    out[0] = saturated;
    out[1] = (int)rounded;
}

constant float limits[2] = {INFINITY, -INFINITY};

kernel void edges(global int *out) {
    float zero = out[0], not_a_number = limits[out[0]] * zero;
    out[0] = ilogb(zero) == FP_ILOGB0;
    out[1] = ilogb(not_a_number) == FP_ILOGBNAN;
    out[2] = convert_int_sat((double)not_a_number);
    out[3] = convert_long_sat(not_a_number) >> 32;
}
