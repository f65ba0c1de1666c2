/* Half arithmetic on every value of one operand, and functions that move halves. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

kernel void halves(global half *out, global const half *in) {
    size_t id = get_global_id(0);
    half a = in[id], b = in[id * 40503 % 65536], c = in[(id * 25717 + 11) % 65536];
    half product = a * b;
    half whole;
    vstore4((half4)(a + b, product + c, a / b, sqrt(a)), 2 * id, out);
    vstore4((half4)(fma(a, b, c), fract(a, &whole), whole, a < b ? a : b), 2 * id + 1, out);
}

kernel void shuffles(global double *doubles, global half4 *halves, global const ulong *picks) {
    size_t id = get_global_id(0);
    ulong4 mask = vload4(id, picks);
    vstore4(shuffle(vload4(id, doubles), mask), id, doubles);
    half4 own = halves[id];
    halves[id] = id % 2 ? shuffle(own, convert_ushort4(mask)) : shuffle2(own, own, convert_ushort4(mask));
}

/* Each access is to the second of two rows of four. */
kernel void stores_three(global ushort8 *out, global const double3 *in, uint one) {
    ushort8 own = out[2];
    vstorea_half3(*in, one, (global half *)&out[0]);
    vstorea_half3_rtz(convert_float3(*in), one, (global half *)&out[1]);
    vstorea_half3(convert_float3(*in), one, (half *)&own);
    out[2] = own;
    vstorea_half3(vloada_half3(one, (half *)&own), one, (global half *)&out[3]);
}
