/* Takes launches for as long as they are proved to run as one, and writes the recipe for that kernel.
 *
 * Fused, a work-item goes through all the members while others have not started. That changes nothing if each byte
 * that one member writes and another touches belongs to one work-item in both. */
#include "spirv/fusion/footprint.h"
#include "spirv/fusion/recipe.h"

#include <string.h>

/* These bound the time that the proof takes. */
enum { MAX_MEMBERS = 256, MAX_ACCESSES = 1024 };
enum { MAX_CONSTANT_BUFFERS = 8 }; /* what every OpenCL device allows */

typedef struct {
    footprint bytes;
    const buffer_access *access;
    uint32_t member;
} touch;

/* What the members so far add up to. */
typedef struct {
    uint32_t members, sources, touches, constant_buffers;
    uint64_t parameter_bytes, constant_bytes;
    kernel_bulk bulk;
    contraction_mode contraction;
    const size_t *group;
} totals;

typedef struct {
    const spirv_sequence *sequence;
    ir_arena *arena, *results;
    IR_LIST(recipe_member) members;
    IR_LIST(spirv_source) sources;
    IR_LIST(touch) touches;
    totals accepted; /* the lists may go on with a launch that was then refused */
    recipe *result;
} planner;

static const spirv_launch *launch_of(const planner *state, uint32_t member) {
    return &state->sequence->launches[member];
}

static const char *name_of(const planner *state, uint32_t member) {
    return launch_of(state, member)->summary->signature->name;
}

static const spirv_arg *declaration_of(const planner *state, spirv_source source) {
    return &launch_of(state, source.launch)->summary->signature->args[source.argument];
}

/* ---- Parameters ---- */

/* Equal bounds share a parameter, so that the driver sees that the members' guards are one. Other values do not, or
 * an update that makes two differ would need a new kernel. */
static bool can_share(const planner *state, spirv_source one, spirv_source other) {
    const spirv_launch *left = launch_of(state, one.launch), *right = launch_of(state, other.launch);
    const spirv_bound_arg *a = &left->args[one.argument], *b = &right->args[other.argument];
    const spirv_arg *kind = declaration_of(state, one), *other_kind = declaration_of(state, other);
    if (kind->kind != other_kind->kind) return false;
    if (kind->kind == SPIRV_ARG_BUFFER)
        return a->owner == b->owner && a->start == b->start && kind->is_constant == other_kind->is_constant;
    return kind->kind == SPIRV_ARG_VALUE && kind->number.kind == SPIRV_NUMBER_INT &&
           memcmp(&kind->number, &other_kind->number, sizeof kind->number) == 0 &&
           left->summary->steers[one.argument] && right->summary->steers[other.argument] &&
           memcmp(a->value, b->value, kind->size) == 0;
}

static uint32_t find_parameter(planner *state, spirv_source source, totals *sum) {
    const spirv_arg *arg = declaration_of(state, source);
    const spirv_bound_arg *bound = &launch_of(state, source.launch)->args[source.argument];
    if (arg->is_constant) sum->constant_bytes += bound->size + bound->rest_of_owner;
    for (uint32_t i = 0; i < sum->sources; i++) {
        if (can_share(state, state->sources.items[i], source)) return i;
    }
    bool is_buffer = arg->kind == SPIRV_ARG_BUFFER;
    size_t alignment = is_buffer ? sizeof(uint64_t) : arg->alignment;
    sum->parameter_bytes = (sum->parameter_bytes + alignment - 1) / alignment * alignment;
    sum->parameter_bytes += is_buffer ? state->sequence->buffer_bytes : arg->size;
    sum->constant_buffers += arg->is_constant;
    IR_PUSH(state->results, state->sources, source);
    return sum->sources++;
}

/* ---- Admitting a launch: each step gives the obstacle, or NULL ---- */

static const char *admit_traits(const planner *state, totals *sum) {
    const spirv_launch *launch = launch_of(state, sum->members);
    const spirv_summary *summary = launch->summary;
    if (summary->refusal) return ir_format(state->results, "\"%s\" %s", summary->signature->name, summary->refusal);
    if (summary->contraction != CONTRACTION_IRRELEVANT) {
        if (sum->contraction != CONTRACTION_IRRELEVANT && sum->contraction != summary->contraction)
            return "one kernel lets the driver contract products with sums, and another forbids it";
        sum->contraction = summary->contraction;
    }
    if (summary->signature->sees_groups) {
        if (sum->group && memcmp(sum->group, launch->group, sizeof launch->group) != 0)
            return "kernels that see their groups have groups of different sizes";
        sum->group = launch->group;
    }
    return NULL;
}

