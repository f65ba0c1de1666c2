/* Ambi on Intel's own driver, over the stand-in for i915. No data moves there, so these check what waits, what is
 * submitted and what is kept. Each ends the process if it fails. */
#ifndef AMBI_TESTS_BACKENDS_LEVEL_ZERO_I915_CASES_H
#define AMBI_TESTS_BACKENDS_LEVEL_ZERO_I915_CASES_H

#include "tests/fakes/i915/control.h"
#include "tests/support/tour/scene.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

enum { ITEMS = 1024, BUFFER_SIZE = 128 << 20 };

/* Two queues, and for each a buffer and host memory of BUFFER_SIZE. */
typedef struct {
    scene scene;
    ambi_queue *queues[2];
    ambi_buffer *buffers[2];
    char *hosts[2];
    ambi_kernel *halve;
} rig;

void rig_launch(rig *self, int queue);
void rig_finish(rig *self);

/* Of that many launches, which are not fused. The caller releases it. */
ambi_graph *rig_record(rig *self, int launches);

/* The full count with AMBI_TEST_LONG, and otherwise a fiftieth of it. */
int scaled(int count);

/* endurance.c */
void mix_transfers(rig *self);
void update_graphs(rig *self);
void repeat_fills(rig *self);

/* promptness.c */
void call_behind_kernel(rig *self);
void overlap_queues(rig *self);

/* submissions.c */
void count_replays(rig *self);
void count_round_trips(rig *self);

#endif
