/* For the kernels of warps.cu and groups.cl, which check themselves against plain loops. Each work-item has
 * two numbers in `out`: how many checks it made, and the line of one that failed. */
#ifndef AMBI_TESTS_CONFORMANCE_WARPS_H
#define AMBI_TESTS_CONFORMANCE_WARPS_H

#define EXPECT(got, wanted) (out[2 * ITEM]++, out[2 * ITEM + 1] = (got) == (wanted) ? out[2 * ITEM + 1] : __LINE__)
#define INPUT(item) ((int)((item)*37 % 23) - 11)

#endif
