/* Takes tasks for as long as they fit in one launch. */
#include "spirv/stages/placement.h"

#include <string.h>

/* These bound the time of the proof and of the driver's compiler. A kernel counts once, however many tasks run it. */
enum { MAX_TOUCHES = 4096, MAX_BODIES = 64, MAX_INSTRUCTIONS = 16384, MAX_INSTRUCTIONS_ON_CPU = 8192 };
enum { MAX_UNROLLED = 12000, MAX_UNROLLED_ON_CPU = 600, INSTRUCTIONS_OF_A_TASK = 30 }; /* there, it counts each time */
enum { MAX_PRIVATE_BYTES = 4096, MAX_STACK_BYTES = 512 << 10 };
enum { MAX_TABLE_SIZE = 24 << 10 }; /* which leaves teams half of a GPU's local memory */

/* Of the kernel's other parameters, and of hidden ones. Room for buffers comes in steps, so that graphs share kernels.
 */
enum { OTHER_PARAMETER_BYTES = 160, BUFFER_STEP = 8 };

enum { GROUP_ON_CPU = 256, WORKERS_ON_CPU = 4, LARGEST_CHOSEN_GROUP = 256, GROUP_STEP = 256 };

/* For the guesses at time, from an NVIDIA H200. Work is counted in instructions. */
enum {
    NANOSECONDS_OF_A_MEETING = 1500,
    MOST_QUICK_WORK = 150,       /* of one work-item */
    MOST_TINY_WORK = 200 * 1000, /* of all; twice that if they are one group, and so share a compute unit anyway */
    MOST_TINY_ROUNDS = 2,
};

/* What the tasks so far add up to. */
typedef struct {
    uint32_t tasks, bodies, owners, touches, group_size;
    uint64_t instructions, private_bytes, table_size, local_bytes, nanoseconds;
    rounding_modes rounding;
} totals;

typedef struct {
    const spirv_workload *work;
    ir_arena *results;
    spirv_schedule *schedule;
    spirv_placement *placements;
    const void **owners;
    ir_arena *arena;
    placed_task *tasks;
    totals accepted; /* the arrays may also hold entries of a task that was then refused */
} scheduler;

/* ---- The device ---- */

/* One worker for each compute unit leaves room for all to run at once. A power of two divides more ranges. */
static uint32_t count_workers(const spirv_workload *work) {
    if (!work->target->groups_can_meet) return 1;
    if (work->is_cpu) return WORKERS_ON_CPU; /* a thread that waits for another wastes its share of a core */
    uint32_t units = (uint32_t)most_of(work->compute_units, 1), power = UINT32_C(1) << (31 - __builtin_clz(units));
    return power >= units - units / 8 ? power : units;
}

static uint32_t most_owners(const spirv_workload *work) {
    size_t room = work->parameter_bytes > OTHER_PARAMETER_BYTES ? work->parameter_bytes - OTHER_PARAMETER_BYTES : 0;
    return (uint32_t)least_of(room / CELL_SIZE / BUFFER_STEP * BUFFER_STEP, SPIRV_MAX_MERGED_BUFFERS);
}

static uint64_t most_private_bytes(const spirv_workload *work, const totals *sum) {
    return work->is_cpu ? MAX_STACK_BYTES / sum->group_size : MAX_PRIVATE_BYTES;
}

/* ---- One task ---- */

static bool sees_groups(const spirv_task *task) {
    return task->ranged.launch.summary->signature->sees_groups;
}

/* The nearest task that sees its groups and has the same range, of one dimension; or NULL. */
static const spirv_task *find_model(const spirv_workload *work, size_t index) {
    enum { REACH = 4 };
    for (size_t step = 2; step < (size_t)2 * (REACH + 1); step++) {
        size_t other = step % 2 ? index - step / 2 : index + step / 2;
        if (other >= work->task_count) continue;
        const spirv_task *model = &work->tasks[other];
        if (sees_groups(model) && model->ranged.dimensions == 1 &&
            model->ranged.size[0] == work->tasks[index].ranged.size[0])
            return model;
    }
    return NULL;
}

