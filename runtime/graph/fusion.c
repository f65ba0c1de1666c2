/* Finds the runs of launches that could be fused, and keeps them fused as their arguments change. */
#include "runtime/graph/fusion.h"

#include "base/log.h"
#include "runtime/trace/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Consecutive launches that may be fused as far as their ranges go. */
typedef struct {
    graph_command *commands;
    size_t count;
} run;

bool fusion_is_reported(void) {
    return log_is_on(LOG_INFO) || trace_is_on();
}

void fusion_report(const char *format, ...) {
    if (!fusion_is_reported()) return;
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_line(LOG_INFO, "%s", text);
    trace_note("fusion", text);
}

static void report_obstacle(const graph_command *later, const char *obstacle) {
    fusion_report("launch %zu (\"%s\") is not fused with the one before it: %s", later->number,
                  kernel_of(later)->info->name, obstacle);
}

static void fuse(const spirv_plan *plan, graph_command *members) {
    const graph_command *last = &members[plan->launch_count - 1];
    if (fused_launch_install(plan, members) == AMBI_OK) {
        fusion_report("fused launches %zu to %zu (\"%s\" to \"%s\") into one kernel; values in registers: %u",
                      members->number, last->number, kernel_of(members)->info->name, kernel_of(last)->info->name,
                      plan->values_in_registers);
        return;
    }
    fusion_report("launches %zu to %zu stay separate, for want of their fused kernel: %s", members->number,
                  last->number, ambi_error_message());
    fused_launches_drop(members, 1);
}

static ambi_status fuse_greedily(run self, const spirv_launch *launches) {
    spirv_sequence sequence = fusion_describe_range(self.commands);
    for (size_t done = 0; done < self.count;) {
        sequence.launches = launches + done;
        sequence.launch_count = self.count - done;
        spirv_plan *plan;
        spirv_error error;
        TRY(status_from_spirv(spirv_plan_fusion(&sequence, &plan, &error), &error));
        fused_launches_drop(&self.commands[done + 1], plan->launch_count - 1);
        if (plan->launch_count > 1)
            fuse(plan, &self.commands[done]);
        else
            fused_launches_drop(&self.commands[done], 1);
        done += plan->launch_count;
        if (plan->obstacle) report_obstacle(&self.commands[done], plan->obstacle);
        spirv_plan_free(plan);
    }
    return AMBI_OK;
}

static void plan_run(run self) {
    size_t arg_count = 0;
    for (size_t i = 0; i < self.count; i++) arg_count += kernel_of(&self.commands[i])->info->arg_count;
    spirv_launch *launches = calloc(self.count, sizeof *launches);
    spirv_bound_arg *args = calloc(arg_count + 1, sizeof *args);
    ambi_status status =
        launches && args ? fusion_describe_launches(self.commands, self.count, launches, args) : fail_host_memory();
    if (status == AMBI_OK) status = fuse_greedily(self, launches);
    if (status != AMBI_OK) {
        fusion_report("gave up fusing launches %zu to %zu: %s", self.commands->number,
                      self.commands[self.count - 1].number, ambi_error_message());
        fused_launches_drop(self.commands, self.count);
    }
    free(launches);
    free(args);
}

static command_change take_changes(run self) {
    command_change most = CHANGE_NONE;
    for (size_t i = 0; i < self.count; i++) {
        if (self.commands[i].change > most) most = self.commands[i].change;
        self.commands[i].change = CHANGE_NONE;
    }
    return most;
}

/* Why a launch cannot be in the run of the command before it, or NULL. */
static const char *why_not_in_run(const graph_command *later) {
    const graph_command *earlier = later - 1;
    if (earlier->work.kind != COMMAND_LAUNCH) return "a copy or a fill lies between them";
    if (!graph_command_runs_kernel(earlier) || !graph_command_runs_kernel(later)) return "a range is empty";
    if (earlier->gate != later->gate) return "a loop starts or ends between them";
    if (earlier->stays_separate || later->stays_separate) return "one is from a graph that is not to be fused";
    if (graph_command_range_parameter(earlier) != graph_command_range_parameter(later))
        return "their ranges do not follow the same parameter";
    const launch_grid *one = grid_of(earlier), *other = grid_of(later);
    if (one->padded.dimensions != other->padded.dimensions ||
        memcmp(one->true_size, other->true_size, sizeof one->true_size) != 0 ||
        memcmp(one->padded.offset, other->padded.offset, sizeof one->padded.offset) != 0)
        return "their ranges differ";
    bool is_built_alike = kernel_of(earlier)->form == kernel_of(later)->form;
    return is_built_alike ? NULL : "one was translated and the other was not";
}

static void update_run(run self) {
    command_change change = take_changes(self);
    if (change == CHANGE_OF_PROOF) {
        if (self.commands->number > 0) report_obstacle(self.commands, why_not_in_run(self.commands));
        if (self.count > 1)
            plan_run(self);
        else
            fused_launches_drop(self.commands, 1);
    }
    for (size_t i = 0; change == CHANGE_OF_VALUE && i < self.count; i++) {
        if (self.commands[i].fused) fused_launch_gather_args(self.commands[i].fused, &self.commands[i]);
    }
}

void fusion_update(graph_command *commands, size_t count) {
    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        if (commands[first].work.kind != COMMAND_LAUNCH) continue;
        while (end < count && commands[end].work.kind == COMMAND_LAUNCH && !why_not_in_run(&commands[end])) end++;
        update_run((run){&commands[first], end - first});
    }
}

static bool steers_proof(const graph_command *changed, size_t index) {
    if (index == kernel_of(changed)->arg_count) return true;
    if (graph_command_parameter(changed, index) && changed->args[index].kind != AMBI_ARG_BUFFER) return false;
    const spirv_summary *summary = NULL;
    return fusion_find_summary(kernel_of(changed), &summary) != AMBI_OK ||
           spirv_argument_affects_plan(summary, (uint32_t)index);
}

void fusion_note_update(graph_command *changed, size_t index) {
    if (changed->change != CHANGE_OF_PROOF)
        changed->change = steers_proof(changed, index) ? CHANGE_OF_PROOF : CHANGE_OF_VALUE;
}
