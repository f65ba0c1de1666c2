/* Finds the runs of commands that could be merged, has spirv/stages/ schedule them, and says what came of it. */
#include "runtime/graph/merging.h"
#include "runtime/graph/graph.h"
#include "runtime/kernel/arguments.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_MERGED_TRANSFER = 4 << 20 }; /* a driver's own copies and fills are faster beyond this */

/* An unrolled kernel costs a build for each schedule. A context that has made this many goes on with kernels that read
 * a table, as does a launch whose schedule keeps changing. */
enum { MOST_UNROLLED = 32, MOST_UNROLLED_ON_CPU = 1, MOST_UNROLLINGS = 2 };

/* ---- Reporting ---- */

typedef struct {
    char text[160];
} phrase;

static phrase name_part(const ambi_graph *graph, const graph_command *part) {
    phrase name;
    const ambi_kernel *kernel = part->work.kind == COMMAND_LAUNCH ? launch_of(graph, part)->kernel : NULL;
    if (!kernel)
        snprintf(name.text, sizeof name.text, "a %s", part->work.kind == COMMAND_FILL ? "fill" : "copy");
    else if (kernel->role == KERNEL_OF_GRAPH)
        snprintf(name.text, sizeof name.text, "a loop's \"%s\"", kernel->info->name);
    else
        snprintf(name.text, sizeof name.text, "launch %zu (\"%.100s\")", part->number,
                 module_kernel_title(kernel->module, kernel->info->index));
    return name;
}

static phrase name_sizes(const size_t *sizes, uint32_t dimensions) {
    phrase name;
    for (uint32_t axis = 0, length = 0; axis < dimensions; axis++)
        length +=
            (uint32_t)snprintf(name.text + length, sizeof name.text - length, axis ? " x %zu" : "%zu", sizes[axis]);
    return name;
}

static const graph_command *part_of_task(part_run self, uint32_t task) {
    while (task-- > 0) self.first += part_span(self.first);
    return self.first;
}

static void report_schedule(part_run self, const spirv_workload *work) {
    static const char *const sharings[] = {
        [SPIRV_SPREAD] = "spread", [SPIRV_SOLO] = "in one group", [SPIRV_REPLICATED] = "in every group"};
    const merged_launch *merged = merged_of(self.first);
    const spirv_schedule *schedule = merged->schedule;
    fusion_report("merged %s to %s into one launch of %u groups of %u, %s; stages: %u%s",
                  name_part(self.graph, self.first).text,
                  name_part(self.graph, part_of_task(self, schedule->task_count - 1)).text, merged->table.workers,
                  merged->code->recipe.group_size, schedule->recipe.is_unrolled ? "unrolled" : "with a table",
                  schedule->stage_count, merged->turns > 1 ? "; the loop stays on the device" : "");
    for (uint32_t i = 0; i < schedule->task_count; i++) {
        uint32_t task = schedule->order[i];
        const spirv_placement *placement = &schedule->placements[task];
        const spirv_ranged_launch *ranged = &work->tasks[task].ranged;
        bool waits = placement->awaited != task;
        fusion_report("stage %u: %s over %s in groups of %s, %s%s%s", placement->stage,
                      name_part(self.graph, part_of_task(self, task)).text,
                      name_sizes(ranged->size, ranged->dimensions).text,
                      name_sizes(ranged->launch.group, ranged->dimensions).text, sharings[placement->sharing],
                      waits ? "; other groups have bytes that it shares with " : "",
                      waits ? name_part(self.graph, part_of_task(self, placement->awaited)).text : "");
    }
}

/* ---- Planning ---- */

static void drop_merged(graph_command *first, const graph_command *end) {
    for (graph_command *each = first; each < end; each++) {
        object_release((object *)each->merged);
        each->merged = NULL;
    }
}

/* Takes the schedule. */
static void merge(part_run self, const spirv_workload *work, spirv_schedule *schedule) {
    size_t span = (size_t)(self.end - self.first);
    bool is_whole_turn = self.first->loop && span == self.first->loop_length;
    if (schedule->task_count < (is_whole_turn ? 1U : 2U)) {
        spirv_schedule_free(schedule);
        drop_merged(self.first, self.end);
        return;
    }
    drop_merged(self.first + 1, self.end);
    if (merged_launch_install(self.graph, self.first, span, work, schedule) == AMBI_OK) {
        if (fusion_is_reported()) report_schedule(self, work);
        return;
    }
    fusion_report("%s and the %zu commands after it stay separate, for want of their merged kernel: %s",
                  name_part(self.graph, self.first).text, span - 1, ambi_error_message());
    drop_merged(self.first, self.end);
}

static bool may_unroll(part_run self, bool is_cpu) {
    if (self.first->unrollings > MOST_UNROLLINGS) return false;
    if (self.first->merged) return merged_of(self.first)->code->recipe.is_unrolled;
    return atomic_load(&self.graph->base.context->unrolled_kernels) < (is_cpu ? MOST_UNROLLED_ON_CPU : MOST_UNROLLED);
}

