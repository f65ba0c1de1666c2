/* For kernels that check themselves. Each is given `one`, which is 1 but unknown to the compiler. It counts its checks
 * in out[0], and leaves the line of the last that failed in out[1]. */
#define CASE(name) kernel void name(global int *out, global int *memory, int one)
#define CHECK(condition) (out[0]++, (condition) ? 0 : (out[1] = __LINE__))
