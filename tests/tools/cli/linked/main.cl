#include "shared.h"

/* get_global_linear_id() needs OpenCL C 3.0, which library.cl alone would not get. */
__attribute__((reqd_work_group_size(1, 1, 1))) kernel void total(global int *restrict result) {
    int count = (int)get_global_linear_id();
    for (int i = 0; i < 3; i++) result[i] = i + 1;
    result[0] = weigh(result, (pair){0, 3}, &count);
    result[1] = twice(count);
    result[2] = weights[2];
}
