/* Changes a graph's arguments and ranges. A change touches only the commands that it concerns. Fusion is put off until
 * a replay, since a kernel for the state between two changes would be built in vain. */
#include "runtime/graph/graph.h"
#include "runtime/graph/merging.h"
#include "runtime/graph/recordings.h"
#include "runtime/kernel/arguments.h"
#include "runtime/queue/parameter.h"

#include <stdlib.h>
#include <string.h>

#define WRONG(...) fail(AMBI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

typedef struct {
    const ambi_parameter *source;
    graph_command *target;
    uint32_t index; /* as for graph_command_parameter() */

    /* Only in the first use of a source. */
    size_t count;     /* of its uses */
    uint64_t version; /* that they all have; 0 if that is not known */
    uint64_t pending; /* that they have been given, and are not yet planned for; or 0 */
} parameter_use;

/* Those of one source are together. */
struct parameter_uses {
    size_t count;
    parameter_use items[];
};

#define FOR_EACH_SOURCE(first, uses)                                                                                   \
    for (parameter_use * (first) = (uses)->items; (first) < (uses)->items + (uses)->count; (first) += (first)->count)

static void note_change(ambi_graph *self, graph_command *target, size_t index) {
    if (self->fuses) fusion_note_update(target, index);
    recordings_note_update(self, target, index);
    merging_note_update(self, target, index);
    self->has_changes = true;
}

ambi_status updates_finish(ambi_graph *self) {
    if (!self->has_changes) return AMBI_OK;
    if (self->fuses) fusion_update(self->commands, self->count);
    if (self->fuses) merging_update(self);
    if (self->has_loops) TRY(loops_gate_steps(self));
    self->has_changes = false;
    return AMBI_OK;
}

/* ---- One argument, by its number ---- */

static ambi_status set_arg_beside_temporaries(ambi_graph *self, graph_command *target, size_t index,
                                              const ambi_arg *arg) {
    graph_command before = *target;
    size_t count = kernel_of(target)->arg_count;
    before.args = calloc(count + 1, sizeof *before.args);
    if (!before.args) return fail_host_memory();
    ambi_status status = AMBI_OK;
    for (size_t i = 0; status == AMBI_OK && i < count; i++) status = arg_keep(&before.args[i], &target->args[i]);
    if (status == AMBI_OK) status = graph_command_set_arg(target, index, arg);
    if (status == AMBI_OK) self->may_read_old_temporaries |= !temporaries_stay_overwritten(&before, target);
    for (size_t i = 0; i < count; i++) arg_drop(&before.args[i]);
    free(before.args);
    return status;
}

ambi_status updates_set_arg(ambi_graph *self, size_t launch, size_t index, const ambi_arg *arg) {
    if (launch >= self->launches) return WRONG("there is no launch %zu: the graph has %zu", launch, self->launches);
    graph_command *target = &self->commands[self->launch_starts[launch]];
    if (kernel_of(target)->role != KERNEL_PLAIN)
        return WRONG("launch %zu is an expression, whose operands cannot be changed; record it with "
                     "ambi_operand_parameter(), or keep what varies in a buffer",
                     launch);
    TRY(self->has_temporaries ? set_arg_beside_temporaries(self, target, index, arg)
                              : graph_command_set_arg(target, index, arg));
    note_change(self, target, index);
    return AMBI_OK;
}

/* ---- Finding the uses of parameters ---- */

/* `items` may be NULL, to count them. */
static size_t list_uses(const ambi_graph *self, parameter_use *items) {
    size_t count = 0;
    for (graph_command *each = self->commands; each < self->commands + self->count; each++) {
        if (each->work.kind != COMMAND_LAUNCH) continue;
        for (uint32_t index = 0; index <= kernel_of(each)->arg_count; index++) {
            const ambi_parameter *parameter = graph_command_parameter(each, index);
            if (parameter && items) items[count] = (parameter_use){parameter->source, each, .index = index};
            count += parameter != NULL;
        }
    }
    return count;
}

static int compare_sources(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const parameter_use *)left)->source;
    uintptr_t b = (uintptr_t)((const parameter_use *)right)->source;
    return (a > b) - (a < b);
}

ambi_status updates_index_parameters(ambi_graph *self) {
    size_t count = list_uses(self, NULL);
    struct parameter_uses *uses = self->followed = malloc(sizeof *uses + count * sizeof *uses->items);
    if (!uses) return fail_host_memory();
    uses->count = list_uses(self, uses->items);
    qsort(uses->items, count, sizeof *uses->items, compare_sources);
    for (parameter_use *use = uses->items, *first = use; use < uses->items + count; use++) {
        if (use->source != first->source) first = use;
        first->count++;
    }
    return AMBI_OK;
}

