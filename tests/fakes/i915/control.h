/* Lets a test steer the stand-in for the i915 kernel driver, and read its counts. Any thread may call these. */
#ifndef AMBI_TESTS_FAKES_I915_CONTROL_H
#define AMBI_TESTS_FAKES_I915_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default)

typedef struct {
    uint64_t submissions;
    uint64_t kernels; /* that have started, the driver's own among them */
    uint64_t bytes;   /* in the objects that exist, apart from those that wrap the program's memory */
    uint64_t peak_bytes;
} i915_counts;

i915_counts i915_get_counts(void);

/* From now on every kernel takes this long. At first they take no time. */
void i915_set_kernel_time(unsigned microseconds);

/* The next kernel to start runs until i915_end_long_kernel(), or for this long. */
void i915_make_next_kernel_long(unsigned milliseconds);

/* False if that kernel's time was up already. */
bool i915_end_long_kernel(void);

#pragma GCC visibility pop

#endif
