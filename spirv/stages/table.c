/* Gives each task its teams, barriers and local memory, and writes the table. */
#include "spirv/stages/table.h"
#include "spirv/drivers/workarounds.h"
#include "spirv/fusion/footprint.h"

#include <string.h>

/* ---- Tasks ---- */

static uint64_t bytes_in_row(const spirv_arg *arg) {
    return CELL_SIZE * most_of(cells_of_value(arg), 1);
}

uint32_t row_place_of_argument(const spirv_kernel *signature, uint32_t dimensions, uint32_t index) {
    uint64_t place = sizeof(row_head) + dimensions * sizeof(row_axis);
    for (uint32_t i = 0; i < index; i++) place += bytes_in_row(&signature->args[i]);
    return (uint32_t)(index == signature->arg_count ? round_up(place, TABLE_ALIGNMENT) : place);
}

task_shape task_shape_of(const spirv_task *task, const spirv_placement *placement) {
    task_shape shape = {task->ranged, .groups = 1, .group_items = 1};
    size_t *group = shape.ranged.launch.group;
    if (!task->ranged.launch.summary->signature->sees_groups) memcpy(group, placement->group, sizeof placement->group);
    for (int axis = 0; axis < 3; axis++) {
        if (!group[axis]) group[axis] = 1; /* in an empty range */
        shape.counts[axis] = divide_up(shape.ranged.size[axis], group[axis]);
        shape.groups *= shape.counts[axis];
        shape.group_items *= group[axis];
    }
    return shape;
}

/* For the guesses at time, from an NVIDIA H200. */
enum { ITERATIONS_UNKNOWN = 32, ITERATIONS_OF_DOUBLING = 8, NANOSECONDS_OF_A_ROUND = 400, NANOSECONDS_OF_WORK = 3 };

/* In all iterations of the loops around it together. */
static uint64_t guess_iterations(const task_shape *shape, const kernel_loop *loop) {
    uint64_t total = 1;
    for (; loop && total < UINT32_MAX; loop = loop->outer) {
        uint64_t count = fusion_count_iterations(&shape->ranged, loop);
        total *= count ? count : (uint64_t)(loop->doubles ? ITERATIONS_OF_DOUBLING : ITERATIONS_UNKNOWN);
    }
    return least_of(total, UINT32_MAX);
}

uint64_t task_guess_work(const task_shape *shape) {
    if (!shape->groups) return 0;
    const spirv_summary *summary = shape->ranged.launch.summary;
    uint64_t work = summary->work;
    for (uint32_t i = 0; i < summary->loop_count; i++)
        work += guess_iterations(shape, &summary->loops[i]) * summary->loops[i].work;
    return work;
}

/* A launch of its own has more work-items in flight than a worker, and the hardware balances its groups. That outweighs
 * the cost of a launch in a task of more than a few rounds that takes the first time. Beyond the second, a launch costs
 * too little to matter. */
enum { FEW_ROUNDS = 2, LARGE_NANOSECONDS = 12000, LONG_NANOSECONDS = 50000 };

const char *task_find_excess(const spirv_workload *work, const spirv_schedule *schedule, const task_shape *shape,
                             uint64_t item_work, uint64_t *nanoseconds) {
    for (int axis = 0; axis < 3; axis++) {
        if (shape->ranged.size[axis] + shape->ranged.offset[axis] > INT32_MAX) return "has ids beyond 31 bits";
    }
    if (shape->groups > INT32_MAX) return "has too many groups";
    if (shape->group_items > least_of(work->target->max_group_size, MAX_MERGED_GROUP)) return "has too large groups";
    uint64_t teams = least_of(work->target->max_group_size, MAX_MERGED_GROUP) / shape->group_items;
    uint64_t rounds = divide_up(shape->groups, teams * schedule->most_workers);
    uint64_t round_nanoseconds = NANOSECONDS_OF_A_ROUND + item_work * NANOSECONDS_OF_WORK;
    if (rounds > MOST_NANOSECONDS / round_nanoseconds) return "may run too long";
    *nanoseconds = rounds * round_nanoseconds;
    bool is_large = *nanoseconds > (uint64_t)(rounds > FEW_ROUNDS ? LARGE_NANOSECONDS : LONG_NANOSECONDS);
    return is_large && !work->takes_large_tasks ? "is large enough to be faster alone" : NULL;
}