static ambi_status build_padded_and_exact(const launch_command *launch) {
    const ambi_kernel *kernel = launch->kernel;
    if (!kernel->rules.may_pad) return AMBI_OK;
    const program *built;
    return module_get_program(kernel->module, kernel->info->index, launch->binding->variant ^ VARIANT_GUARDED, &built);
}

/* A launch is planned for each new range even while a fused or merged one runs in its place. */
ambi_status updates_prepare_ranges(const ambi_graph *self) {
    for (const graph_command *each = self->commands; each < self->commands + self->count; each++) {
        if (each->work.kind != COMMAND_LAUNCH || !graph_command_range_parameter(each)) continue;
        if (grid_of(each)->has_given_group) continue;
        TRY(build_padded_and_exact(&each->work.launch));
        if (each->fused) TRY(build_padded_and_exact(&each->fused->step.work.launch));
    }
    return AMBI_OK;
}

/* ---- Following them ---- */

static bool is_range_use(const parameter_use *use) {
    return use->index == kernel_of(use->target)->arg_count;
}

static bool are_same_args(const ambi_arg *a, const ambi_arg *b) {
    if (a->kind != b->kind) return false; /* an address has become a buffer */
    if (arg_points_to_value(a)) return memcmp(a->as.pointer, b->as.pointer, a->size) == 0;
    return a->size == b->size && a->as.bits == b->as.bits;
}

static bool are_same_ranges(const ambi_range *a, const ambi_range *b) {
    size_t size = a->dimensions * sizeof *a->global;
    return a->dimensions == b->dimensions && memcmp(a->global, b->global, size) == 0 &&
           memcmp(a->group, b->group, size) == 0 && memcmp(a->offset, b->offset, size) == 0;
}

static ambi_status follow_arg(ambi_graph *self, const parameter_use *use, const ambi_arg *value) {
    ambi_arg *held = &use->target->args[use->index], kept;
    if (are_same_args(held, value)) return AMBI_OK;
    TRY(arguments_check_kept(kernel_of(use->target), use->index, value));
    TRY(arguments_keep(kernel_of(use->target), use->index, value, &kept));
    arg_drop(held);
    *held = kept;
    note_change(self, use->target, use->index);
    return AMBI_OK;
}

static ambi_status follow_range(ambi_graph *self, const parameter_use *use, const parameter_value *value) {
    graph_command *target = use->target;
    ambi_range range, held = grid_range(grid_of(target));
    TRY(parameter_range(graph_command_range_parameter(target), value, &range));
    if (are_same_ranges(&range, &held)) return AMBI_OK;
    TRY(launch_replan(&target->work.launch, &range, &target->own));
    note_change(self, target, use->index);
    return AMBI_OK;
}

static ambi_status follow_source(ambi_graph *self, parameter_use *first) {
    parameter_value value;
    TRY(parameter_read(first->source, &value));
    first->version = 0;
    ambi_status status = AMBI_OK;
    for (const parameter_use *use = first; status == AMBI_OK && use < first + first->count; use++)
        status = is_range_use(use) ? follow_range(self, use, &value) : follow_arg(self, use, &value.arg);
    arg_drop(&value.arg);
    first->pending = status == AMBI_OK ? value.version : 0;
    return status;
}

/* Another buffer may need another variant of the kernel, and local memory has a limit. */
static ambi_status replan_for_source(const parameter_use *first) {
    for (const parameter_use *use = first; use < first + first->count; use++) {
        ambi_arg_kind kind = use->target->args[use->index].kind;
        if (!is_range_use(use) && (kind == AMBI_ARG_BUFFER || kind == AMBI_ARG_LOCAL))
            TRY(graph_command_rebind(use->target));
    }
    return AMBI_OK;
}

/* In two rounds, since two new values may suit a launch together and not alone. */
ambi_status updates_follow_parameters(ambi_graph *self) {
    FOR_EACH_SOURCE(first, self->followed) {
        if (first->version != atomic_load(&first->source->version)) TRY(follow_source(self, first));
    }
    FOR_EACH_SOURCE(first, self->followed) {
        if (!first->pending) continue;
        TRY(replan_for_source(first));
        first->version = first->pending;
        first->pending = 0;
    }
    return AMBI_OK;
}
