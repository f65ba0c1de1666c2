/* Makes a kernel run as a part of a merged one: with the ids of its own range, its arguments from a row of the table,
 * its team's share of local memory, and barriers for that team alone. */
#include "spirv/ir/clone.h"
#include "spirv/passes/opt/one_barrier.h"
#include "spirv/pipeline.h"
#include "spirv/stages/worker.h"

/* ---- Loading ---- */

static bool is_local_variable(const ir_value *value) {
    return (value->flags & IR_GLOBAL) && ir_points_to(value->type, SpvStorageClassWorkgroup);
}

/* Replaces the kernel's local variables by places in a new last parameter, and gives their size. */
static uint64_t gather_local_variables(ir_function *flat) {
    ir_module *module = flat->module;
    ir_value *memory = ir_add_parameter(flat, ir_byte_pointer_type(module, SpvStorageClassWorkgroup));
    ir_builder start = ir_before(ir_first_instruction(flat));
    uint32_t moved = ir_new_mark(module);
    uint64_t size = 0;
    IR_FOR_INSTRUCTIONS (instruction, flat) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *variable = instruction->operands[i];
            if (!is_local_variable(variable)) continue;
            if (variable->mark != moved) {
                const ir_type *type = variable->type->element;
                size = round_up(size, most_of(most_of(variable->alignment, type->alignment), TABLE_ALIGNMENT));
                variable->scratch =
                    ir_build_offset(&start, type, memory, ir_constant(module, ir_size_type(module), size));
                variable->mark = moved;
                size += type->size;
            }
            instruction->operands[i] = variable->scratch;
        }
    }
    return size;
}

static void move_to_global_memory(ir_module *module, ir_value *value) {
    if (ir_points_to(value->type, SpvStorageClassUniformConstant))
        value->type = ir_pointer_type(module, SpvStorageClassCrossWorkgroup, value->type->element);
}

/* Constant memory must not change under a kernel, and no address leads there. A kernel that has constant tables as well
 * is not merged. */
static void make_constant_buffers_global(ir_function *flat, const spirv_kernel *signature) {
    bool has_any = false;
    for (uint32_t i = 0; i < signature->arg_count; i++) has_any |= signature->args[i].is_constant;
    if (!has_any) return;
    for (uint32_t i = 0; i < signature->arg_count; i++) move_to_global_memory(flat->module, flat->parameters.items[i]);
    IR_FOR_INSTRUCTIONS (instruction, flat) move_to_global_memory(flat->module, instruction);
}

/* Alone, such a kernel may count on the hardware to forget work-items that have returned. Whatever comes from shared
 * memory is taken to differ between work-items, so that not even a race leads to a hang. */
static bool may_skip_barrier(const ir_function *flat) {
    ir_function *copy = ir_clone_function(flat);
    copy->is_kernel = true;
    IR_FOR_INSTRUCTIONS (instruction, copy) {
        if (ir_op_has(instruction->op, IR_OP_READS) &&
            !ir_points_to(instruction->operands[0]->type, SpvStorageClassFunction))
            instruction->flags |= IR_VOLATILE;
    }
    const bool *diverges = ir_find_divergence(copy, SpvScopeWorkgroup, false);
    for (uint32_t b = 0; b < copy->blocks.count; b++) {
        if (diverges[b] && ir_has_barrier(copy->blocks.items[b])) return true;
    }
    return false;
}

static flat_body flatten_body(const ir_kernel *kernel, spirv_body *body) {
    ir_module *module = kernel->function->module;
    if (kernel->refusal) ir_fail(&module->arena, SPIRV_UNSUPPORTED, "\"%s\" %s", kernel->name, kernel->refusal);
    ir_function *flat = ir_clone_function(kernel->function);
    ir_inline_calls(flat, UINT32_MAX);
    ir_simplify(flat);
    ir_promote_variables(flat);
    IR_FOR_INSTRUCTIONS (instruction, flat) {
        if (ir_float_type_of(instruction) && !(flat->uses & IR_USES_NO_CONTRACTION))
            instruction->flags |= IR_WAS_CONTRACTIBLE;
    }
    make_constant_buffers_global(flat, body->summary->signature);
    body->local_bytes = (uint32_t)gather_local_variables(flat);

    /* A team has to be done with its local memory before any of it starts the next group, so it ends at a barrier. */
    body->has_barriers = body->local_bytes || (flat->uses & IR_USES_BARRIERS);
    for (uint32_t i = 0; i < body->summary->signature->arg_count; i++)
        body->has_barriers |= body->summary->signature->args[i].kind == SPIRV_ARG_LOCAL;
    return (flat_body){flat, body->has_barriers && (body->has_partial_warps || may_skip_barrier(flat))};
}

