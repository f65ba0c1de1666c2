/* Checks a launch's range, and chooses its groups. Pure arithmetic. */
#ifndef AMBI_RUNTIME_KERNEL_GRID_H
#define AMBI_RUNTIME_KERNEL_GRID_H

#include "backends/backend.h"

typedef struct {
    backend_grid padded; /* what the driver runs */
    size_t true_size[3]; /* what the kernel is to see */
    bool is_padded;
    bool is_empty;
    bool has_given_group;
} launch_grid;

typedef struct {
    const backend_device *facts;
    backend_kernel_limits limits;
    const uint32_t *required_group; /* zeros if any will do */
    bool may_pad;
} grid_rules;

ambi_status grid_plan(const grid_rules *rules, const ambi_range *range, launch_grid *grid);

/* The range that it was planned for. */
ambi_range grid_range(const launch_grid *grid);

static inline char axis_name(uint32_t axis) {
    return "xyz"[axis];
}

static inline size_t volume(const size_t sides[3]) {
    return sides[0] * sides[1] * sides[2];
}

#endif