/* Groups like those of a reduction nearby keep the elements that both touch on one worker. */
static void choose_group(const scheduler *self, uint32_t index, size_t group[3]) {
    const spirv_task *task = &self->work->tasks[index], *model = find_model(self->work, index);
    size_t limit = least_of(LARGEST_CHOSEN_GROUP, self->accepted.group_size);
    for (int axis = 0; axis < 3; axis++) group[axis] = most_of(task->ranged.launch.group[axis], 1);
    if (task->ranged.dimensions == 1) group[0] = task->range_varies ? limit : round_up(group[0], WARP);
    for (int axis = 2; axis >= 0; axis--) {
        while (group[axis] > 1 && group[0] * group[1] * group[2] > limit) group[axis] = divide_up(group[axis], 2);
    }
    if (task->ranged.dimensions == 1 && model && model->ranged.size[0] &&
        model->ranged.launch.group[0] <= self->accepted.group_size)
        group[0] = model->ranged.launch.group[0];
}

/* ---- Admitting a task: each step gives the obstacle, or NULL ---- */

static const char *refuse_kernel(const spirv_workload *work, const spirv_task *task) {
    enum { FUNCTIONS = IR_USES_WORK_GROUP_FUNCTIONS, LANES = IR_USES_SUB_GROUPS | FUNCTIONS };
    const spirv_summary *summary = task->ranged.launch.summary;
    uint32_t features = work->target->features;
    bool needs_lanes = (summary->uses & LANES) ||
                       ((summary->uses & IR_USES_LOCAL_VOLATILES) && summary->signature->required_sub_group_size);
    if (summary->merge_refusal) return summary->merge_refusal;
    if (needs_lanes && (features & SPIRV_FEATURE_SUB_GROUPS)) return "uses the driver's own sub-groups";
    if ((summary->uses & FUNCTIONS) && (features & SPIRV_FEATURE_GROUP_COLLECTIVES))
        return "uses the driver's own work-group functions";
    return NULL;
}

static const char *admit_body(scheduler *self, const spirv_task *task, totals *sum) {
    const spirv_workload *work = self->work;
    const spirv_summary *summary = task->ranged.launch.summary;
    spirv_recipe *recipe = &self->schedule->recipe;
    if (!recipe_find_body(recipe, body_of(task))) {
        if (sum->bodies == MAX_BODIES) return "the merged kernel would be too long";
        recipe->bodies[sum->bodies++] = body_of(task);
        sum->instructions += summary->demands.instructions;
        sum->private_bytes += summary->demands.private_bytes;
    }
    if (sum->instructions > (work->is_cpu ? MAX_INSTRUCTIONS_ON_CPU : MAX_INSTRUCTIONS))
        return "the merged kernel would be too long";
    if (sum->private_bytes > most_private_bytes(work, sum))
        return "the merged kernel would need too much private memory";

    /* A compiler that ignores the kernel's mode is told of each product instead. */
    bool minds_contraction = !spirv_has_fault(work->target, SPIRV_FAULT_CONTRACTS_ANYWAY);
    return fusion_agree_on_rounding(&sum->rounding, summary, minds_contraction);
}

static void admit_owner(scheduler *self, const spirv_bound_arg *buffer, totals *sum) {
    uint32_t index = 0;
    while (index < sum->owners && self->owners[index] != buffer->owner) index++;
    if (buffer->owner && index == sum->owners && sum->owners++ < SPIRV_MAX_MERGED_BUFFERS)
        self->owners[index] = buffer->owner;
}

static const char *admit_arguments(scheduler *self, const spirv_task *task, totals *sum) {
    const spirv_launch *launch = &task->ranged.launch;
    const spirv_kernel *signature = launch->summary->signature;
    uint32_t most = most_owners(self->work);
    for (uint32_t i = 0; i < signature->arg_count && sum->owners <= most; i++) admit_owner(self, &launch->args[i], sum);
    if (sum->owners > most) return "the device's limit on parameters is reached";

    /* It may need a stage of its own. */
    sum->table_size +=
        sizeof(stage_head) + row_place_of_argument(signature, task->ranged.dimensions, signature->arg_count);
    sum->touches += launch->summary->access_count;
    if (sum->table_size > MAX_TABLE_SIZE || sum->touches > MAX_TOUCHES) return "the table of launches is full";
    sum->local_bytes = most_of(sum->local_bytes, task_local_bytes(task, task->static_local_bytes));
    uint64_t local_bytes = table_place_in_local(most) + round_up(sum->table_size, LOCAL_ALIGNMENT) + sum->local_bytes;
    return local_bytes > self->work->local_bytes ? "the merged kernel would need too much local memory" : NULL;
}