static uint64_t local_bytes_of(const spirv_arg *arg, const spirv_bound_arg *bound) {
    return arg->kind == SPIRV_ARG_LOCAL ? round_up(bound->size, LOCAL_ALIGNMENT) : 0;
}

uint64_t task_local_bytes(const spirv_task *task, uint64_t static_bytes) {
    const spirv_launch *launch = &task->ranged.launch;
    const spirv_kernel *signature = launch->summary->signature;
    uint64_t bytes = round_up(static_bytes, LOCAL_ALIGNMENT);
    for (uint32_t i = 0; i < signature->arg_count; i++) bytes += local_bytes_of(&signature->args[i], &launch->args[i]);
    return bytes;
}

/* ---- Recipes ---- */

spirv_body body_of(const spirv_task *task) {
    const spirv_launch *launch = &task->ranged.launch;
    const spirv_kernel *signature = launch->summary->signature;
    bool has_partial_warps = signature->sees_groups && launch->group[0] * launch->group[1] * launch->group[2] % WARP;
    return (spirv_body){launch->summary,         launch->module_id,           launch->summary->kernel,
                        task->ranged.dimensions, signature->follows_pointers, .has_partial_warps = has_partial_warps};
}

static bool body_covers(const spirv_body *made, const spirv_body *wanted, const spirv_recipe *recipe) {
    bool minds_warps = ir_choose_dialect(&(spirv_options){.format = recipe->format, .target = recipe->target}).teams;
    return made->module_id == wanted->module_id && made->kernel == wanted->kernel &&
           made->dimensions == wanted->dimensions &&
           (!minds_warps || made->has_partial_warps == wanted->has_partial_warps);
}

const spirv_body *recipe_find_body(const spirv_recipe *recipe, spirv_body wanted) {
    for (const spirv_body *body = recipe->bodies; body < recipe->bodies + recipe->body_count; body++) {
        if (body_covers(body, &wanted, recipe)) return body;
    }
    return NULL;
}

bool spirv_recipe_covers(const spirv_recipe *made, const spirv_recipe *wanted) {
    if (made->is_unrolled != wanted->is_unrolled || made->group_size < wanted->group_size ||
        made->buffer_count < wanted->buffer_count)
        return false;
    for (uint32_t i = 0; i < wanted->body_count; i++) {
        const spirv_body *found = recipe_find_body(made, wanted->bodies[i]);
        if (!found || (made->is_unrolled && found != &made->bodies[i])) return false;
    }
    return !made->is_unrolled ||
           (made->table_size == wanted->table_size && made->value_count == wanted->value_count &&
            memcmp(made->replicas, wanted->replicas, sizeof made->replicas) == 0 &&
            (!wanted->table || memcmp(made->table, wanted->table, spirv_table_bytes(made->table_size)) == 0));
}

/* ---- Writing ---- */

/* What the tasks since a worker's last barrier have taken. They may run at the same time. */
typedef struct {
    uint64_t items, barriers, local_bytes;
} claims;

typedef struct {
    const spirv_workload *work;
    const spirv_schedule *schedule;
    const spirv_recipe *made;
    const ir_teams *hardware; /* or NULL */
    spirv_table *table;
    uint32_t size, value_count; /* so far */
    uint64_t teams_local;       /* where the teams' local memory starts */
    claims claimed;
} writer;

static void *add_bytes(writer *self, uint64_t size) {
    self->size += (uint32_t)size;
    return (char *)self->table->cells + self->size - size;
}

static void add_buffer(writer *self, const spirv_bound_arg *buffer) {
    uint32_t owner = 0;
    while (buffer->owner && self->schedule->owners[owner] != buffer->owner) owner++;
    uint8_t *slots = (uint8_t *)self->table->cells + self->schedule->recipe.table_size;
    if (buffer->owner) slots[self->size / CELL_SIZE] = (uint8_t)(SPIRV_FIRST_OWNER_SLOT + owner);
    memcpy(add_bytes(self, CELL_SIZE), &buffer->offset, CELL_SIZE);
}

static void add_value(writer *self, const spirv_arg *arg, const void *value) {
    void *cells = add_bytes(self, bytes_in_row(arg));
    if (self->made->is_unrolled)
        cells = memset(&self->table->values[self->value_count], 0, cells_of_value(arg) * CELL_SIZE);
    memcpy(cells, value, arg->size);
    self->value_count += (uint32_t)cells_of_value(arg);
}

