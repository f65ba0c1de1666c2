/* A meeting of all workers costs as much as a small launch. So a task joins the latest stage that it depends on if it
 * can, on the workers that have its inputs. */
#include "spirv/stages/placement.h"

/* An earlier task, and how a later one depends on it. */
typedef struct {
    const placed_task *task;
    dependence how;
} predecessor;

typedef IR_LIST(predecessor) predecessors;

/* Those in the latest stage that has any. */
static predecessors find_predecessors(const placer *self, const placed_task *task) {
    predecessors found = {0};
    uint32_t stage = 0;
    for (size_t i = (size_t)(task - self->tasks); i-- > 0;) {
        const placed_task *earlier = &self->tasks[i];
        if (earlier->placement->stage < stage) continue;
        predecessor one = {earlier, find_dependence(&earlier->touches, &task->touches)};
        if (!one.how.exists) continue;
        if (earlier->placement->stage > stage) found.count = 0;
        stage = earlier->placement->stage;
        IR_PUSH(self->arena, found, one);
    }
    return found;
}

/* Whether each worker of a task needs only what it has done itself of the earlier one. */
static bool is_at_hand(const predecessor *earlier, const placed_task *task) {
    const spirv_placement *theirs = earlier->task->placement, *own = task->placement;
    if (!earlier->how.is_shared) return true;
    if (theirs->first_worker != own->first_worker || theirs->sharing != own->sharing) return false;
    return own->sharing == SPIRV_SOLO || (own->sharing == SPIRV_SPREAD && earlier->how.stays_on_workers);
}

/* The first that is not at hand, or NULL. */
static const predecessor *find_obstacle(predecessors earlier, const placed_task *task) {
    for (uint32_t i = 0; i < earlier.count; i++) {
        if (!is_at_hand(&earlier.items[i], task)) return &earlier.items[i];
    }
    return NULL;
}

/* ---- Choosing workers ---- */

/* Quick tasks all start at the first worker, so that one which needs several of them finds them together. */
static void take_free_workers(const placer *self, const placed_task *task) {
    spirv_placement *placement = task->placement;
    if (placement->sharing == SPIRV_REPLICATED) return;
    placement->sharing = task->may_be_solo ? SPIRV_SOLO : SPIRV_SPREAD;
    uint32_t first = self->free_workers[placement->stage], count = task->may_be_solo ? 1 : task->workers;
    placement->first_worker = task->is_slow && first + count <= self->most_workers ? first : 0;
}

static bool take_workers_of(const placer *self, const spirv_placement *leader, const placed_task *task) {
    bool fits =
        leader->sharing == SPIRV_SOLO ? task->may_be_solo : leader->first_worker + task->workers <= self->most_workers;
    if (!fits || leader->sharing == SPIRV_REPLICATED || task->placement->sharing == SPIRV_REPLICATED) return false;
    task->placement->sharing = leader->sharing;
    task->placement->first_worker = leader->first_worker;
    return true;
}

static bool find_workers(const placer *self, predecessors earlier, const placed_task *task) {
    take_free_workers(self, task);
    if (!find_obstacle(earlier, task)) return true;
    for (uint32_t i = 0; i < earlier.count; i++) {
        if (take_workers_of(self, earlier.items[i].task->placement, task) && !find_obstacle(earlier, task)) return true;
    }
    return false;
}

/* ---- Placing ---- */

/* The next stage needs the task from other workers. So its phase and the earlier ones come before the meeting. */
static void await(const predecessor *earlier, uint32_t *awaited_phases) {
    const spirv_placement *placement = earlier->task->placement;
    awaited_phases[placement->stage] = (uint32_t)most_of(awaited_phases[placement->stage], placement->phase);
}

static void place_task(placer *self, const placed_task *task, uint32_t *awaited_phases) {
    spirv_placement *placement = task->placement;
    predecessors earlier = find_predecessors(self, task);
    placement->stage = earlier.count ? earlier.items[0].task->placement->stage : 0;
    placement->awaited = (uint32_t)(task - self->tasks);
    bool changes_gate =
        placement->stage == 0 && self->gate.touches.count && find_dependence(&self->gate, &task->touches).is_shared;
    if (!changes_gate && find_workers(self, earlier, task)) {
        for (uint32_t i = 0; i < earlier.count; i++)
            placement->phase = (uint32_t)most_of(placement->phase, earlier.items[i].task->placement->phase + 1);
    } else {
        placement->stage++;
        take_free_workers(self, task);
        const predecessor *obstacle = find_obstacle(earlier, task);
        if (obstacle) placement->awaited = (uint32_t)(obstacle->task - self->tasks);
    }
    for (const placed_task *other = self->tasks; other < task; other++) {
        if (other->placement->stage + 1 != placement->stage) continue;
        predecessor one = {other, find_dependence(&other->touches, &task->touches)};
        if (!is_at_hand(&one, task)) await(&one, awaited_phases);
    }
    uint32_t *first_free = &self->free_workers[placement->stage];
    uint32_t end = placement->first_worker + (placement->sharing == SPIRV_SPREAD ? task->workers : 1);
    if (task->is_slow && end > *first_free) *first_free = end;
}

void place_tasks(placer *self) {
    uint32_t *awaited_phases = IR_NEW(self->arena, uint32_t, self->count + 1);
    for (uint32_t i = 0; i < self->count; i++) place_task(self, &self->tasks[i], awaited_phases);
    for (uint32_t i = 0; i < self->count; i++) {
        spirv_placement *placement = self->tasks[i].placement;
        placement->overlaps_meeting = placement->phase > awaited_phases[placement->stage];
    }
}
