/* Half arithmetic on every value of one operand. */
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
