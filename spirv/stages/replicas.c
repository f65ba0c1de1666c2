/* Programs pass much through small buffers: the scalars of a solver, or one row of a network. A tiny task writes one,
 * and all groups of the next task read it, which would cost a meeting before the tiny task and another after it.
 *
 * If only tiny tasks write such a buffer, and they write no others, each worker can run them for itself, on a copy of
 * its own. The first worker uses the buffer itself. A kernel without races and atomics gives all of them the same
 * bytes. */
#include "spirv/stages/placement.h"

enum { MAX_REPLICA_SIZE = 4096, MAX_REPLICA_BYTES = 16384 };

/* The bytes of arguments that overlap each other, and no others. */
typedef struct {
    footprint bytes;
    const void *owner;
    bool is_possible, is_wanted;
} island;

typedef struct {
    placer *places;
    IR_LIST(island) islands;
} island_set;

static bool overlap(const footprint *a, const footprint *b) {
    return !footprints_are_disjoint(a, b);
}

/* ---- Islands ---- */

static void add_island(island_set *self, const spirv_bound_arg *buffer, bool is_possible) {
    if (!buffer->memory) return;
    island added = {footprint_of_buffer(buffer), buffer->owner,
                    .is_possible = is_possible && buffer->kind == SPIRV_MEMORY_SEPARATE && !buffer->reach_back};
    for (uint32_t i = 0; i < self->islands.count;) {
        island *other = &self->islands.items[i];
        if (other->bytes.memory != added.bytes.memory || !overlap(&other->bytes, &added.bytes)) {
            i++;
            continue;
        }
        if (other->bytes.low < added.bytes.low) added.bytes.low = other->bytes.low;
        if (other->bytes.high > added.bytes.high) added.bytes.high = other->bytes.high;
        added.is_possible &= other->is_possible;
        *other = self->islands.items[--self->islands.count];
    }
    added.is_possible &= added.bytes.high - added.bytes.low <= MAX_REPLICA_SIZE;
    IR_PUSH(self->places->arena, self->islands, added);
}

/* False if some task may reach an island by another way. */
static bool find_islands(island_set *self, const spirv_workload *work) {
    if (work->gate) add_island(self, work->gate, true);
    for (uint32_t t = 0; t < self->places->count; t++) {
        const spirv_launch *launch = &work->tasks[t].ranged.launch;
        const spirv_summary *summary = launch->summary;
        if (summary->has_other_accesses) return false;
        for (uint32_t i = 0; i < summary->signature->arg_count; i++) {
            if (launch->args[i].kind == SPIRV_MEMORY_FOREIGN) return false;
            add_island(self, &launch->args[i], !summary->has_shared_effects && !summary->shows_addresses);
        }
    }
    return true;
}

static island *island_of(const island_set *self, const touch *one) {
    for (uint32_t i = 0; i < self->islands.count; i++) {
        island *each = &self->islands.items[i];
        if (each->bytes.memory == one->bounds.memory && overlap(&each->bytes, &one->bounds)) return each;
    }
    return NULL;
}

#define FOR_EACH_TOUCH(one, of)                                                                                        \
    for (touch * (one) = (of).touches.items; (one) && (one) < (of).touches.items + (of).touches.count; (one)++)

/* Rules out the islands that a task writes, unless it can be replicated. Says whether that has changed any. */
static bool rule_out(const island_set *self, const placed_task *task) {
    bool is_possible = task->is_tiny && !(task->task->ranged.launch.summary->uses & IR_USES_ATOMICS);
    FOR_EACH_TOUCH(one, task->touches) {
        is_possible &= !one->writes || (island_of(self, one) && island_of(self, one)->is_possible);
    }
    bool has_changed = false;
    FOR_EACH_TOUCH(one, task->touches) {
        island *written = one->writes && !is_possible ? island_of(self, one) : NULL;
        has_changed |= written && written->is_possible;
        if (written) written->is_possible = false;
    }
    return has_changed;
}

/* ---- Those that spare a meeting ---- */

static bool writes_to(const island_set *self, const placed_task *task, const island *place) {
    FOR_EACH_TOUCH(one, task->touches) {
        if (one->writes && island_of(self, one) == place) return true;
    }
    return false;
}

static void want(const island_set *self, island *place);

/* For something that all workers do. It wants the islands that one of the first `writers` tasks writes. */
static void want_inputs(const island_set *self, const task_touches *reader, uint32_t writers) {
    FOR_EACH_TOUCH(one, *reader) {
        island *place = island_of(self, one);
        for (uint32_t t = 0; place && place->is_possible && !place->is_wanted && t < writers; t++) {
            if (writes_to(self, &self->places->tasks[t], place)) want(self, place);
        }
    }
}

static void want(const island_set *self, island *place) {
    place->is_wanted = true;
    for (uint32_t t = 0; t < self->places->count; t++) {
        const placed_task *task = &self->places->tasks[t];
        if (task->placement->sharing == SPIRV_REPLICATED || !writes_to(self, task, place)) continue;
        task->placement->sharing = SPIRV_REPLICATED;
        FOR_EACH_TOUCH(one, task->touches) {
            if (one->writes && !island_of(self, one)->is_wanted) want(self, island_of(self, one));
        }
        want_inputs(self, &task->touches, self->places->gate.touches.count ? self->places->count : t);
    }
}

/* A copy has the alignment of the original. False if they are too many. */
static bool list_replicas(const island_set *self, spirv_schedule *schedule) {
    spirv_recipe listed = schedule->recipe;
    for (const island *each = self->islands.items; each < self->islands.items + self->islands.count; each++) {
        if (!each->is_wanted) continue;
        if (listed.replica_count == SPIRV_MAX_REPLICAS) return false;
        spirv_replica *added = &listed.replicas[listed.replica_count++];
        while (schedule->owners[added->owner] != each->owner) added->owner++;
        added->offset = (uint64_t)each->bytes.low;
        added->size = (uint64_t)(each->bytes.high - each->bytes.low);
        added->place = listed.replica_bytes + added->offset % LOCAL_ALIGNMENT;
        listed.replica_bytes = (uint32_t)round_up(added->place + added->size, LOCAL_ALIGNMENT);
    }
    if (listed.replica_bytes > MAX_REPLICA_BYTES) return false;
    schedule->recipe = listed;
    return true;
}

static void mark_touches(const island_set *self, const task_touches *touches) {
    FOR_EACH_TOUCH(one, *touches) one->is_replicated = island_of(self, one) && island_of(self, one)->is_wanted;
}

void choose_replicas(placer *places, const spirv_workload *work, spirv_schedule *schedule) {
    island_set self = {.places = places};
    if (!find_islands(&self, work) || !self.islands.count) return;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t t = 0; t < places->count; t++) has_changed |= rule_out(&self, &places->tasks[t]);
    }
    for (uint32_t t = 0; t < places->count; t++) {
        if (places->tasks[t].may_be_solo) continue;
        want_inputs(&self, &places->tasks[t].touches, work->gate ? places->count : t);
        want_inputs(&self, &places->gate, places->count);
    }
    bool is_listed = list_replicas(&self, schedule);
    if (is_listed) mark_touches(&self, &places->gate);
    for (uint32_t t = 0; t < places->count; t++) {
        if (is_listed)
            mark_touches(&self, &places->tasks[t].touches);
        else
            places->tasks[t].placement->sharing = SPIRV_SPREAD;
    }
}