static placed_task describe_task(const scheduler *self, uint32_t index, const task_shape *shape, uint64_t work) {
    const spirv_task *task = &self->work->tasks[index];
    uint32_t most = self->schedule->most_workers;
    uint64_t items = shape->groups * shape->group_items;
    bool is_tiny = items <= MOST_TINY_ROUNDS * (uint64_t)self->accepted.group_size &&
                   items * work <= (shape->groups == 1 ? 2U : 1U) * (uint64_t)MOST_TINY_WORK;
    return (placed_task){
        .task = task,
        .placement = &self->placements[index],
        .touches = touches_of_task(self->arena, shape, task->range_varies, most),
        .workers = task->range_varies ? most : (uint32_t)least_of(shape->groups, most),
        .is_tiny = is_tiny && !task->range_varies,
        .may_be_solo = most == 1 || (!task->range_varies && (is_tiny || shape->groups <= 1)),
        .is_slow = work > MOST_QUICK_WORK,
    };
}

static const char *blame(const scheduler *self, const spirv_task *task, const char *fault) {
    return ir_format(self->results, "\"%s\" %s", task->ranged.launch.summary->signature->name, fault);
}

static const char *admit_next(scheduler *self) {
    uint32_t index = self->accepted.tasks;
    const spirv_task *task = &self->work->tasks[index];
    spirv_placement *placement = &self->placements[index];
    if (index == SPIRV_MAX_TASKS) return "the table of launches is full";
    const char *fault = refuse_kernel(self->work, task);
    if (fault) return blame(self, task, fault);

    choose_group(self, index, placement->group);
    task_shape shape = task_shape_of(task, placement);
    uint64_t nanoseconds;
    placement->item_work = task_guess_work(&shape);
    fault = task_find_excess(self->work, self->schedule, &shape, placement->item_work, &nanoseconds);
    if (fault) return blame(self, task, fault);

    totals sum = self->accepted;
    sum.group_size = (uint32_t)most_of(sum.group_size,
                                       least_of(round_up(shape.group_items, WARP), self->work->target->max_group_size));
    sum.nanoseconds += nanoseconds + NANOSECONDS_OF_A_MEETING;
    if (sum.nanoseconds > MOST_NANOSECONDS) return "one launch might run too long for a display's watchdog";
    const char *obstacle = admit_body(self, task, &sum);
    if (!obstacle) obstacle = admit_arguments(self, task, &sum);
    if (obstacle) return obstacle;

    sum.tasks++;
    self->accepted = sum;
    self->schedule->recipe.body_count = sum.bodies;
    self->tasks[index] = describe_task(self, index, &shape, placement->item_work);
    return NULL;
}

/* ---- The schedule ---- */

static bool runs_later(const spirv_placement *a, const spirv_placement *b) {
    return a->stage != b->stage ? a->stage > b->stage : a->phase > b->phase;
}

static const uint32_t *order_tasks(const scheduler *self) {
    uint32_t *order = IR_NEW(self->results, uint32_t, self->accepted.tasks);
    for (uint32_t task = 0; task < self->accepted.tasks; task++) {
        uint32_t at = task;
        for (; at > 0 && runs_later(&self->placements[order[at - 1]], &self->placements[task]); at--)
            order[at] = order[at - 1];
        order[at] = task;
    }
    return order;
}

/* An unrolled kernel has ranges and sizes of local memory built in. This also counts its values. */
static bool can_unroll(const scheduler *self, uint32_t *value_count) {
    const spirv_workload *work = self->work;
    uint64_t instructions = 0, private_bytes = 0, values = 0;
    for (const spirv_task *task = work->tasks; task < work->tasks + self->accepted.tasks; task++) {
        const spirv_summary *summary = task->ranged.launch.summary;
        if (task->range_varies) return false;
        instructions += summary->demands.instructions + INSTRUCTIONS_OF_A_TASK;
        private_bytes += summary->demands.private_bytes;
        for (uint32_t i = 0; i < summary->signature->arg_count; i++) {
            const spirv_arg *arg = &summary->signature->args[i];
            if (arg->kind == SPIRV_ARG_LOCAL && task->ranged.launch.args[i].varies) return false;
            values += cells_of_value(arg);
        }
    }
    *value_count = (uint32_t)values;
    return work->may_unroll && instructions <= (work->is_cpu ? MAX_UNROLLED_ON_CPU : MAX_UNROLLED) &&
           private_bytes <= most_private_bytes(work, &self->accepted) &&
           OTHER_PARAMETER_BYTES + (self->accepted.owners + values) * CELL_SIZE <= work->parameter_bytes;
}

