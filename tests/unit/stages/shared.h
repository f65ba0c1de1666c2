/* What the suites on merged graphs share. */
#ifndef AMBI_TESTS_UNIT_STAGES_SHARED_H
#define AMBI_TESTS_UNIT_STAGES_SHARED_H

#include "tests/support/fixture.h"

/* fixture_open() with AMBI_FUSION=always. */
void open_merging(void);

/* From tasks.cl or collectives.cl. */
ambi_kernel *task_kernel(const char *name);

/* Launches a kernel of those files, with the local memory that it needs. */
void launch_task(ambi_queue *on, const char *name, ambi_range range, ambi_buffer *out, ambi_buffer *in, uint32_t n,
                 uint32_t k);

ambi_range in_groups(size_t groups, size_t group_size);
ambi_graph *end_graph(ambi_queue *on, uint64_t flags);
size_t launch_count(ambi_graph *graph);

/* A number from the environment. */
size_t setting(const char *name, size_t otherwise);

#endif
