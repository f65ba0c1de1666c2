/* A device's counter wraps, so two readings give a span only up to whole periods. The host's clock tells how many. */
#ifndef AMBI_RUNTIME_QUEUE_ELAPSED_H
#define AMBI_RUNTIME_QUEUE_ELAPSED_H

#include <math.h>
#include <stdbool.h>

/* The host knows that the span is between `least` and `most`. Returns false if that leaves more than one answer. */
static inline bool elapsed_unwrap(double counted, double period, double least, double most, double *span) {
    double drift = period / 1000;
    *span = counted + period * round(((least + most) / 2 - counted) / period);
    return *span - period<least - drift && * span + period> most + drift;
}

#endif