static ambi_status merge_greedily(part_run rest, spirv_workload work) {
    const graph_command *explained = NULL;
    while (work.task_count > 0) {
        spirv_schedule *schedule;
        spirv_error error;
        work.may_unroll = may_unroll(rest, work.is_cpu);
        TRY(status_from_spirv(spirv_schedule_tasks(&work, &schedule, &error), &error));
        uint32_t count = schedule->task_count ? schedule->task_count : 1;
        const graph_command *refused = part_of_task(rest, schedule->task_count);
        if (schedule->obstacle && refused != explained)
            fusion_report("%s is not merged with the commands before it: %s", name_part(rest.graph, refused).text,
                          schedule->obstacle);
        explained = refused;
        part_run taken = {rest.graph, rest.first, (graph_command *)part_of_task(rest, count)};
        merge(taken, &work, schedule);
        rest.first = taken.end;
        work.tasks += count;
        work.task_count -= count;
    }
    return AMBI_OK;
}

static void plan_run(part_run self) {
    spirv_workload work;
    ambi_status status = merging_describe(self, &work);
    if (status == AMBI_OK) status = merge_greedily(self, work);
    free((void *)work.tasks);
    if (status == AMBI_OK) return;
    fusion_report("gave up merging from %s on: %s", name_part(self.graph, self.first).text, ambi_error_message());
    drop_merged(self.first, self.end);
}

static bool may_be_task(const graph_command *part) {
    const command *work = &part->work;
    if (part->stays_separate || part->is_faster_alone) return false;
    if (work->kind == COMMAND_FILL) return work->fill.size <= MOST_MERGED_TRANSFER;
    return work->kind == COMMAND_LAUNCH || (work->copy.buffers[0] && work->copy.buffers[1] &&
                                            extent_bytes(work->copy.bytes.extent) <= MOST_MERGED_TRANSFER);
}

/* Gives a transfer the launch that does its work, if it has a neighbour to be merged with. */
static bool has_launch(ambi_graph *graph, graph_command *part) {
    if (!may_be_task(part)) return false;
    if (launch_of(graph, part)) return true;
    bool has_neighbour = (part > graph->commands && may_be_task(part - 1)) ||
                         (part + 1 < graph->commands + graph->count && may_be_task(part + 1));
    if (!has_neighbour || (!graph->transfers && graph_create(graph->base.context, &graph->transfers) != AMBI_OK) ||
        graph_add_as_launches(graph->transfers, &part->work) != AMBI_OK)
        return false;
    part->as_launch = graph->transfers->count;
    return true;
}

/* A merged kernel has no variants, and so none for buffers over 4 GiB. */
static bool is_task(ambi_graph *graph, graph_command *part) {
    if (!has_launch(graph, part)) return false;
    const launch_command *launch = launch_of(graph, part);
    return !(arguments_variant(launch->kernel, launch->args) & VARIANT_LARGE);
}

static bool continues_run(part_run self, graph_command *next) {
    return next->gate == self.first->gate && !next->loop && is_task(self.graph, next) &&
           launch_of(self.graph, next)->kernel->form == launch_of(self.graph, self.first)->kernel->form;
}

static void plan_graph(ambi_graph *graph) {
    graph_command *end = graph->commands + graph->count;
    for (part_run each = {graph, .first = graph->commands}; each.first < end; each.first = each.end) {
        each.end = each.first + part_span(each.first);
        bool starts_run = is_task(graph, each.first);
        while (starts_run && each.end < end && continues_run(each, each.end)) each.end += part_span(each.end);
        if (starts_run && (each.end > each.first + part_span(each.first) || each.first->loop))
            plan_run(each);
        else
            drop_merged(each.first, each.end);
    }
}

/* ---- Updating ---- */

static bool refresh_tables(ambi_graph *graph) {
    for (graph_command *head = graph->commands; head < graph->commands + graph->count; head += step_span(head)) {
        if (!head->merged) continue;
        spirv_workload work;
        bool holds = merging_describe((part_run){graph, head, head + head->merged->span}, &work) == AMBI_OK &&
                     merged_launch_refresh(merged_of(head), &work);
        free((void *)work.tasks);
        if (!holds) return false;
    }
    return true;
}

void merging_update(ambi_graph *graph) {
    const ambi_context *context = graph->base.context;
    bool pays = context->fusion == FUSION_ON && context->device->facts->target.merging_pays;
    if (!pays && context->fusion != FUSION_ALWAYS) return;
    for (graph_command *head = graph->commands; head < graph->commands + graph->count; head++) {
        bool has_lost = head->merged && merged_of(head)->trial.has_lost;
        for (size_t i = 0; has_lost && i < head->merged->span; i++) head[i].is_faster_alone = true;
        graph->has_schedule &= !has_lost && !head->is_regrouped;
        head->is_regrouped = false;
    }
    if (!graph->has_schedule || !refresh_tables(graph)) plan_graph(graph);
    graph->has_schedule = true;
    graph->has_merged = false;
    FOR_EACH_STEP(step, graph) graph->has_merged |= step->merged != NULL;
}

/* A value that has been set once is likely to be set again, so the next schedule is made to hold for any. */
void merging_note_update(ambi_graph *graph, graph_command *changed, size_t index) {
    if (index == kernel_of(changed)->arg_count) return;
    const spirv_arg *arg = &kernel_of(changed)->signature->args[index];
    bool may_steer =
        arg->kind == SPIRV_ARG_STRUCT || (arg->kind == SPIRV_ARG_VALUE && arg->number.kind != SPIRV_NUMBER_FLOAT);
    if (arg->kind == SPIRV_ARG_BUFFER || (may_steer && !argument_varies(changed, index))) graph->has_schedule = false;
    if (index < 64) changed->set_values |= UINT64_C(1) << index;
}
