/* Takes launches for as long as they are proved to run as one, and plans that kernel.
 *
 * In a fused kernel, one work-item may run all the members before another has started. That changes no result if each
 * byte that one member writes and another touches is used by the same single work-item in both. */
#include "spirv/fusion/plan.h"
#include "spirv/fusion/footprint.h"

#include <string.h>

/* These bound the time that the proof takes. */
enum { MAX_MEMBERS = 256, MAX_ACCESSES = 1024 };
enum { MAX_CONSTANT_BUFFERS = 8 }; /* what every OpenCL device allows */

/* One access of one member, with the bytes that it touches. */
typedef struct {
    footprint bytes;
    const buffer_access *access;
    uint32_t member;
} touch;

/* What the members so far add up to. */
typedef struct {
    uint32_t members, sources, touches, constant_buffers;
    uint64_t parameter_bytes, constant_bytes;
    kernel_demands demands;
    rounding_modes rounding;
    const size_t *group;
} totals;

typedef struct {
    const spirv_sequence *sequence;
    ir_arena *arena, *results;
    IR_LIST(plan_member) members;
    IR_LIST(spirv_source) sources;
    IR_LIST(touch) touches;
    totals accepted; /* the lists may also hold entries of a launch that was then refused */
} planner;

static const spirv_launch *launch_of(const planner *self, uint32_t member) {
    return &self->sequence->launches[member];
}

static const char *name_of(const planner *self, uint32_t member) {
    return launch_of(self, member)->summary->signature->name;
}

static const spirv_arg *declaration_of(const planner *self, spirv_source source) {
    return &launch_of(self, source.launch)->summary->signature->args[source.argument];
}

/* ---- Parameters ---- */

/* Equal integers that occur in indices or guards share a parameter, so that the driver sees that the members' guards
 * are the same. Other values do not, or an update that makes two differ would need a new kernel. */
static bool can_share(const planner *self, spirv_source one, spirv_source other) {
    const spirv_launch *left = launch_of(self, one.launch), *right = launch_of(self, other.launch);
    const spirv_bound_arg *a = &left->args[one.argument], *b = &right->args[other.argument];
    const spirv_arg *kind = declaration_of(self, one), *other_kind = declaration_of(self, other);
    if (kind->kind != other_kind->kind) return false;
    if (kind->kind == SPIRV_ARG_BUFFER)
        return a->owner == b->owner && a->start == b->start && kind->is_constant == other_kind->is_constant;
    return kind->kind == SPIRV_ARG_VALUE && kind->number.kind == SPIRV_NUMBER_INT && a->varies == b->varies &&
           memcmp(&kind->number, &other_kind->number, sizeof kind->number) == 0 &&
           left->summary->occurs_in_formulas[one.argument] && right->summary->occurs_in_formulas[other.argument] &&
           memcmp(a->value, b->value, kind->size) == 0;
}

static uint32_t find_parameter(planner *self, spirv_source source, totals *sum) {
    const spirv_arg *arg = declaration_of(self, source);
    const spirv_bound_arg *bound = &launch_of(self, source.launch)->args[source.argument];
    if (arg->is_constant) sum->constant_bytes += bound->size + bound->rest_of_owner;
    for (uint32_t i = 0; i < sum->sources; i++) {
        if (can_share(self, self->sources.items[i], source)) return i;
    }
    bool is_buffer = arg->kind == SPIRV_ARG_BUFFER;
    size_t alignment = is_buffer ? sizeof(uint64_t) : arg->alignment;
    sum->parameter_bytes = (sum->parameter_bytes + alignment - 1) / alignment * alignment;
    sum->parameter_bytes += is_buffer ? self->sequence->buffer_bytes : arg->size;
    sum->constant_buffers += arg->is_constant;
    IR_PUSH(self->results, self->sources, source);
    return sum->sources++;
}

/* ---- Admitting a launch: each step gives the obstacle, or NULL ---- */

static const char *admit_kernel(const planner *self, totals *sum) {
    const spirv_launch *launch = launch_of(self, sum->members);
    const spirv_summary *summary = launch->summary;
    if (summary->refusal) return ir_format(self->results, "\"%s\" %s", summary->signature->name, summary->refusal);
    if (summary->signature->sees_groups) {
        if (sum->group && memcmp(sum->group, launch->group, sizeof launch->group) != 0)
            return "kernels that see their groups have groups of different sizes";
        sum->group = launch->group;
    }
    return fusion_agree_on_rounding(&sum->rounding, summary, true);
}

