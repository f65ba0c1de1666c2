/* The names that a fragment of C in the manual may take for granted. harness.c gives them their values. */
#ifndef AMBI_TESTS_RELEASE_MANUAL_PRELUDE_H
#define AMBI_TESTS_RELEASE_MANUAL_PRELUDE_H

#include <ambi/opencl.h>
#include <clblast_c.h>
#include <stdio.h>

enum { N = 1000 };

extern ambi_context *context;
extern ambi_queue *queue;
extern ambi_module *module;
extern ambi_kernel *saxpy, *scale, *relu;
extern ambi_buffer *x, *y, *buffer; /* of n floats each */
extern size_t n, bytes;
extern float host_x[N], host_y[N], factors[N];

/* The fragment is its body. */
void fragment(void);

#endif
