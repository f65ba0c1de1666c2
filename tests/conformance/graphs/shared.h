/* What the tests of graphs share. */
#ifndef AMBI_TESTS_CONFORMANCE_GRAPHS_SHARED_H
#define AMBI_TESTS_CONFORMANCE_GRAPHS_SHARED_H

#include "tests/support/fixture.h"

enum { N = 1024, SIZE = N * sizeof(uint32_t) };

/* graph_kernels.cl */
ambi_kernel *graph_kernel(const char *name);

/* Filled with `value`. */
ambi_buffer *new_words(size_t count, uint32_t value);

ambi_graph *end_graph(void);
ambi_graph *end_loop(ambi_buffer *condition, uint64_t max_turns, ambi_buffer *turns);
size_t launch_count(ambi_graph *graph);

#endif