static void add_arguments(writer *self, const spirv_launch *launch, const spirv_body *body) {
    const spirv_kernel *signature = launch->summary->signature;
    uint64_t local_place = round_up(body->local_bytes, LOCAL_ALIGNMENT);
    for (uint32_t i = 0; i < signature->arg_count; i++) {
        const spirv_arg *arg = &signature->args[i];
        if (arg->kind == SPIRV_ARG_BUFFER)
            add_buffer(self, &launch->args[i]);
        else if (arg->kind == SPIRV_ARG_LOCAL)
            memcpy(add_bytes(self, CELL_SIZE), &local_place, CELL_SIZE);
        else
            add_value(self, arg, launch->args[i].value);
        local_place += local_bytes_of(arg, &launch->args[i]);
    }
    self->size = (uint32_t)round_up(self->size, TABLE_ALIGNMENT);
}

/* As few as get the worker's groups done in the fewest rounds; 0 if not even one fits. */
static uint64_t count_teams(const writer *self, const row_head *row, uint64_t workers, bool takes_barriers) {
    uint64_t most = self->made->group_size / row->team_width;
    if (takes_barriers) most = least_of(most, self->hardware->barrier_count);
    if (row->local_stride) most = least_of(most, (self->work->local_bytes - self->teams_local) / row->local_stride);
    uint64_t groups = most_of(divide_up(row->groups, workers), 1);
    return most ? divide_up(groups, divide_up(groups, most)) : 0;
}

/* Without barriers for teams, all of a worker's work-items stay in step through a task that has barriers, and so the
 * next may have the same local memory. */
static void claim(writer *self, row_head *row, uint64_t teams, bool takes_barriers) {
    claims *claimed = &self->claimed;
    uint64_t barriers = takes_barriers ? teams : 0, local_bytes = teams * row->local_stride;
    if (!self->hardware) claimed->local_bytes = 0;
    row->waits |= self->teams_local + claimed->local_bytes + local_bytes > self->work->local_bytes ||
                  (self->hardware && barriers && claimed->barriers + barriers > self->hardware->barrier_count);
    if (row->waits) *claimed = (claims){0};

    row->item_count = (uint32_t)(teams * row->team_width);
    if (self->hardware) claimed->items = round_up(claimed->items, self->hardware->width);
    if (claimed->items + row->item_count > self->made->group_size) claimed->items = 0;
    row->first_item = (uint32_t)claimed->items;
    row->first_barrier = (uint32_t)claimed->barriers;
    row->local_start = (uint32_t)(self->teams_local + claimed->local_bytes);
    *claimed =
        (claims){claimed->items + row->item_count, claimed->barriers + barriers, claimed->local_bytes + local_bytes};
    self->table->local_bytes = most_of(self->table->local_bytes, self->teams_local + claimed->local_bytes);
}

static uint64_t workers_of_task(const writer *self, const task_shape *shape, const spirv_placement *placement) {
    return placement->sharing == SPIRV_SPREAD ? least_of(most_of(shape->groups, 1), self->schedule->most_workers) : 1;
}

/* Those that have groups to run in a stage or in a later one. */
static uint32_t workers_from(const writer *self, uint32_t stage) {
    uint64_t most = 1;
    for (uint32_t i = 0; i < self->schedule->task_count; i++) {
        const spirv_placement *placement = &self->schedule->placements[i];
        if (placement->stage < stage) continue;
        task_shape shape = task_shape_of(&self->work->tasks[i], placement);
        most = most_of(most, placement->first_worker + workers_of_task(self, &shape, placement));
    }
    return (uint32_t)most;
}

