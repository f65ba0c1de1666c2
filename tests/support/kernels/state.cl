/* OpenCL C 2.0: a variable that lasts from launch to launch. */
global uint total = 40;

kernel void accumulate(global uint *out, uint amount) {
    if (get_global_id(0) == 0) *out = total += amount;
}
