/* The launch that stands for several: its kernel, its grid and its arguments. */
#include "runtime/graph/fusion.h"
#include "runtime/kernel/arguments.h"

#include <stdlib.h>
#include <string.h>

static void fused_launch_destroy(object *base) {
    fused_launch *self = (fused_launch *)base;
    own_bindings_destroy(&self->step.own);
    object_release((object *)self->step.work.launch.kernel);
    free(self->step.args);
    free(self->sources);
}

static const object_type fused_launch_type = {"fused launch", sizeof(fused_launch), fused_launch_destroy, NULL};

void fused_launch_gather_args(fused_launch *self, const graph_command *members) {
    uint32_t last = self->step.work.launch.kernel->info->arg_count - 1;
    for (uint32_t i = 0; i < last; i++)
        self->step.args[i] = members[self->sources[i].launch].args[self->sources[i].argument];
    self->step.args[last] = ambi_arg_int(0, sizeof(uint32_t));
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
    TRY(kernel_plan(launch->kernel, &range, arguments_variant(launch->kernel, launch->args), &launch->grid,
                    &launch->binding));
    size_t items = volume(launch->grid.padded.group);
    if (items <= launch->binding->limits.max_group_size) return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED, "the driver does not promise it groups of %zu work-items", items);
}

/* A title for traces that lists the members, if any is an expression; otherwise NULL. The caller frees it. */
static char *title_for(const graph_command *members, uint32_t count) {
    static const char start[] = "fused: ", between[] = "; ";
    bool has_title = false;
    size_t size = sizeof start;
    for (uint32_t i = 0; i < count; i++) {
        const ambi_kernel *kernel = kernel_of(&members[i]);
        has_title |= kernel->module->label.title != NULL;
        size += strlen(between) + strlen(module_kernel_title(kernel->module, kernel->info->index));
    }
    char *title = has_title ? malloc(size) : NULL;
    for (size_t i = 0, length = 0; title && i < count; i++) {
        const ambi_kernel *kernel = kernel_of(&members[i]);
        length += (size_t)snprintf(title + length, size - length, "%s%s", i ? between : start,
                                   module_kernel_title(kernel->module, kernel->info->index));
    }
    return title;
}

static ambi_status fused_launch_create(ambi_kernel *kernel, const spirv_plan *plan, fused_launch **created) {
    fused_launch *self = *created = object_create(&fused_launch_type, kernel->base.context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->step.work.kind = COMMAND_LAUNCH;
    self->step.work.launch.kernel = kernel;
    object_retain(&kernel->base);
    self->step.span = plan->launch_count;
    self->step.work.launch.args = self->step.args = calloc(plan->source_count + 2, sizeof *self->step.args);
    self->sources = calloc(plan->source_count + 1, sizeof *self->sources);
    if (!self->step.args || !self->sources) return fail_host_memory();
    for (uint32_t i = 0; i < plan->source_count; i++) self->sources[i] = plan->sources[i];
    return AMBI_OK;
}

void fused_launches_drop(graph_command *commands, size_t count) {
    for (size_t i = count; i-- > 0;) {
        commands[i].is_regrouped |= commands[i].fused != NULL;
        object_release((object *)commands[i].fused);
        commands[i].fused = NULL;
    }
}

/* An existing fused launch of this kernel is reused, along with its bindings. */
static ambi_status fuse_with(ambi_kernel *kernel, const spirv_plan *plan, graph_command *members) {
    if (kernel->form != kernel_of(members)->form)
        return fail(AMBI_ERROR_UNSUPPORTED,
                    "it went through another compiler than its parts, and may round differently");
    if (members->fused && members->fused->step.work.launch.kernel != kernel) fused_launches_drop(members, 1);
    members->is_regrouped |= !members->fused;
    if (!members->fused) TRY(fused_launch_create(kernel, plan, &members->fused));

    fused_launch *self = members->fused;
    fused_launch_gather_args(self, members);
    TRY(plan_grid(plan, members, &self->step.work.launch));
    return launch_take_own_binding(&self->step.work.launch, &self->step.own);
}

ambi_status fused_launch_install(const spirv_plan *plan, graph_command *members) {
    ambi_kernel *kernel;
    char *title = title_for(members, plan->launch_count);
    ambi_status status = fused_kernel_get(kernel_of(members)->base.context, plan, title, &kernel);
    free(title);
    if (status == AMBI_OK) status = fuse_with(kernel, plan, members);
    object_release((object *)kernel);
    return status;
}