/* Sub-groups and work-group functions are lowered first, since what they are made of can then be given to a team. */
const flat_body *load_bodies(ir_module *module, spirv_recipe *recipe) {
    const spirv_summary **summaries = IR_NEW(&module->arena, const spirv_summary *, recipe->body_count);
    for (uint32_t i = 0; i < recipe->body_count; i++) summaries[i] = recipe->bodies[i].summary;
    ir_kernel **kernels = fusion_load_kernels(module, summaries, recipe->body_count);
    for (uint32_t k = 0; k < module->kernels.count; k++) {
        uint32_t body = 0;
        while (body < recipe->body_count && kernels[body] != module->kernels.items[k]) body++;
        if (body == recipe->body_count) module->kernels.items[k]->refusal = IR_NOT_ASKED_FOR;
    }
    ir_order_functions(module);
    spirv_target target = *recipe->target;
    target.max_group_size = target.max_required_group_size = recipe->group_size;
    ir_provide_groups(module, &(spirv_options){.format = recipe->format, .target = &target});

    flat_body *bodies = IR_NEW(&module->arena, flat_body, recipe->body_count);
    for (uint32_t i = 0; i < recipe->body_count; i++) bodies[i] = flatten_body(kernels[i], &recipe->bodies[i]);
    return bodies;
}

/* ---- Ids ---- */

typedef struct {
    ir_value *size, *offset, *group_size, *group_count, *group, *item, *index; /* the last is without the offset */
} axis_ids;

typedef struct {
    worker *owner;
    const seat *place;
    uint32_t dimensions;
    ir_value *work_dim;
    axis_ids axes[3];
} virtual_item;

/* Takes the lowest digit, of base `count`, off a number. The last digit is all that is left. */
static ir_value *take_digit(worker *self, ir_value **number, ir_value *count, bool is_last) {
    ir_value *whole = *number;
    if (is_last) return whole;
    *number = ir_build_binary(&self->builder, SpvOpUDiv, whole, count);
    return ir_build_binary(&self->builder, SpvOpISub, whole, build_product(self, *number, count));
}

static ir_value *read_axis(const virtual_item *item, uint32_t axis, size_t field) {
    return table_field(item->owner, item->place->row, sizeof(row_head) + axis * sizeof(row_axis) + field);
}

static bool may_be_padded(const virtual_item *item, uint32_t axis) {
    const ir_value *size = read_axis(item, axis, offsetof(row_axis, size));
    return size->op != SpvOpConstant || size->literal % read_axis(item, axis, offsetof(row_axis, group))->literal != 0;
}

/* `zero` hides all but a required size, which the compiler also knows of the kernel alone. */
static void find_ids(virtual_item *item, const spirv_kernel *signature, ir_value *zero) {
    worker *self = item->owner;
    ir_value *group = item->place->group, *lane = build_add(self, item->place->lane, zero);
    item->work_dim = build_add(self, zero, build_number(self, item->dimensions));
    ir_value *one = build_add(self, zero, build_number(self, 1));
    for (uint32_t axis = 0; axis < 3; axis++) {
        axis_ids *ids = &item->axes[axis];
        *ids = (axis_ids){one, zero, one, one, zero, zero, zero};
        uint32_t required = signature->sees_groups ? signature->required_group_size[axis] : 0;
        if (required) ids->group_size = build_number(self, required);
        if (axis >= item->dimensions) continue;
        ids->size = build_add(self, read_axis(item, axis, offsetof(row_axis, size)), zero);
        ids->offset = build_add(self, read_axis(item, axis, offsetof(row_axis, offset)), zero);
        ids->group_count = build_add(self, read_axis(item, axis, offsetof(row_axis, groups)), zero);
        if (!required) ids->group_size = build_add(self, read_axis(item, axis, offsetof(row_axis, group)), zero);
        ids->group = take_digit(self, &group, ids->group_count, axis + 1 == item->dimensions);
        ids->item = take_digit(self, &lane, ids->group_size, axis + 1 == item->dimensions);
        ids->index = build_add(self, build_product(self, ids->group, ids->group_size), ids->item);
    }
}