static const char *admit_demands(const planner *self, totals *sum) {
    const spirv_summary *summary = launch_of(self, sum->members)->summary;
    bool is_cpu = self->sequence->is_cpu;
    if (sum->members == MAX_MEMBERS || sum->touches + summary->access_count > MAX_ACCESSES)
        return "the fused kernel would be too long";
    demands_append(&sum->demands, &summary->demands, is_cpu);
    if (sum->group && sum->group[0] * sum->group[1] * sum->group[2] > demands_largest_group(&sum->demands, is_cpu))
        return "in groups of that size, the fused kernel would need too much private memory";
    return demands_find_excess(&sum->demands, is_cpu);
}

static const char *admit_arguments(planner *self, totals *sum) {
    const spirv_summary *summary = launch_of(self, sum->members)->summary;
    uint32_t count = summary->signature->arg_count;
    plan_member member = {summary, IR_NEW(self->results, uint32_t, count), IR_NEW(self->results, bool, count),
                          IR_NEW(self->results, uint32_t, summary->access_count)};
    IR_PUSH(self->results, self->members, member);
    for (uint32_t i = 0; i < count; i++)
        member.parameters[i] = find_parameter(self, (spirv_source){sum->members, i}, sum);
    if (sum->parameter_bytes + sizeof(uint64_t) > self->sequence->parameter_bytes)
        return "the device's limit on parameters is reached";
    bool fits = sum->constant_buffers <= MAX_CONSTANT_BUFFERS && sum->constant_bytes <= self->sequence->constant_bytes;
    return fits ? NULL : "the device's limit on constant memory is reached";
}

static bool depend(const touch *a, const touch *b) {
    return (a->access->writes || b->access->writes) && !footprints_are_disjoint(&a->bytes, &b->bytes);
}

static bool is_constant(const planner *self, const touch *one) {
    return declaration_of(self, (spirv_source){one->member, one->access->argument})->is_constant;
}

static const char *find_hazard(const planner *self, const touch *earlier, const touch *later) {
    if (!depend(earlier, later)) return NULL;
    const char *why = "another work-item may have the same bytes";
    if (is_constant(self, earlier) || is_constant(self, later))
        why = "constant memory must not change while a kernel runs";
    else if (earlier->bytes.memory != later->bytes.memory)
        why = "adopted buffers and shared mappings may overlap others at any place";
    else if (earlier->bytes.kind == SPIRV_MEMORY_SELF_ALIASED)
        why = "the buffer may hold the same bytes at two addresses";
    else if (!earlier->bytes.is_linear || !later->bytes.is_linear)
        why = "an index is not a linear function of the work-item's id";
    else if (footprints_meet_within_items(&earlier->bytes, &later->bytes))
        return NULL;
    return ir_format(self->results, "\"%s\" %s through argument %u what \"%s\" %s through argument %u, and %s",
                     name_of(self, later->member), later->access->writes ? "writes" : "reads", later->access->argument,
                     name_of(self, earlier->member), earlier->access->writes ? "writes" : "reads",
                     earlier->access->argument, why);
}

static const char *admit_accesses(planner *self, totals *sum) {
    const spirv_launch *launch = launch_of(self, sum->members);
    for (uint32_t i = 0; i < launch->summary->access_count; i++, sum->touches++) {
        const buffer_access *access = &launch->summary->accesses[i];
        touch added = {fusion_evaluate(self->sequence, launch, access), access, sum->members};
        for (uint32_t earlier = 0; earlier < self->accepted.touches; earlier++) {
            const char *hazard = find_hazard(self, &self->touches.items[earlier], &added);
            if (hazard) return hazard;
        }
        IR_PUSH(self->arena, self->touches, added);
    }
    return NULL;
}

static const char *admit_next(planner *self) {
    totals sum = self->accepted;
    const char *obstacle = admit_kernel(self, &sum);
    if (!obstacle) obstacle = admit_demands(self, &sum);
    if (!obstacle) obstacle = admit_arguments(self, &sum);
    if (!obstacle) obstacle = admit_accesses(self, &sum);
    sum.members++;
    if (!obstacle) self->accepted = sum;
    return obstacle;
}

/* ---- Completing the plan ---- */

static uint32_t *copy_number_of(const planner *self, const touch *one) {
    const plan_member *member = &self->members.items[one->member];
    return &member->copies[one->access - member->summary->accesses];
}

/* Accesses to one place may have different guards. This covers the work-items of them all. */
static footprint whole_place(const planner *self, const touch *one) {
    footprint place = one->bytes;
    for (uint32_t i = 0; i < self->accepted.touches; i++) {
        const footprint *other = &self->touches.items[i].bytes;
        if (!footprints_coincide(&place, other)) continue;
        if (other->low < place.low) place.low = other->low;
        if (other->high > place.high) place.high = other->high;
    }
    return place;
}

