/* Builds the fused kernel from a recipe.
 *
 * Each member must round as it does alone, so the driver's compiler must learn nothing from its neighbours: it would
 * contract a product with the next kernel's sum, or work out exp() of a constant more exactly than the device does.
 * What passes between members is therefore veiled: combined with a parameter that is 0, which the compiler cannot
 * know. */
#include "spirv/fusion/cells.h"
#include "spirv/fusion/recipe.h"
#include "spirv/ir/clone.h"
#include "spirv/module.h"
#include "spirv/pipeline.h"

#include <stdio.h>

typedef struct {
    const recipe *recipe;
    ir_module *module;
    ir_function **bodies; /* a flat copy for each member */
    ir_function *kernel;
    ir_builder start; /* for what all members may use */
    ir_builder end;
    ir_value *zero;
    uint32_t veil_count;
    cell *cells;          /* by number */
    uint32_t *last_users; /* of each cell */
} merger;

/* ---- Veils ---- */

/* Each is another multiple of the 0, so that no two cancel. */
static ir_value *new_veil(merger *state) {
    return ir_build_with_constant(&state->start, SpvOpIMul, state->zero, 2 * state->veil_count++ + 1);
}

static ir_value *veil_number(ir_builder *builder, ir_value *number, ir_value *veil) {
    const ir_type *scalar = ir_int_type(builder->module, ir_scalar_of(number->type)->bits);
    const ir_type *integer = ir_shaped_like(builder->module, scalar, number->type);
    ir_value *mask = ir_build_splat(builder, integer, ir_build_resize(builder, scalar, veil, false));
    ir_value *bits = ir_build_binary(builder, SpvOpBitwiseXor, ir_build_bitcast(builder, integer, number), mask);
    return ir_build_bitcast(builder, number->type, bits);
}

/* Gives the returned mark to the values that are computed from ids, arguments or buffers. */
static uint32_t mark_inputs(ir_function *body) {
    uint32_t mark = ir_new_mark(body->module);
    for (uint32_t i = 0; i < body->parameters.count; i++) body->parameters.items[i]->mark = mark;
    IR_FOR_INSTRUCTIONS (instruction, body) {
        if (instruction->op == IR_OP_BUILT_IN) instruction->mark = mark;
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (instruction->operands[i]->mark == mark) instruction->mark = mark;
        }
    }
    return mark;
}

typedef struct {
    ir_value *veil;
    uint32_t input; /* a mark */
} conversion_veil;

/* Two members that approximate one function of one value must not share the work: each may finish it in its own way.
 * What comes from constants alone is left bare, because the compiler works that out in the member alone too. */
static ir_value *veil_conversion(ir_builder *builder, ir_value *instruction, void *context) {
    const conversion_veil *self = context;
    if (instruction->op != SpvOpConvertSToF && instruction->op != SpvOpConvertUToF) return NULL;
    return instruction->mark == self->input ? veil_number(builder, ir_build_copy(builder, instruction), self->veil)
                                            : NULL;
}

/* ---- Members ---- */

static uint32_t load_module_of(merger *state, uint32_t member, const uint32_t *first_kernels) {
    const spirv_summary *summary = state->recipe->members[member].summary;
    for (uint32_t earlier = 0; earlier < member; earlier++) {
        const spirv_summary *other = state->recipe->members[earlier].summary;
        if (other->module == summary->module && other->constants == summary->constants) return first_kernels[earlier];
    }
    uint32_t first = state->module->kernels.count;
    ir_load(state->module, summary->module, summary->constants, summary->constant_count);
    return first;
}

static void load_bodies(merger *state) {
    ir_module *module = state->module;
    uint32_t count = state->recipe->plan.launch_count, *first_kernels = IR_NEW(&module->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) first_kernels[i] = load_module_of(state, i, first_kernels);
    ir_prepare(module);
    state->bodies = IR_NEW(&module->arena, ir_function *, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = first_kernels[i] + state->recipe->members[i].summary->kernel;
        state->bodies[i] = fusion_flatten(module->kernels.items[index]);
    }
}