/* As many work-items as the busiest phase can use, since fewer leave each more registers. An unrolled kernel has a warp
 * more, which is free to speak for the worker. */
static uint32_t choose_group_size(const scheduler *self) {
    const spirv_schedule *schedule = self->schedule;
    uint64_t most = 0, sum = 0;
    for (uint32_t i = 0; i < schedule->task_count; i++) {
        const placed_task *task = &self->tasks[schedule->order[i]];
        task_shape shape = task_shape_of(task->task, task->placement);
        if (task->task->range_varies) return self->accepted.group_size;
        if (i > 0 && runs_later(task->placement, &self->placements[schedule->order[i - 1]])) sum = 0;
        uint64_t workers = task->placement->sharing == SPIRV_SPREAD ? schedule->most_workers : 1;
        sum += most_of(divide_up(shape.groups, workers), 1) * round_up(shape.group_items, WARP);
        most = most_of(most, sum);
    }
    return (uint32_t)least_of(schedule->recipe.is_unrolled ? most + WARP : round_up(most, GROUP_STEP),
                              self->accepted.group_size);
}

static void complete_schedule(const scheduler *self) {
    spirv_schedule *schedule = self->schedule;
    spirv_recipe *recipe = &schedule->recipe;
    uint32_t count = schedule->task_count = self->accepted.tasks;
    schedule->owner_count = self->accepted.owners;
    recipe->is_unrolled = can_unroll(self, &recipe->value_count);
    if (!recipe->is_unrolled) recipe->value_count = SPIRV_CHANGE_COUNT;
    recipe->buffer_count = (uint32_t)round_up(schedule->owner_count, recipe->is_unrolled ? 1 : BUFFER_STEP);

    placer places = {self->arena, schedule->most_workers, .tasks = self->tasks, .count = count};
    if (self->work->gate) places.gate = touches_of_gate(self->arena, self->work->gate);
    if (recipe->is_unrolled && schedule->most_workers > 1) choose_replicas(&places, self->work, schedule);
    place_tasks(&places);
    schedule->order = order_tasks(self);
    schedule->stage_count = self->placements[schedule->order[count - 1]].stage + 1;
    recipe->group_size = choose_group_size(self);
    recipe->table_size =
        self->accepted.table_size - (count + 1) * sizeof(stage_head) + schedule->stage_count * sizeof(stage_head);
    schedule->most_turns = self->work->gate ? (uint32_t)(MOST_NANOSECONDS / self->accepted.nanoseconds) : 1;
}

static void make_schedule(ir_module *ir, void *context) {
    scheduler *self = context;
    const spirv_workload *work = self->work;
    size_t room = least_of(work->task_count, SPIRV_MAX_TASKS);
    spirv_schedule *schedule = self->schedule = ir_new_result(ir, sizeof *schedule);
    self->results = ir->results;
    self->arena = &ir->arena;
    self->tasks = IR_NEW(&ir->arena, placed_task, room);
    schedule->placements = self->placements = IR_NEW(ir->results, spirv_placement, room);
    schedule->owners = self->owners = IR_NEW(ir->results, const void *, SPIRV_MAX_MERGED_BUFFERS);
    schedule->most_workers = count_workers(work);
    schedule->recipe =
        (spirv_recipe){IR_NEW(ir->results, spirv_body, MAX_BODIES), .target = work->target, .format = work->format};

    self->accepted.group_size =
        (uint32_t)least_of(work->is_cpu ? GROUP_ON_CPU : MAX_MERGED_GROUP, work->target->max_group_size);
    self->accepted.table_size =
        sizeof(table_head) + sizeof(stage_head); /* the test of a gate may be alone in a stage */
    if (work->gate) admit_owner(self, work->gate, &self->accepted);
    while (!schedule->obstacle && self->accepted.tasks < work->task_count) schedule->obstacle = admit_next(self);
    if (self->accepted.tasks > 0) complete_schedule(self);
}

spirv_status spirv_schedule_tasks(const spirv_workload *work, spirv_schedule **schedule, spirv_error *error) {
    scheduler self = {.work = work};
    spirv_status status;
    *schedule = ir_run(make_schedule, &self, 0, &status, error);
    return status;
}

void spirv_schedule_free(spirv_schedule *schedule) {
    ir_free_result(schedule);
}