/* A place is copied to a register if several members use it, one writes it, and no other access overlaps it. */
static bool deserves_copy(const planner *self, const touch *one) {
    footprint place = whole_place(self, one);
    bool is_shared = false, is_written = false;
    for (uint32_t i = 0; i < self->accepted.touches; i++) {
        const touch *other = &self->touches.items[i];
        if (other->access->is_simple && footprints_coincide(&place, &other->bytes)) {
            is_shared |= other->member != one->member;
            is_written |= other->access->writes;
        } else if (!footprints_are_apart(&place, &other->bytes)) {
            return false;
        }
    }
    return is_shared && is_written;
}

static uint32_t assign_copies(const planner *self) {
    const touch *end = self->touches.items + self->accepted.touches;
    uint32_t count = 0;
    for (const touch *one = self->touches.items; one < end; one++) {
        if (*copy_number_of(self, one) || !deserves_copy(self, one)) continue;
        count++;
        for (const touch *other = one; other < end; other++) {
            if (footprints_coincide(&one->bytes, &other->bytes)) *copy_number_of(self, other) = count;
        }
    }
    return count;
}

static void note_dependences(const planner *self, bool *is_unaliased) {
    const touch *end = self->touches.items + self->accepted.touches;
    for (uint32_t i = 0; i < self->accepted.sources; i++) is_unaliased[i] = true;
    for (const touch *later = self->touches.items; later < end; later++) {
        const plan_member *member = &self->members.items[later->member];
        for (const touch *earlier = self->touches.items; earlier < later; earlier++) {
            if (!depend(earlier, later)) continue;
            uint32_t one = self->members.items[earlier->member].parameters[earlier->access->argument];
            uint32_t other = member->parameters[later->access->argument];
            if (one != other) is_unaliased[one] = is_unaliased[other] = false;
            if (earlier->member != later->member && !later->access->writes && !*copy_number_of(self, later))
                member->rereads[later->access->argument] = true;
        }
    }
}

static ir_buffer make_key(const planner *self, const bool *is_unaliased) {
    ir_buffer key = {0};
    ir_append(self->results, &key, &self->accepted.members, sizeof self->accepted.members);
    for (uint32_t i = 0; i < self->accepted.members; i++) {
        const plan_member *member = &self->members.items[i];
        uint32_t arg_count = member->summary->signature->arg_count;
        uint64_t identity[] = {launch_of(self, i)->module_id, member->summary->kernel};
        ir_append(self->results, &key, identity, sizeof identity);
        ir_append(self->results, &key, member->parameters, arg_count * sizeof *member->parameters);
        ir_append(self->results, &key, member->rereads, arg_count * sizeof *member->rereads);
        ir_append(self->results, &key, member->copies, member->summary->access_count * sizeof *member->copies);
    }
    ir_append(self->results, &key, is_unaliased, self->accepted.sources * sizeof *is_unaliased);
    return key;
}

static void complete_plan(const planner *self, full_plan *result) {
    spirv_plan *plan = &result->plan;
    plan->sources = self->sources.items;
    plan->source_count = self->accepted.sources;
    if (self->accepted.group) memcpy(plan->group, self->accepted.group, sizeof plan->group);
    plan->max_group_size = demands_largest_group(&self->accepted.demands, self->sequence->is_cpu);
    plan->values_in_registers = assign_copies(self);
    result->members = self->members.items;
    result->is_unaliased = IR_NEW(self->results, bool, plan->source_count);
    note_dependences(self, result->is_unaliased);
    ir_buffer key = make_key(self, result->is_unaliased);
    plan->key = key.data;
    plan->key_size = key.size;
}

static void make_plan(ir_module *ir, void *context) {
    planner *self = context;
    self->arena = &ir->arena;
    self->results = ir->results;
    full_plan *result = ir_new_result(ir, sizeof *result);
    spirv_plan *plan = &result->plan;
    while (!plan->obstacle && self->accepted.members < self->sequence->launch_count) plan->obstacle = admit_next(self);
    plan->launch_count = self->accepted.members ? self->accepted.members : 1;
    if (plan->launch_count == self->sequence->launch_count) plan->obstacle = NULL;
    if (plan->launch_count > 1) complete_plan(self, result);
}

spirv_status spirv_plan_fusion(const spirv_sequence *sequence, spirv_plan **plan, spirv_error *error) {
    planner self = {.sequence = sequence};
    spirv_status status;
    *plan = ir_run(make_plan, &self, 0, &status, error);
    return status;
}

void spirv_plan_free(spirv_plan *plan) {
    ir_free_result(plan);
}
