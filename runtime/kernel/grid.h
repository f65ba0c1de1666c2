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
    uint32_t matrix_lanes;          /* a power of two that divides the work-items of a group; 1 without matrices */
    bool may_pad;
} grid_rules;

/* One work-item along each axis. It goes field by field, since compilers clear a struct of this size slowly. */
static inline void grid_clear(launch_grid *grid, uint32_t dimensions) {
    grid->padded.dimensions = dimensions;
    grid->is_padded = grid->is_empty = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        grid->true_size[axis] = grid->padded.global[axis] = grid->padded.group[axis] = 1;
        grid->padded.offset[axis] = 0;
    }
}

ambi_status grid_check_dimensions(const ambi_range *range);
ambi_status grid_plan(const grid_rules *rules, const ambi_range *range, launch_grid *grid);

/* The range that it was planned for. */
ambi_range grid_range(const launch_grid *grid);

#endif