static ir_value *value_of_built_in(const virtual_item *item, const ir_value *built_in) {
    const axis_ids *ids = &item->axes[built_in->operand_count ? built_in->operands[0]->literal % 3 : 0];
    switch (built_in->literal) {
    case SpvBuiltInGlobalInvocationId: return build_add(item->owner, ids->index, ids->offset);
    case SpvBuiltInGlobalSize: return ids->size;
    case SpvBuiltInGlobalOffset: return ids->offset;
    case SpvBuiltInWorkDim: return item->work_dim;
    case SpvBuiltInLocalInvocationId: return ids->item;
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize: return ids->group_size;
    case SpvBuiltInWorkgroupId: return ids->group;
    case SpvBuiltInNumWorkgroups: return ids->group_count;
    default:
        ir_fail(&item->owner->builder.module->arena, SPIRV_UNSUPPORTED, "a stage cannot provide %s()",
                ir_describe_built_in(built_in->literal)->function);
    }
}

static ir_value *virtualize(ir_builder *builder, ir_value *instruction, void *context) {
    virtual_item item = *(virtual_item *)context;
    worker inside = *item.owner;
    inside.builder = *builder;
    item.owner = &inside;
    if (instruction->op == IR_OP_BUILT_IN)
        return ir_build_resize(builder, instruction->type, value_of_built_in(&item, instruction), false);
    if (instruction->op != SpvOpControlBarrier) return NULL;

    const ir_value *scope = instruction->operands[1];
    bool reaches_others = scope->op != SpvOpConstant || scope->literal < SpvScopeWorkgroup;
    if (reaches_others) IR_BUILD(builder, SpvOpMemoryBarrier, NULL, instruction->operands[1], instruction->operands[2]);
    if (inside.hardware)
        build_team_barrier(&inside, item.place);
    else
        build_team_vote(&inside, item.place, build_number(&inside, true));
    if (reaches_others) IR_BUILD(builder, SpvOpMemoryBarrier, NULL, instruction->operands[1], instruction->operands[2]);
    ir_remove(instruction);
    return NULL;
}

/* ---- Arguments ---- */

/* A private copy of a value's cells. */
static ir_value *copy_value(worker *self, const ir_value *parameter, const ir_type *type, const seat *place,
                            size_t bytes, ir_value *zero) {
    ir_builder *builder = &self->builder;
    const ir_type *cell = ir_int_type(builder->module, 64);
    uint64_t count = divide_up(type->size, CELL_SIZE);
    ir_value *copy = ir_add_variable(builder->block->function, ir_array_type(builder->module, cell, most_of(count, 1)));
    copy->alignment = (uint32_t)most_of(most_of(parameter->alignment, type->alignment), CELL_SIZE);
    for (uint64_t i = 0; i < count; i++) {
        ir_value *value = build_add(self, table_value(self, place->row, bytes + i * CELL_SIZE),
                                    ir_build_resize(builder, cell, zero, false));
        ir_build_store(builder,
                       ir_build_offset(builder, cell, copy,
                                       ir_constant(builder->module, ir_size_type(builder->module), i * CELL_SIZE)),
                       value);
    }
    return ir_build_pointer_to(builder, type, copy);
}

static ir_value *build_argument(worker *self, const ir_value *parameter, const seat *place, size_t bytes,
                                ir_value *local, ir_value *zero) {
    ir_builder *builder = &self->builder;
    const ir_type *type = parameter->type;
    if (parameter->flags & IR_BY_VALUE) return copy_value(self, parameter, type->element, place, bytes, zero);
    if (type->kind != IR_POINTER) return ir_build_load(builder, copy_value(self, parameter, type, place, bytes, zero));
    if (type->storage != SpvStorageClassWorkgroup) return table_buffer(self, place->row, bytes, type);
    ir_value *offset =
        ir_build_resize(builder, ir_size_type(builder->module), table_field(self, place->row, bytes), false);
    return ir_build_offset(builder, type->element, local, offset);
}

/* With room for one more. */
static ir_value **build_arguments(worker *self, const spirv_body *body, const ir_function *flat, const seat *place,
                                  ir_value *zero) {
    const spirv_kernel *signature = body->summary->signature;
    ir_value *start =
        build_add(self, TABLE_FIELD(self, place->row, row_head, local_start),
                  build_product(self, place->team, TABLE_FIELD(self, place->row, row_head, local_stride)));
    ir_value *local = build_address(self, SPIRV_MERGED_LOCAL, ir_int_type(flat->module, 8), start, 0);
    ir_value **arguments = IR_NEW(&flat->module->arena, ir_value *, signature->arg_count + 2);
    for (uint32_t i = 0; i < signature->arg_count; i++) {
        ir_value *parameter = flat->parameters.items[i];
        arguments[i] =
            build_argument(self, parameter, place, row_place_of_argument(signature, body->dimensions, i), local, zero);
        parameter->flags &= ~(uint32_t)IR_BY_VALUE;
    }
    arguments[signature->arg_count] = local;
    return arguments;
}

