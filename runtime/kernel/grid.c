#include "runtime/kernel/grid.h"

/* A GPU wants several warps to a group. A CPU runs a group as one vectorised loop, and wants it long. */
enum { GPU_GROUP = 256, CPU_GROUP = 4096, SMALLEST_GROUP = 64, GROUPS_PER_CPU_CORE = 4 };

static size_t groups_to_cover(size_t size, size_t group) {
    return (size - 1) / group + 1;
}

static bool is_cpu(const grid_rules *rules) {
    return rules->facts->type == AMBI_DEVICE_CPU;
}

/* A power of two, smaller for a small range so that every compute unit gets work. */
static size_t ideal_volume(const grid_rules *rules, size_t items) {
    size_t ideal = is_cpu(rules) ? CPU_GROUP : GPU_GROUP;
    size_t groups_wanted = (size_t)rules->facts->compute_units * (is_cpu(rules) ? GROUPS_PER_CPU_CORE : 1);
    while (ideal > 1 && ideal > rules->limits.max_group_size) ideal /= 2;
    while (ideal > SMALLEST_GROUP && items < ideal * groups_wanted) ideal /= 2;
    return ideal;
}

/* The largest divisor up to `limit`, unless one of at least half of it is a multiple of the hardware's width. */
static size_t find_divisor(size_t size, size_t limit, size_t width) {
    if (size <= limit) return size;
    for (size_t divisor = limit / width * width; divisor > 0 && divisor >= limit / 2; divisor -= width)
        if (size % divisor == 0) return divisor;
    for (size_t divisor = limit; divisor > 1; divisor--)
        if (size % divisor == 0) return divisor;
    return 1;
}

static size_t hardware_width(const grid_rules *rules) {
    return rules->limits.group_size_multiple ? rules->limits.group_size_multiple : 1;
}

/* Each side first takes as many of a matrix's lanes as divide it, and then a share of what the budget has left. */
static void choose_exact_group(const grid_rules *rules, size_t budget, backend_grid *grid) {
    size_t lanes_left = rules->matrix_lanes;
    budget = groups_to_cover(budget, lanes_left);
    for (int axis = 0; axis < 3; axis++) {
        size_t size = grid->global[axis], lanes = 1;
        for (; lanes_left > 1 && size / lanes % 2 == 0; lanes_left /= 2) lanes *= 2;
        size_t limit = smaller(budget, rules->facts->max_group_extent[axis] / lanes);
        size_t width = axis == 0 ? groups_to_cover(hardware_width(rules), lanes) : 1;
        size_t share = find_divisor(size / lanes, limit, width);
        grid->group[axis] = lanes * share;
        budget /= share;
    }
}

/* Powers of two that leave at most a fifth of each side idle. */
static void choose_padded_group(const grid_rules *rules, size_t budget, backend_grid *grid) {
    for (int axis = 0; axis < 3; axis++) {
        size_t size = grid->global[axis], side = budget;
        while (side > 1 &&
               (side > rules->facts->max_group_extent[axis] || groups_to_cover(size, side) * side - size > size / 4))
            side /= 2;
        grid->group[axis] = side;
        if (side > 1) budget /= side;
    }
}

/* Whether an exact shape is bad enough to be worth padding, which needs another build of the kernel. */
static bool is_poor(const grid_rules *rules, size_t ideal, const backend_grid *grid) {
    size_t items = volume(grid->group);
    if (volume(grid->global) <= ideal && items == volume(grid->global)) return false;
    if (is_cpu(rules)) return items < smaller(ideal / 2, SMALLEST_GROUP);
    bool splits_warps = grid->group[0] % hardware_width(rules) != 0 && grid->global[0] >= 256 * ideal;
    return items < ideal / 2 || splits_warps;
}

static bool is_too_long(const grid_rules *rules, size_t size) {
    return rules->facts->max_global_size && size > rules->facts->max_global_size;
}

static void choose_group(const grid_rules *rules, backend_grid *grid) {
    size_t ideal = ideal_volume(rules, volume(grid->global));
    choose_exact_group(rules, ideal, grid);
    if (!rules->may_pad || !is_poor(rules, ideal, grid)) return;
    backend_grid padded = *grid;
    choose_padded_group(rules, ideal, &padded);
    for (int axis = 0; axis < 3; axis++)
        if (is_too_long(rules, groups_to_cover(padded.global[axis], padded.group[axis]) * padded.group[axis])) return;
    if (volume(padded.group) > volume(grid->group)) *grid = padded;
}

static ambi_status check_group(const grid_rules *rules, const backend_grid *grid, bool may_pad) {
    const size_t *group = grid->group;
    const uint32_t *required = rules->required_group;
    if (required[0] && (group[0] != required[0] || group[1] != required[1] || group[2] != required[2]))
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "it requires groups of %u x %u x %u, not %zu x %zu x %zu", required[0],
                    required[1], required[2], group[0], group[1], group[2]);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (group[axis] == 0)
            return fail(AMBI_ERROR_INVALID_ARGUMENT,
                        "the group size along %c is 0; give it for every dimension or for none", axis_name(axis));
        if (group[axis] > rules->facts->max_group_extent[axis])
            return fail(AMBI_ERROR_INVALID_ARGUMENT, "the group size along %c is %zu, and the device allows %zu",
                        axis_name(axis), group[axis], rules->facts->max_group_extent[axis]);
        if (grid->global[axis] % group[axis] != 0 && !(may_pad && axis < grid->dimensions))
            return fail(AMBI_ERROR_INVALID_ARGUMENT,
                        "the global size along %c, %zu, is not a multiple of the group size, %zu; round it up and test "
                        "the id in the kernel",
                        axis_name(axis), grid->global[axis], group[axis]);
    }
    /* Not the kernel's own limit: NVIDIA reports 256 for kernels that run in groups of 1024. */
    const spirv_target *target = &rules->facts->target;
    uint32_t most = required[0] ? spirv_largest_group(target) : target->max_group_size;
    if (volume(group) > most)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "a group has %zu work-items, and the device allows %u", volume(group),
                    most);
    return AMBI_OK;
}

