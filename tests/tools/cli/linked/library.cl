#include "shared.h"

#include <ambi/device/constants.h>

constant int weights[3] = {1, 10, 100};

int weigh(global const int *values, pair bounds, int *count) {
    int sum = 0;
#pragma unroll 2
    for (int i = bounds.low; i < bounds.high && i < 3; i++, ++*count) sum += values[i] * weights[i];
    return twice(sum) + AMBI_CONSTANT(int, 7, 1000);
}
