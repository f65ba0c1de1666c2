#include "runtime/graph/fusion.h"

#include "base/log.h"
#include "runtime/graph/fused_kernels.h"
#include "runtime/memory/alias.h"
#include "runtime/trace/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Kept free for the hidden parameters of a padded range, and for their alignment. */
enum { HIDDEN_BYTES = 32 };

/* Consecutive launches that may be fused as far as their ranges go. */
typedef struct {
    graph_command *commands;
    size_t count;
} run;

static PRINTF_LIKE(1) void report(const char *format, ...) {
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_line(LOG_INFO, "%s", text);
    trace_note("fusion", text);
}

static ambi_kernel *kernel_of(const graph_command *self) {
    return self->work.launch.kernel;
}

static const launch_grid *grid_of(const graph_command *self) {
    return &self->work.launch.grid;
}

static void report_obstacle(const graph_command *later, const char *obstacle) {
    report("launch %zu (\"%s\") is not fused with the one before it: %s", later->number, kernel_of(later)->info->name,
           obstacle);
}

/* ---- Fused launches ---- */

static void fused_launch_destroy(object *base) {
    fused_launch *self = (fused_launch *)base;
    own_bindings_destroy(&self->own);
    object_release((object *)self->work.launch.kernel);
    free(self->args);
    free(self->sources);
}

static const object_type fused_launch_type = {"fused launch", sizeof(fused_launch), fused_launch_destroy, NULL};

static void gather_args(fused_launch *self, const graph_command *members) {
    uint32_t last = self->work.launch.kernel->info->arg_count - 1;
    for (uint32_t i = 0; i < last; i++)
        self->args[i] = members[self->sources[i].launch].args[self->sources[i].argument];
    self->args[last] = ambi_arg_int(0, sizeof(uint32_t));
}

/* Groups that all members have are kept, as the user may have chosen them. */
static const size_t *choose_group(const spirv_plan *plan, const graph_command *members, const ambi_kernel *kernel) {
    if (plan->group[0]) return plan->group;
    const size_t *group = grid_of(members)->padded.group;
    for (uint32_t i = 0; i < plan->launch_count; i++) {
        const launch_grid *grid = grid_of(&members[i]);
        if (grid->is_padded || memcmp(grid->padded.group, group, sizeof grid->padded.group) != 0) return NULL;
    }
    return volume(group) <= kernel->rules.limits.max_group_size ? group : NULL;
}

static ambi_status plan_grid(const spirv_plan *plan, const graph_command *members, launch_command *launch) {
    ambi_range range = ambi_range_grouped(grid_range(grid_of(members)), 0, 0, 0);
    const size_t *group = choose_group(plan, members, launch->kernel);
    if (group) memcpy(range.group, group, sizeof range.group);
    TRY(kernel_plan(launch->kernel, &range, launch->args, &launch->grid, &launch->binding));
    size_t items = volume(launch->grid.padded.group);
    if (items <= launch->binding->limits.max_group_size) return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED, "the driver does not promise it groups of %zu work-items", items);
}

/* A fused kernel's name tells nothing of the expressions in it. NULL if it has none. The caller frees the title. */
static char *title_for(const graph_command *members, uint32_t count) {
    static const char start[] = "fused: ", between[] = "; ";
    bool has_title = false;
    size_t size = sizeof start;
    for (uint32_t i = 0; i < count; i++) {
        const ambi_kernel *kernel = kernel_of(&members[i]);
        has_title |= kernel->module->label.title != NULL;
        size += strlen(between) + strlen(module_kernel_title(kernel->module, kernel->info->index));
    }
    char *title = has_title ? malloc(size) : NULL, *end = title;
    for (uint32_t i = 0; title && i < count; i++) {
        const ambi_kernel *kernel = kernel_of(&members[i]);
        end = stpcpy(stpcpy(end, i ? between : start), module_kernel_title(kernel->module, kernel->info->index));
    }
    return title;
}

