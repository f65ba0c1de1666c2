/* Proves whether and how two footprints overlap. */
#include "spirv/fusion/footprint.h"

#include <string.h>

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t magnitude(int64_t number) {
    return most(number, -number);
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : magnitude(a);
}

/* Whether they alternate without overlap, as two fields do in an array of structs. */
static bool interleave(const footprint *a, const footprint *b) {
    int64_t period = 0;
    for (int axis = 0; axis < 3; axis++)
        period = common_divisor(common_divisor(period, a->strides[axis]), b->strides[axis]);
    if (!period) return false;
    int64_t lead = ((b->origin - a->origin) % period + period) % period;
    return lead >= a->size && lead + b->size <= period;
}

static bool may_show_bytes_of(spirv_memory_kind one, spirv_memory_kind other) {
    bool is_shared = one == SPIRV_MEMORY_MAPPED || one == SPIRV_MEMORY_SELF_ALIASED;
    return one == SPIRV_MEMORY_FOREIGN || (is_shared && other != SPIRV_MEMORY_SEPARATE);
}

bool footprints_are_disjoint(const footprint *a, const footprint *b) {
    if (!a->memory || !b->memory) return true;
    if (a->memory != b->memory) return !may_show_bytes_of(a->kind, b->kind) && !may_show_bytes_of(b->kind, a->kind);
    if (a->kind == SPIRV_MEMORY_SELF_ALIASED) return false;
    if (a->high <= b->low || b->high <= a->low) return true;
    return a->is_linear && b->is_linear && interleave(a, b);
}

/* Along an axis on which just one work-item takes part, any stride describes the access. */
static void borrow_stride(footprint *self, const footprint *from, int axis) {
    if (self->first[axis] != self->last[axis]) return;
    self->origin += (self->strides[axis] - from->strides[axis]) * self->first[axis];
    self->strides[axis] = from->strides[axis];
}

static bool move_together(const footprint *a, const footprint *b) {
    return a->is_linear && b->is_linear && a->memory == b->memory &&
           memcmp(a->strides, b->strides, sizeof a->strides) == 0;
}

/* With the axes ordered by stride, each stride must be at least the span of all the axes before it. */
bool windows_are_separate(int64_t span, const int64_t strides[3], int64_t steps[3]) {
    for (;;) {
        int next = -1;
        for (int axis = 0; axis < 3; axis++) {
            if (steps[axis] && (next < 0 || magnitude(strides[axis]) < magnitude(strides[next]))) next = axis;
        }
        if (next < 0) return true;
        if (magnitude(strides[next]) < span) return false;
        span += magnitude(strides[next]) * steps[next];
        steps[next] = 0;
    }
}

/* A work-item's window is the span of its bytes in both footprints. */
bool footprints_meet_within_items(const footprint *a, const footprint *b) {
    footprint one = *a, other = *b;
    for (int axis = 0; axis < 3; axis++) {
        borrow_stride(&one, &other, axis);
        borrow_stride(&other, &one, axis);
    }
    int64_t span = most(one.origin + one.size, other.origin + other.size) - least(one.origin, other.origin), steps[3];
    for (int axis = 0; axis < 3; axis++)
        steps[axis] = most(one.last[axis], other.last[axis]) - least(one.first[axis], other.first[axis]);
    return move_together(&one, &other) && windows_are_separate(span, one.strides, steps);
}

bool footprints_coincide(const footprint *a, const footprint *b) {
    return a->memory && move_together(a, b) && a->origin == b->origin && a->size == b->size;
}

bool footprints_are_apart(const footprint *a, const footprint *b) {
    if (footprints_are_disjoint(a, b)) return true;
    return move_together(a, b) && (a->origin + a->size <= b->origin || b->origin + b->size <= a->origin);
}