static bool add_row(writer *self, uint32_t index, bool starts_phase, stage_head *stage, uint64_t *nanoseconds) {
    const spirv_task *task = &self->work->tasks[index];
    const spirv_placement *placement = &self->schedule->placements[index];
    const spirv_body *body = recipe_find_body(self->made, body_of(task));
    task_shape shape = task_shape_of(task, placement);

    /* New values may have made it longer. Only in a loop, whose turns multiply that, is it worth a new guess. */
    uint64_t item_work = self->work->gate ? task_guess_work(&shape) : placement->item_work;
    if (!body || task_find_excess(self->work, self->schedule, &shape, item_work, nanoseconds)) return false;

    const spirv_kernel *signature = task->ranged.launch.summary->signature;
    bool fills_warps = self->hardware && signature->sees_groups;
    uint64_t workers = workers_of_task(self, &shape, placement);
    row_head row = {
        .waits = starts_phase,
        .first_worker = placement->first_worker,
        .worker_mask = placement->sharing == SPIRV_REPLICATED ? 0 : UINT32_MAX,
        .is_spread = placement->sharing == SPIRV_SPREAD,
        .groups = (uint32_t)shape.groups,
        .body = (uint32_t)(body - self->made->bodies),
        .team_width = (uint32_t)round_up(shape.group_items, fills_warps ? self->hardware->width : 1),
        .group_items = (uint32_t)shape.group_items,
        .local_stride = (uint32_t)task_local_bytes(task, body->local_bytes),
    };
    bool takes_barriers = self->hardware && body->has_barriers;
    uint64_t teams = count_teams(self, &row, workers, takes_barriers);
    if (!teams) return false;
    claim(self, &row, teams, takes_barriers);
    row.teams = (uint32_t)teams;
    row.width_reciprocal = (uint32_t)divide_up(1 << RECIPROCAL_BITS, row.team_width);
    stage->workers = (uint32_t)most_of(stage->workers, row.first_worker + workers);
    if (placement->sharing == SPIRV_REPLICATED)
        stage->workers = workers_from(self, self->work->gate ? 0 : placement->stage);
    if (placement->overlaps_meeting && !stage->arrival) stage->arrival = self->size;

    void *head = add_bytes(self, sizeof row);
    for (uint32_t axis = 0; axis < body->dimensions; axis++) {
        row_axis written = {(uint32_t)shape.ranged.size[axis], (uint32_t)shape.ranged.offset[axis],
                            (uint32_t)shape.ranged.launch.group[axis], (uint32_t)shape.counts[axis]};
        memcpy(add_bytes(self, sizeof written), &written, sizeof written);
    }
    add_arguments(self, &task->ranged.launch, body);
    row.end = self->size;
    memcpy(head, &row, sizeof row);
    return true;
}

static bool add_stages(writer *self) {
    const spirv_schedule *schedule = self->schedule;
    uint64_t total = 0;
    for (uint32_t i = 0, number = 0; number < schedule->stage_count; number++) {
        void *head = add_bytes(self, sizeof(stage_head));
        /* Every worker begins by testing the gate, and by copying its replicas. */
        bool needs_all = number == 0 && (self->work->gate || schedule->recipe.replica_count);
        stage_head stage = {.workers = needs_all ? self->table->workers : 1};
        self->claimed = (claims){0};
        for (uint32_t phase = 0; i < schedule->task_count; i++) {
            const spirv_placement *placement = &schedule->placements[schedule->order[i]];
            if (placement->stage != number) break;
            uint64_t nanoseconds;
            if (!add_row(self, schedule->order[i], placement->phase != phase, &stage, &nanoseconds)) return false;
            phase = placement->phase;
            total += nanoseconds;
        }
        stage.end = self->size;
        memcpy(head, &stage, sizeof stage);
    }
    return total <= 2 * (uint64_t)MOST_NANOSECONDS / schedule->most_turns; /* it may grow to twice the guess */
}

bool spirv_write_table(const spirv_workload *work, const spirv_schedule *schedule, const spirv_recipe *made,
                       spirv_table *table) {
    spirv_options options = {.format = made->format, .target = made->target};
    writer self = {work, schedule, made, ir_choose_dialect(&options).teams, .table = table};
    size_t size = schedule->recipe.table_size;
    self.teams_local =
        round_up(made->is_unrolled ? LOCAL_SLOTS : table_place_in_local(made->buffer_count) + size, LOCAL_ALIGNMENT);
    memset(table->cells, 0, spirv_table_bytes(size));
    table->workers = workers_from(&self, 0);
    table->local_bytes = self.teams_local;
    if (work->gate) add_buffer(&self, work->gate);
    self.size = sizeof(table_head);
    if (self.teams_local > work->local_bytes || !add_stages(&self)) return false;
    memcpy((char *)table->cells + offsetof(table_head, workers), &table->workers, sizeof table->workers);
    table->meets = table->workers > 1 && (schedule->stage_count > 1 || work->gate || schedule->recipe.replica_count);
    return !made->table || memcmp(made->table, table->cells, spirv_table_bytes(size)) == 0;
}