/* `veil` is NULL unless the member is inexact. */
static void use_cell(merger *state, cell *place, ir_value *access, ir_value *veil) {
    ir_builder builder = ir_before(access);
    if (access->op == SpvOpStore) {
        cell_build_store(&builder, place, access, veil_number(&builder, access->operands[1], new_veil(state)));
        ir_remove(access);
        return;
    }
    ir_value *value = cell_build_load(&builder, place, access);
    ir_replace(access, veil ? veil_number(&builder, value, veil) : value);
}

static void use_cells(merger *state, const recipe_member *member, ir_function *body, ir_value *veil) {
    spirv_summary again = {0};
    ir_values accesses = fusion_find_accesses(body, &again);
    if (accesses.count != member->summary->access_count)
        ir_fail(&state->module->arena, SPIRV_UNSUPPORTED, "a kernel differs from its summary");
    for (uint32_t i = 0; i < accesses.count; i++) {
        if (!member->cells[i]) continue;
        cell *place = &state->cells[member->cells[i]];
        ir_value *buffer = state->kernel->parameters.items[member->parameters[again.accesses[i].argument]];
        if (!place->value) *place = cell_create(&state->start, accesses.items[i], buffer);
        use_cell(state, place, accesses.items[i], veil);
    }
    ir_update_function(body);
}

static ir_value *pass_argument(merger *state, const recipe_member *member, uint32_t index, const ir_type *type,
                               ir_value *veil) {
    ir_builder *builder = &state->end;
    ir_value *given = state->kernel->parameters.items[member->parameters[index]];
    if (member->summary->signature->args[index].kind != SPIRV_ARG_BUFFER) return given;
    if (!member->rereads[index] && !member->summary->is_inexact)
        return ir_build_pointer_to(builder, type->element, given);
    ir_value *offset = ir_build_resize(builder, ir_size_type(state->module), veil, false);
    return ir_build_offset(builder, type->element, given, offset);
}

static bool stores_to(const recipe_member *member, uint32_t number) {
    for (uint32_t i = 0; i < member->summary->access_count; i++) {
        if (member->cells[i] == number && member->summary->accesses[i].writes) return true;
    }
    return false;
}

/* A member that may skip its store in several ways hands the cell's address on along each. LLVM 19's vectoriser walks
 * every combination of those ways, until it meets arithmetic. */
static void bound_address_paths(merger *state, const recipe_member *member, uint32_t number) {
    enum { MOST_FORKS = 12 };
    cell *place = &state->cells[number];
    if (member->summary->bulk.branches < 2 || !stores_to(member, number)) return;
    place->forks += member->summary->bulk.branches - 1;
    if (place->forks < MOST_FORKS) return;
    cell_build_address_veil(&state->end, place, new_veil(state));
    place->forks = 0;
}

static void add_member(merger *state, uint32_t index) {
    const recipe_member *member = &state->recipe->members[index];
    ir_function *body = state->bodies[index];
    ir_value *veil = new_veil(state);
    use_cells(state, member, body, member->summary->is_inexact ? veil : NULL);
    if (member->summary->is_inexact)
        ir_rewrite_function(body, veil_conversion, &(conversion_veil){veil, mark_inputs(body)});

    ir_value **arguments = IR_NEW(&state->module->arena, ir_value *, body->parameters.count);
    for (uint32_t i = 0; i < body->parameters.count; i++) {
        ir_value *parameter = body->parameters.items[i];
        parameter->flags &= ~(uint32_t)IR_BY_VALUE; /* no other member has that struct, so it needs no second copy */
        arguments[i] = pass_argument(state, member, i, parameter->type, veil);
    }
    ir_build_call(&state->end, body, arguments);
    for (uint32_t number = 1; number <= state->recipe->plan.values_in_registers; number++) {
        if (state->last_users[number] == index)
            cell_build_write_back(&state->end, &state->cells[number]);
        else
            bound_address_paths(state, member, number);
    }
}

/* ---- The kernel ---- */