/* ---- Work-items that return early, or have nothing to do, stay at their team's barrier until all have left ---- */

/* With hardware for teams, whole warps have to come to a barrier together. So the kernel becomes one loop with one
 * barrier. It takes one more argument, which says whether the work-item runs at all. */
static void keep_team_together(const worker *owner, ir_function *flat, const seat *place) {
    worker inside = *owner;
    ir_builder *builder = &inside.builder;
    ir_value *runs = ir_add_parameter(flat, ir_plain_type(flat->module, IR_BOOL));
    ir_block *start = flat->blocks.items[0], *end = ir_add_block(flat);
    *builder = ir_at_end(end);
    ir_build_return(builder, NULL);
    *builder = ir_at_end(ir_add_entry_block(flat));
    ir_build_branch_if(builder, runs, start, end);
    ir_order_blocks(flat);

    ir_one_loop loop = ir_open_one_loop(flat, ir_list_barriers(flat));
    *builder = ir_at_end(loop.meeting);
    ir_value *paused = ir_build_load(builder, loop.place);
    ir_value *is_inside = ir_build_select(builder, build_is(&inside, SpvOpIEqual, paused, loop.finished),
                                          build_number(owner, 0), build_number(owner, 1));
    ir_value *goes_on = build_team_vote(&inside, place, is_inside);
    ir_close_one_loop(&loop, builder, IR_BUILD(builder, SpvOpLogicalNot, goes_on->type, goes_on), paused);
}

/* Without it, the whole merged kernel becomes such a loop. */
static void wait_for_team(worker *self, const seat *place) {
    ir_function *kernel = self->builder.block->function;
    ir_block *again = ir_add_block(kernel), *after = ir_add_block(kernel);
    ir_continue_in(&self->builder, again);
    ir_build_branch_if(&self->builder, build_team_vote(self, place, build_number(self, false)), again, after);
    self->builder = ir_at_end(after);
}

/* ---- One work-item ---- */

/* A kernel must round as it does alone. So the compiler must not fold what it only knows here, nor take a product out
 * of a loop and away from the sum that it would be contracted with. All that such a kernel gets has a zero added that
 * seems to change with the group. The table's reader has it in the group's highest bit. */
static ir_value *build_hiding_zero(worker *self, const spirv_body *body, const seat *place) {
    if (!body->summary->is_inexact) return build_number(self, 0);
    if (self->zero) return ir_build_binary(&self->builder, SpvOpBitwiseAnd, self->zero, place->group);
    return ir_build_with_constant(&self->builder, SpvOpShiftRightLogical, place->group, 31);
}

void build_body(worker *self, uint32_t number, seat place) {
    const spirv_body *body = &self->recipe->bodies[number];
    const spirv_kernel *signature = body->summary->signature;
    ir_function *flat = ir_clone_function(self->bodies[number].function);
    ir_value *zero = build_hiding_zero(self, body, &place), *runs = place.is_busy;
    place.barrier = build_add(self, TABLE_FIELD(self, place.row, row_head, first_barrier), place.team);
    virtual_item item = {self, &place, .dimensions = body->dimensions};
    find_ids(&item, signature, zero);
    if (body->has_partial_warps && self->hardware)
        runs = build_below(self, place.lane, TABLE_FIELD(self, place.row, row_head, group_items));
    for (uint32_t axis = 0; axis < body->dimensions && !signature->sees_groups; axis++) {
        if (may_be_padded(&item, axis))
            runs = build_both(self, runs, build_below(self, item.axes[axis].index, item.axes[axis].size));
    }

    bool is_one_loop = self->hardware && self->bodies[number].may_part;
    if (is_one_loop) keep_team_together(self, flat, &place);
    ir_rewrite_function(flat, virtualize, &item);
    ir_block *after = runs && !is_one_loop ? ir_begin_if(&self->builder, runs) : NULL;
    ir_value **arguments = build_arguments(self, body, flat, &place, zero);
    arguments[signature->arg_count + 1] =
        runs ? runs : ir_constant(flat->module, ir_plain_type(flat->module, IR_BOOL), true);
    ir_build_call(&self->builder, flat, arguments);
    if (after) ir_continue_in(&self->builder, after);
    if (!body->has_barriers || is_one_loop) return;
    if (self->hardware)
        build_team_barrier(self, &place);
    else
        wait_for_team(self, &place);
}
