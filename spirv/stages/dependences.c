/* Each answer here is "no" unless it is proved. */
#include "spirv/stages/dependences.h"

#include <stdlib.h>
#include <string.h>

/* ---- One task ---- */

/* A loop whose stride is that of all the workers' groups together, as a grid-stride loop's may be, leads each group to
 * the windows of its own worker. If that is a power of two, it also does when fewer workers enrol. */
static touch find_windows(const group_footprint *bytes, const task_shape *shape, uint32_t workers) {
    touch found = {bytes->bounds, .has_windows = bytes->is_linear, .origin = bytes->origin, .span = bytes->size};
    if (!bytes->is_linear) return found;
    memcpy(found.strides, &bytes->strides[FIRST_GROUP_ID], sizeof found.strides);
    int64_t period = shape->ranged.dimensions == 1 && !(workers & (workers - 1)) ? found.strides[0] * workers : 0;
    for (int id = 0; id < FOOTPRINT_IDS; id++) {
        int64_t stride = bytes->strides[id];
        if (id >= FIRST_GROUP_ID && (id < FIRST_LOOP_ID || (period && stride % period == 0))) continue;
        found.origin += stride * (stride < 0 ? bytes->last : bytes->first)[id];
        found.span += llabs(stride) * (bytes->last[id] - bytes->first[id]);
    }
    return found;
}

static bool conflict(const touch *a, const touch *b) {
    return (a->writes || b->writes) && !footprints_are_disjoint(&a->bounds, &b->bounds);
}

task_touches touches_of_task(ir_arena *arena, const task_shape *shape, bool range_varies, uint32_t workers) {
    const spirv_summary *summary = shape->ranged.launch.summary;
    task_touches self = {.touches_anything = summary->has_other_accesses};
    memcpy(self.counts, shape->counts, sizeof self.counts);
    for (uint32_t i = 0; i < summary->access_count && (shape->groups || range_varies); i++) {
        const buffer_access *access = &summary->accesses[i], anywhere = {.argument = access->argument};
        group_footprint bytes = fusion_evaluate_by_group(&shape->ranged, range_varies ? &anywhere : access);
        if (!bytes.bounds.memory) continue;
        touch added = find_windows(&bytes, shape, workers);
        added.writes = access->writes;
        IR_PUSH(arena, self.touches, added);
    }
    return self;
}

task_touches touches_of_gate(ir_arena *arena, const spirv_bound_arg *gate) {
    task_touches self = {0};
    int64_t start = (int64_t)gate->start;
    touch read = {.bounds = {gate->memory, gate->kind, .low = start, .high = start + (int64_t)sizeof(uint32_t)}};
    IR_PUSH(arena, self.touches, read);
    return self;
}

/* ---- Two tasks ---- */

/* Groups are dealt out by their number along x, then y, then z. */
static bool windows_coincide(const task_touches *earlier, const touch *a, const task_touches *later, const touch *b) {
    if (!a->has_windows || !b->has_windows || a->bounds.memory != b->bounds.memory) return false;
    int64_t steps[3];
    bool has_rows = false;
    for (int axis = 2; axis >= 0; axis--) {
        if (a->strides[axis] != b->strides[axis] || (has_rows && earlier->counts[axis] != later->counts[axis]))
            return false;
        steps[axis] = (int64_t)most_of(earlier->counts[axis], later->counts[axis]) - 1;
        has_rows |= steps[axis] > 0;
    }
    int64_t low = a->origin < b->origin ? a->origin : b->origin;
    int64_t span = (int64_t)most_of((uint64_t)(a->origin - low + a->span), (uint64_t)(b->origin - low + b->span));
    return windows_are_separate(span, a->strides, steps);
}

dependence find_dependence(const task_touches *earlier, const task_touches *later) {
    if (earlier->touches_anything || later->touches_anything) return (dependence){true, true, false};
    dependence found = {.stays_on_workers = true};
    for (uint32_t i = 0; i < earlier->touches.count; i++) {
        for (uint32_t j = 0; j < later->touches.count; j++) {
            const touch *a = &earlier->touches.items[i], *b = &later->touches.items[j];
            if (!conflict(a, b)) continue;
            found.exists = true;
            if (a->is_replicated) continue;
            found.is_shared = true;
            found.stays_on_workers = found.stays_on_workers && windows_coincide(earlier, a, later, b);
        }
    }
    return found;
}