static ambi_status check_whole_sub_groups(const grid_rules *rules, const char *what, const size_t size[3]) {
    if ((volume(size) & (rules->matrix_lanes - 1)) == 0) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "its matrices need whole sub-groups of %u, and %s has %zu work-items",
                rules->matrix_lanes, what, volume(size));
}

ambi_status grid_check_dimensions(const ambi_range *range) {
    if (range->dimensions >= 1 && range->dimensions <= 3) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "the range has %u dimensions; it must have 1, 2 or 3", range->dimensions);
}

static ambi_status read_range(const grid_rules *rules, const ambi_range *range, launch_grid *grid) {
    TRY(grid_check_dimensions(range));
    grid_clear(grid, range->dimensions);
    size_t items = 1;
    for (uint32_t axis = 0; axis < range->dimensions; axis++) {
        size_t size = range->global[axis], offset = range->offset[axis];
        if (__builtin_mul_overflow(items, size, &items) || size > PTRDIFF_MAX || offset > PTRDIFF_MAX - size)
            return fail(AMBI_ERROR_INVALID_ARGUMENT, "the range along %c, %zu from %zu, is too large", axis_name(axis),
                        size, offset);
        if (offset > rules->facts->max_global_offset)
            return fail(AMBI_ERROR_UNSUPPORTED, "the offset along %c is %zu, and the device allows %zu",
                        axis_name(axis), offset, rules->facts->max_global_offset);
        grid->true_size[axis] = grid->padded.global[axis] = size;
        grid->padded.group[axis] = range->group[axis];
        grid->padded.offset[axis] = offset;
    }
    grid->is_empty = items == 0;
    return AMBI_OK;
}

static ambi_status pad(const grid_rules *rules, launch_grid *grid) {
    for (uint32_t axis = 0; axis < grid->padded.dimensions; axis++) {
        size_t groups = groups_to_cover(grid->true_size[axis], grid->padded.group[axis]);
        if (groups > rules->facts->max_group_count[axis])
            return fail(
                AMBI_ERROR_UNSUPPORTED,
                "the range has %zu groups along %c, and the device allows %zu; use larger groups or several launches",
                groups, axis_name(axis), rules->facts->max_group_count[axis]);
        grid->padded.global[axis] = groups * grid->padded.group[axis];
        if (is_too_long(rules, grid->padded.global[axis]))
            return fail(AMBI_ERROR_UNSUPPORTED,
                        "the range has %zu work-items along %c, and the device allows %zu; use a second dimension or "
                        "several launches",
                        grid->padded.global[axis], axis_name(axis), rules->facts->max_global_size);
        /* Past the driver's limit the kernel would see a wrong size, but the build for padded ranges takes it as a
         * parameter. */
        bool is_beyond_driver = grid->padded.global[axis] > rules->facts->max_visible_size;
        if (is_beyond_driver && !rules->may_pad)
            return fail(AMBI_ERROR_UNSUPPORTED,
                        "the range has %zu work-items along %c, and the device allows this kernel %zu; use a second "
                        "dimension or several launches",
                        grid->true_size[axis], axis_name(axis), rules->facts->max_visible_size);
        grid->is_padded |= is_beyond_driver || grid->padded.global[axis] != grid->true_size[axis];
    }
    return AMBI_OK;
}

ambi_status grid_plan(const grid_rules *rules, const ambi_range *range, launch_grid *grid) {
    TRY(read_range(rules, range, grid));
    bool is_given = false;
    for (uint32_t axis = 0; axis < range->dimensions; axis++) is_given |= range->group[axis] != 0;
    grid->has_given_group = is_given;
    if (grid->is_empty) return AMBI_OK;

    if (!is_given && rules->required_group[0])
        for (int axis = 0; axis < 3; axis++) grid->padded.group[axis] = rules->required_group[axis];
    if (is_given || rules->required_group[0]) {
        TRY(check_group(rules, &grid->padded, rules->may_pad && !is_given));
        TRY(check_whole_sub_groups(rules, "a group", grid->padded.group));
    } else {
        TRY(check_whole_sub_groups(rules, "the range", grid->padded.global));
        choose_group(rules, &grid->padded);
    }
    return pad(rules, grid);
}

ambi_range grid_range(const launch_grid *grid) {
    ambi_range range = {.dimensions = grid->padded.dimensions};
    for (int axis = 0; axis < 3; axis++) {
        range.global[axis] = grid->true_size[axis];
        range.group[axis] = grid->has_given_group ? grid->padded.group[axis] : 0;
        range.offset[axis] = grid->padded.offset[axis];
    }
    return range;
}