static const char *admit_bulk(const planner *state, totals *sum) {
    const spirv_summary *summary = launch_of(state, sum->members)->summary;
    bool is_cpu = state->sequence->is_cpu;
    if (sum->members == MAX_MEMBERS || sum->touches + summary->access_count > MAX_ACCESSES)
        return "the fused kernel would be too long";
    bulk_append(&sum->bulk, &summary->bulk, is_cpu);
    if (sum->group && sum->group[0] * sum->group[1] * sum->group[2] > bulk_largest_group(&sum->bulk, is_cpu))
        return "in groups of that size, the fused kernel would need too much private memory";
    return bulk_find_excess(&sum->bulk, is_cpu);
}

static const char *admit_arguments(planner *state, totals *sum) {
    const spirv_summary *summary = launch_of(state, sum->members)->summary;
    uint32_t count = summary->signature->arg_count;
    recipe_member member = {summary, IR_NEW(state->results, uint32_t, count), IR_NEW(state->results, bool, count),
                            IR_NEW(state->results, uint32_t, summary->access_count)};
    IR_PUSH(state->results, state->members, member);
    for (uint32_t i = 0; i < count; i++)
        member.parameters[i] = find_parameter(state, (spirv_source){sum->members, i}, sum);
    if (sum->parameter_bytes + sizeof(uint64_t) > state->sequence->parameter_bytes)
        return "the device's limit on parameters is reached";
    bool fits = sum->constant_buffers <= MAX_CONSTANT_BUFFERS && sum->constant_bytes <= state->sequence->constant_bytes;
    return fits ? NULL : "the device's limit on constant memory is reached";
}

static bool depend(const touch *a, const touch *b) {
    return (a->access->writes || b->access->writes) && !footprints_are_disjoint(&a->bytes, &b->bytes);
}

static bool is_constant(const planner *state, const touch *self) {
    return declaration_of(state, (spirv_source){self->member, self->access->argument})->is_constant;
}

static const char *find_hazard(const planner *state, const touch *earlier, const touch *later) {
    if (!depend(earlier, later)) return NULL;
    const char *why = "another work-item may have the same bytes";
    if (is_constant(state, earlier) || is_constant(state, later))
        why = "constant memory must not change while a kernel runs";
    else if (earlier->bytes.memory != later->bytes.memory)
        why = "adopted buffers and shared mappings may overlap others at any place";
    else if (earlier->bytes.kind == SPIRV_MEMORY_TANGLED)
        why = "the buffer may hold the same bytes at two addresses";
    else if (!earlier->bytes.is_linear || !later->bytes.is_linear)
        why = "an index is not a linear function of the work-item's id";
    else if (footprints_meet_within_items(&earlier->bytes, &later->bytes))
        return NULL;
    return ir_format(state->results, "\"%s\" %s through argument %u what \"%s\" %s through argument %u, and %s",
                     name_of(state, later->member), later->access->writes ? "writes" : "reads", later->access->argument,
                     name_of(state, earlier->member), earlier->access->writes ? "writes" : "reads",
                     earlier->access->argument, why);
}

static const char *admit_accesses(planner *state, totals *sum) {
    const spirv_launch *launch = launch_of(state, sum->members);
    for (uint32_t i = 0; i < launch->summary->access_count; i++, sum->touches++) {
        const buffer_access *access = &launch->summary->accesses[i];
        touch added = {fusion_evaluate(state->sequence, launch, access), access, sum->members};
        for (uint32_t earlier = 0; earlier < state->accepted.touches; earlier++) {
            const char *hazard = find_hazard(state, &state->touches.items[earlier], &added);
            if (hazard) return hazard;
        }
        IR_PUSH(state->arena, state->touches, added);
    }
    return NULL;
}

static const char *admit_next(planner *state) {
    totals sum = state->accepted;
    const char *obstacle = admit_traits(state, &sum);
    if (!obstacle) obstacle = admit_bulk(state, &sum);
    if (!obstacle) obstacle = admit_arguments(state, &sum);
    if (!obstacle) obstacle = admit_accesses(state, &sum);
    sum.members++;
    if (!obstacle) state->accepted = sum;
    return obstacle;
}

/* ---- The recipe ---- */

static uint32_t *cell_of(const planner *state, const touch *self) {
    const recipe_member *member = &state->members.items[self->member];
    return &member->cells[self->access - member->summary->accesses];
}

/* Accesses to one place may have different guards. This covers the work-items of them all. */
static footprint whole_place(const planner *state, const touch *self) {
    footprint place = self->bytes;
    for (uint32_t i = 0; i < state->accepted.touches; i++) {
        const footprint *other = &state->touches.items[i].bytes;
        if (!footprints_coincide(&place, other)) continue;
        if (other->low < place.low) place.low = other->low;
        if (other->high > place.high) place.high = other->high;
    }
    return place;
}

