/* Short pieces of work that between them use every public call. Each returns its first failure, and checks its results.
 * Tests take the tour on every driver, from many threads at once, and with each call and allocation failing in turn. */
#ifndef AMBI_TESTS_SUPPORT_TOUR_TOUR_H
#define AMBI_TESTS_SUPPORT_TOUR_TOUR_H

#include "tests/support/tour/scene.h"

typedef struct {
    const char *name;
    ambi_status (*visit)(scene *self);
} tour_stop;

extern const tour_stop tour[];
extern const size_t tour_length;

/* Too slow to be on the tour. The second needs a device that allows buffers over 4 GiB. */
ambi_status visit_background_transfers(scene *self);
ambi_status visit_large_buffer(scene *self);

#endif
