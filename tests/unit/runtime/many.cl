/* A module that is large enough to be built a kernel at a time. Kernel k37 adds 37, and they all count their calls. */
global int calls;

#define KERNEL(tens, ones)                                                                                             \
    kernel void k##tens##ones(global int *data) {                                                                      \
        data[get_global_id(0)] += 10 * tens + ones;                                                                    \
        if (get_global_id(0) == 0) calls++;                                                                            \
    }
#define FIVE(tens, a, b, c, d, e) KERNEL(tens, a) KERNEL(tens, b) KERNEL(tens, c) KERNEL(tens, d) KERNEL(tens, e)
#define TEN(tens) FIVE(tens, 0, 1, 2, 3, 4) FIVE(tens, 5, 6, 7, 8, 9)
#define FIFTY TEN(0) TEN(1) TEN(2) TEN(3) TEN(4)

FIFTY

kernel void count_calls(global int *out) {
    *out = calls;
}