/* Several members use the place, one writes it, and a work-item reaches its bytes in no other way. */
static bool deserves_cell(const planner *state, const touch *self) {
    footprint place = whole_place(state, self);
    bool is_shared = false, is_written = false;
    for (uint32_t i = 0; i < state->accepted.touches; i++) {
        const touch *other = &state->touches.items[i];
        if (other->access->is_simple && footprints_coincide(&place, &other->bytes)) {
            is_shared |= other->member != self->member;
            is_written |= other->access->writes;
        } else if (!footprints_are_apart(&place, &other->bytes)) {
            return false;
        }
    }
    return is_shared && is_written;
}

static uint32_t assign_cells(const planner *state) {
    const touch *end = state->touches.items + state->accepted.touches;
    uint32_t count = 0;
    for (const touch *self = state->touches.items; self < end; self++) {
        if (*cell_of(state, self) || !deserves_cell(state, self)) continue;
        count++;
        for (const touch *other = self; other < end; other++) {
            if (footprints_coincide(&self->bytes, &other->bytes)) *cell_of(state, other) = count;
        }
    }
    return count;
}

static void note_dependences(const planner *state, bool *is_unaliased) {
    const touch *end = state->touches.items + state->accepted.touches;
    for (uint32_t i = 0; i < state->accepted.sources; i++) is_unaliased[i] = true;
    for (const touch *later = state->touches.items; later < end; later++) {
        const recipe_member *member = &state->members.items[later->member];
        for (const touch *earlier = state->touches.items; earlier < later; earlier++) {
            if (!depend(earlier, later)) continue;
            uint32_t one = state->members.items[earlier->member].parameters[earlier->access->argument];
            uint32_t other = member->parameters[later->access->argument];
            if (one != other) is_unaliased[one] = is_unaliased[other] = false;
            if (earlier->member != later->member && !later->access->writes && !*cell_of(state, later))
                member->rereads[later->access->argument] = true;
        }
    }
}

static ir_buffer make_key(const planner *state, const bool *is_unaliased) {
    ir_buffer key = {0};
    ir_append(state->results, &key, &state->accepted.members, sizeof state->accepted.members);
    for (uint32_t i = 0; i < state->accepted.members; i++) {
        const recipe_member *member = &state->members.items[i];
        uint32_t arg_count = member->summary->signature->arg_count;
        uint64_t identity[] = {launch_of(state, i)->module_id, member->summary->kernel};
        ir_append(state->results, &key, identity, sizeof identity);
        ir_append(state->results, &key, member->parameters, arg_count * sizeof *member->parameters);
        ir_append(state->results, &key, member->rereads, arg_count * sizeof *member->rereads);
        ir_append(state->results, &key, member->cells, member->summary->access_count * sizeof *member->cells);
    }
    ir_append(state->results, &key, is_unaliased, state->accepted.sources * sizeof *is_unaliased);
    return key;
}

static void write_recipe(const planner *state, recipe *result) {
    spirv_plan *plan = &result->plan;
    plan->sources = state->sources.items;
    plan->source_count = state->accepted.sources;
    if (state->accepted.group) memcpy(plan->group, state->accepted.group, sizeof plan->group);
    plan->max_group_size = bulk_largest_group(&state->accepted.bulk, state->sequence->is_cpu);
    plan->values_in_registers = assign_cells(state);
    result->members = state->members.items;
    result->is_unaliased = IR_NEW(state->results, bool, plan->source_count);
    note_dependences(state, result->is_unaliased);
    ir_buffer key = make_key(state, result->is_unaliased);
    plan->key = key.data;
    plan->key_size = key.size;
}

static void make_plan(ir_module *ir, void *context) {
    planner *state = context;
    state->arena = &ir->arena;
    state->results = ir->results;
    state->result = IR_NEW(ir->results, recipe, 1);
    spirv_plan *plan = &state->result->plan;
    while (!plan->obstacle && state->accepted.members < state->sequence->launch_count)
        plan->obstacle = admit_next(state);
    plan->launch_count = state->accepted.members ? state->accepted.members : 1;
    if (plan->launch_count == state->sequence->launch_count) plan->obstacle = NULL;
    if (plan->launch_count > 1) write_recipe(state, state->result);
}

spirv_status spirv_plan_fusion(const spirv_sequence *sequence, spirv_plan **plan, spirv_error *error) {
    planner state = {.sequence = sequence};
    ir_arena results;
    spirv_status status = ir_run(make_plan, &state, 0, &results, error);
    *plan = status == SPIRV_OK ? &state.result->plan : NULL;
    if (*plan)
        state.result->arena = results;
    else
        ir_arena_free(&results);
    return status;
}

void spirv_plan_free(spirv_plan *plan) {
    if (plan) ir_arena_free(&((recipe *)plan)->arena);
}