/* A member's `restrict` and `const` speak of that member alone, so none is carried over. */
static void add_parameter(merger *state, uint32_t index) {
    spirv_source source = state->recipe->plan.sources[index];
    const ir_value *original = state->bodies[source.launch]->parameters.items[source.argument];
    ir_value *parameter = ir_add_parameter(state->kernel, original->type);
    if (state->recipe->members[source.launch].summary->signature->args[source.argument].kind == SPIRV_ARG_BUFFER) {
        parameter->type = ir_byte_pointer_type(state->module, original->type->storage);
        parameter->flags = state->recipe->is_unaliased[index] ? IR_RESTRICT : 0;
    } else {
        parameter->flags = original->flags & IR_BY_VALUE;
        parameter->alignment = original->alignment;
    }
}

static void begin_kernel(merger *state) {
    ir_module *module = state->module;
    state->kernel = ir_new_function(module, ir_plain_type(module, IR_VOID));
    for (uint32_t i = 0; i < state->recipe->plan.source_count; i++) add_parameter(state, i);
    state->zero = ir_add_parameter(state->kernel, ir_int_type(module, 32));
    ir_builder entry = ir_at_end(ir_add_block(state->kernel));
    state->end = ir_at_end(ir_add_block(state->kernel));
    state->start = ir_before(ir_build_branch(&entry, state->end.block));
}

static void find_last_users(merger *state) {
    const spirv_plan *plan = &state->recipe->plan;
    state->cells = IR_NEW(&state->module->arena, cell, plan->values_in_registers + 1);
    state->last_users = IR_NEW(&state->module->arena, uint32_t, plan->values_in_registers + 1);
    for (uint32_t index = 0; index < plan->launch_count; index++) {
        const recipe_member *member = &state->recipe->members[index];
        for (uint32_t i = 0; i < member->summary->access_count; i++) state->last_users[member->cells[i]] = index;
    }
}

static const char *name_kernel(const merger *state) {
    const recipe_member *first = state->recipe->members, *last = first + state->recipe->plan.launch_count - 1;
    return ir_format(&state->module->arena, "fused_%.24s_to_%.24s", first->summary->signature->name,
                     last->summary->signature->name);
}

static void merge(ir_module *module, void *context) {
    merger *state = context;
    state->module = module;
    load_bodies(state);
    find_last_users(state);
    begin_kernel(state);
    for (uint32_t i = 0; i < state->recipe->plan.launch_count; i++) add_member(state, i);
    ir_build_return(&state->end, NULL);
    ir_order_blocks(state->kernel);
    ir_inline_calls(state->kernel, UINT32_MAX);

    module->kernels.count = 0;
    ir_add_kernel(state->kernel, name_kernel(state));
    ir_order_functions(module);
    ir_settle(module);
}

spirv_status spirv_fuse(const spirv_plan *plan, spirv_output **output, spirv_error *error) {
    /* All that a member may use, and no driver's faults. What the device lacks or gets wrong is dealt with when the
     * module is loaded, just as it was for the members. */
    static const spirv_target everything = {.features = SPIRV_FEATURE_FP16 | SPIRV_FEATURE_FP64 |
                                                        SPIRV_FEATURE_GENERIC_POINTERS |
                                                        SPIRV_FEATURE_PROGRAM_VARIABLES | SPIRV_FEATURE_NO_WRAP,
                                            .spirv_version = SPIRV_VERSION(1, 6)};
    merger state = {.recipe = (const recipe *)plan};
    size_t input_size = 0;
    for (uint32_t i = 0; i < plan->launch_count; i++)
        input_size += ir_module_size(state.recipe->members[i].summary->module);
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = &everything};
    spirv_status status = ir_build_and_emit(merge, &state, input_size, &options, output, error);
    if (status != SPIRV_OK || (*output)->kernels[0].entry) return status;

    if (error) snprintf(error->message, sizeof error->message, "the fused kernel %s", (*output)->kernels[0].refusal);
    spirv_output_free(*output);
    *output = NULL;
    return SPIRV_UNSUPPORTED;
}