static ambi_status fused_launch_create(ambi_kernel *kernel, const spirv_plan *plan, fused_launch **created) {
    fused_launch *self = *created = object_create(&fused_launch_type, kernel->base.context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->work.kind = COMMAND_LAUNCH;
    self->work.launch.kernel = kernel;
    object_retain(&kernel->base);
    self->span = plan->launch_count;
    self->work.launch.args = self->args = calloc(plan->source_count + 1, sizeof *self->args);
    self->sources = calloc(plan->source_count + 1, sizeof *self->sources);
    if (!self->args || !self->sources) return fail_host_memory();
    for (uint32_t i = 0; i < plan->source_count; i++) self->sources[i] = plan->sources[i];
    return AMBI_OK;
}

static void unfuse(graph_command *commands, size_t count) {
    for (size_t i = count; i-- > 0;) {
        object_release((object *)commands[i].fused);
        commands[i].fused = NULL;
    }
}

/* A fused launch that has the kernel already is kept, and so are the driver's kernels in it. */
static ambi_status fuse_with(ambi_kernel *kernel, const spirv_plan *plan, graph_command *members) {
    if (kernel->form != kernel_of(members)->form)
        return fail(AMBI_ERROR_UNSUPPORTED,
                    "it went through another compiler than its parts, and may round differently");
    if (members->fused && members->fused->work.launch.kernel != kernel) unfuse(members, 1);
    if (!members->fused) TRY(fused_launch_create(kernel, plan, &members->fused));

    fused_launch *self = members->fused;
    gather_args(self, members);
    TRY(plan_grid(plan, members, &self->work.launch));
    return launch_take_own_binding(&self->work.launch, &self->own);
}

static void fuse(const spirv_plan *plan, graph_command *members) {
    const graph_command *last = &members[plan->launch_count - 1];
    ambi_kernel *kernel;
    char *title = title_for(members, plan->launch_count);
    ambi_status status = fusion_cache_get(kernel_of(members)->base.context, plan, title, &kernel);
    free(title);
    if (status == AMBI_OK) status = fuse_with(kernel, plan, members);
    object_release((object *)kernel);
    if (status == AMBI_OK) {
        report("fused launches %zu to %zu (\"%s\" to \"%s\") into one kernel; values in registers: %u", members->number,
               last->number, kernel_of(members)->info->name, kernel_of(last)->info->name, plan->values_in_registers);
        return;
    }
    report("launches %zu to %zu stay separate, for want of their fused kernel: %s", members->number, last->number,
           ambi_error_message());
    unfuse(members, 1);
}

/* ---- Launches, as the proof sees them ---- */

static ambi_status find_summary(const ambi_kernel *kernel, const spirv_summary **summary) {
    ambi_module *module = kernel->module;
    spirv_status status = SPIRV_OK;
    spirv_error error;
    os_lock(&module->lock);
    if (!module->summaries) {
        module->serial = context_next_serial(module->base.context);
        status = spirv_summarize(module->ir, module->values, module->value_count, &module->summaries, &error);
    }
    if (status == SPIRV_OK) *summary = spirv_summary_of(module->summaries, kernel->info->index);
    os_unlock(&module->lock);
    return status_from_spirv(status, &error);
}

static const spirv_memory_kind kind_of_pages[] = {
    [OS_PAGES_PRIVATE] = SPIRV_MEMORY_HOST,
    [OS_PAGES_SHARED] = SPIRV_MEMORY_MAPPED,
    [OS_PAGES_MIXED] = SPIRV_MEMORY_TANGLED,
};

static spirv_bound_arg describe_arg(const ambi_arg *arg) {
    if (arg->kind != AMBI_ARG_BUFFER)
        return (spirv_bound_arg){.value = arg_points_to_value(arg) ? arg->as.pointer : &arg->as.bits};
    const ambi_buffer *buffer = arg->as.pointer;
    if (!buffer) return (spirv_bound_arg){0};
    const ambi_buffer *root = buffer->root;
    spirv_bound_arg described = {.memory = root, .owner = root, .start = buffer->offset, .size = buffer->size};
    described.rest_of_owner = root->size - buffer->size;
    if (root->storage.block) return described;

    described.kind = root->wrapped ? kind_of_pages[alias_find_pages(buffer->root).kind] : SPIRV_MEMORY_FOREIGN;
    if (described.kind != SPIRV_MEMORY_HOST) return described;

    static const char host;
    described.memory = &host;
    described.start += (uintptr_t)root->wrapped;
    return described;
}

static ambi_status describe_launches(run self, spirv_launch *launches, spirv_bound_arg *args) {
    for (size_t i = 0; i < self.count; i++) {
        const ambi_kernel *kernel = kernel_of(&self.commands[i]);
        TRY(find_summary(kernel, &launches[i].summary));
        launches[i].module_id = kernel->module->serial;
        launches[i].args = args;
        memcpy(launches[i].group, grid_of(&self.commands[i])->padded.group, sizeof launches[i].group);
        for (uint32_t index = 0; index < kernel->info->arg_count; index++)
            *args++ = describe_arg(&self.commands[i].args[index]);
    }
    return AMBI_OK;
}

static spirv_sequence describe_range(const graph_command *first) {
    const ambi_context *context = kernel_of(first)->base.context;
    const backend_device *facts = context->device->facts;
    spirv_sequence sequence = {
        .dimensions = grid_of(first)->padded.dimensions,
        .parameter_bytes = facts->max_parameter_size > HIDDEN_BYTES ? facts->max_parameter_size - HIDDEN_BYTES : 0,
        .buffer_bytes = sizeof(uint64_t) * (context->backend->address ? 1 : 2), /* the second is its offset */
        .constant_bytes = facts->max_constant_size,
        .is_cpu = facts->type == AMBI_DEVICE_CPU,
    };
    memcpy(sequence.size, grid_of(first)->true_size, sizeof sequence.size);
    memcpy(sequence.offset, grid_of(first)->padded.offset, sizeof sequence.offset);
    return sequence;
}

/* ---- Runs ---- */

static ambi_status fuse_greedily(run self, const spirv_launch *launches) {
    spirv_sequence sequence = describe_range(self.commands);
    for (size_t done = 0; done < self.count;) {
        sequence.launches = launches + done;
        sequence.launch_count = self.count - done;
        spirv_plan *plan;
        spirv_error error;
        TRY(status_from_spirv(spirv_plan_fusion(&sequence, &plan, &error), &error));
        unfuse(&self.commands[done + 1], plan->launch_count - 1);
        if (plan->launch_count > 1)
            fuse(plan, &self.commands[done]);
        else
            unfuse(&self.commands[done], 1);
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
    ambi_status status = launches && args ? describe_launches(self, launches, args) : fail_host_memory();
    if (status == AMBI_OK) status = fuse_greedily(self, launches);
    if (status != AMBI_OK) {
        report("gave up fusing launches %zu to %zu: %s", self.commands->number, self.commands[self.count - 1].number,
               ambi_error_message());
        unfuse(self.commands, self.count);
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
static const char *find_break(const graph_command *later) {
    const graph_command *earlier = later - 1;
    if (earlier->work.kind != COMMAND_LAUNCH) return "a copy or a fill lies between them";
    if (!graph_command_runs_kernel(earlier) || !graph_command_runs_kernel(later)) return "a range is empty";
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
        if (self.commands->number > 0) report_obstacle(self.commands, find_break(self.commands));
        if (self.count > 1) plan_run(self);
    }
    for (size_t i = 0; change == CHANGE_OF_VALUE && i < self.count; i++) {
        if (self.commands[i].fused) gather_args(self.commands[i].fused, &self.commands[i]);
    }
}

void fusion_update(graph_command *commands, size_t count) {
    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        if (commands[first].work.kind != COMMAND_LAUNCH) continue;
        while (end < count && commands[end].work.kind == COMMAND_LAUNCH && !find_break(&commands[end])) end++;
        update_run((run){&commands[first], end - first});
    }
}

void fusion_note_update(graph_command *changed, size_t index) {
    const spirv_summary *summary = NULL;
    bool steers =
        find_summary(kernel_of(changed), &summary) != AMBI_OK || spirv_argument_steers(summary, (uint32_t)index);
    if (changed->change != CHANGE_OF_PROOF) changed->change = steers ? CHANGE_OF_PROOF : CHANGE_OF_VALUE;
}
