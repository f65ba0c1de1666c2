/* Lowers IR_OP_KERNEL_FAULT. The work-item notes the fault in private memory and returns from every function. As it
 * leaves the kernel, it counts itself in the spirv_kernel_fault, and the first to do so fills that in. So a place that
 * can fail costs a few stores, and the rest is there once.
 *
 * The other work-items of its group leave at their next barrier, since what it was to write before that is missing. */
#include "spirv/ir/clone.h"
#include "spirv/passes/abi/abi.h"

/* The members of the note: the kind, which is 0 until there is a fault, and then the instruction's operands. */
enum { KIND, TEXTS, TEXT_COUNT = 3, LINE = TEXTS + TEXT_COUNT, MEMBER_COUNT };

typedef struct {
    ir_module *module;
    ir_value *note;        /* a private global */
    ir_function *recorder; /* NULL if faults are printed instead */
    bool exits_free_barriers;
    uint32_t budget; /* for inlining */
} lowering;

/* ---- The note ---- */

static ir_value *add_note(ir_module *module) {
    const ir_type *members[MEMBER_COUNT];
    for (uint32_t i = 0; i < MEMBER_COUNT; i++)
        members[i] = i == KIND || i == LINE ? ir_int_type(module, 32)
                                            : ir_byte_pointer_type(module, SpvStorageClassUniformConstant);
    ir_type type = {.kind = IR_STRUCT, .length = MEMBER_COUNT};
    type.members = ir_duplicate(&module->arena, members, MEMBER_COUNT, sizeof(ir_type *));
    return ir_add_global(module, SpvStorageClassFunction, ir_intern_type(module, type));
}

static ir_value *part_of(ir_builder *builder, ir_value *whole, ir_value *index) {
    const ir_type *part = ir_part_type(whole->type->element, index->literal);
    return IR_BUILD(builder, SpvOpInBoundsAccessChain, ir_pointer_type(builder->module, whole->type->storage, part),
                    whole, index);
}

static ir_value *member(ir_builder *builder, const lowering *self, uint32_t index) {
    return part_of(builder, self->note, ir_constant_u32(builder->module, index));
}

static ir_value *is_set(ir_builder *builder, ir_value *pointer) {
    return ir_build_compare(builder, SpvOpINotEqual, ir_build_load(builder, pointer),
                            ir_constant_u32(builder->module, 0));
}

static ir_value *global_id(ir_builder *builder, uint32_t axis) {
    ir_value *id = ir_build_built_in(builder, SpvBuiltInGlobalInvocationId, ir_constant_u32(builder->module, axis));
    return ir_build_resize(builder, ir_int_type(builder->module, 64), id, false);
}

static void print_fault(ir_builder *builder, const ir_value *fault) {
    ir_value *const *given = fault->operands;
    const ir_type *integer = ir_int_type(builder->module, 32);
    const char *deed = spirv_describe_kernel_fault((uint32_t)fault->literal);
    bool has_place = fault->literal == SPIRV_FAILED_ASSERTION;
    ir_value *operands[] = {
        NULL,    global_id(builder, 0), global_id(builder, 1), global_id(builder, 2), given[0], given[1], given[3],
        given[2]};
    operands[0] =
        ir_add_string(builder->module, ir_format(&builder->module->arena, "work-item (%%lu, %%lu, %%lu) %s%s\n", deed,
                                                 has_place ? " `%s`, at %s:%u in %s" : ""));
    ir_build(builder, IR_STD(Printf), integer, has_place ? IR_LENGTH(operands) : 4, operands);
}

static void note_fault(ir_builder *builder, const lowering *self, const ir_value *fault) {
    ir_build_store(builder, member(builder, self, KIND), ir_constant_u32(builder->module, (uint32_t)fault->literal));
    if (!self->recorder) print_fault(builder, fault);
    for (uint32_t i = TEXTS; self->recorder && i < MEMBER_COUNT; i++) {
        ir_value *operand = fault->operands[i - TEXTS];
        if (i == LINE) operand = ir_build_resize(builder, ir_int_type(builder->module, 32), operand, false);
        ir_build_store(builder, member(builder, self, i), operand);
    }
}

/* ---- The record ---- */

ir_value *ir_build_fault_field(ir_builder *builder, ir_value *record, const ir_type *type, size_t offset) {
    return ir_build_offset(builder, type, record, ir_constant(builder->module, ir_size_type(builder->module), offset));
}

void ir_store_fault_field(ir_builder *builder, ir_value *record, size_t offset, ir_value *value) {
    ir_build_store(builder, ir_build_fault_field(builder, record, value->type, offset), value);
}

/* The record starts as zeros, so the text needs no end. */
void ir_copy_fault_text(ir_builder *builder, ir_value *record, size_t offset, ir_value *text) {
    const ir_type *byte = ir_int_type(builder->module, 8);
    ir_value *length = ir_build_string_length(builder, text, SPIRV_KERNEL_FAULT_TEXT_SIZE - 1);
    ir_value *place = ir_build_fault_field(builder, record, byte, offset),
             *index = ir_begin_loop(builder, length->type);
    ir_block *done = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThan, index, length));
    ir_value *letter = ir_build_load(builder, ir_build_offset(builder, byte, text, index));
    ir_build_store(builder, ir_build_offset(builder, byte, place, index), letter);
    ir_end_loop(builder, index, done);
}

ir_block *ir_begin_first_fault(ir_builder *builder, ir_value *record, ir_value *kind, ir_value *kernel_name) {
    ir_value *zero = ir_constant_u32(builder->module, 0), *scope = ir_constant_u32(builder->module, SpvScopeDevice);
    ir_value *count = ir_build_fault_field(builder, record, zero->type, offsetof(spirv_kernel_fault, count));
    ir_value *earlier = IR_BUILD(builder, SpvOpAtomicIIncrement, zero->type, count, scope, zero);
    ir_block *end = ir_begin_if(builder, ir_build_compare(builder, SpvOpIEqual, earlier, zero));
    ir_store_fault_field(builder, record, offsetof(spirv_kernel_fault, kind), kind);
    for (uint32_t axis = 0; axis < 3; axis++)
        ir_store_fault_field(builder, record, offsetof(spirv_kernel_fault, work_item) + axis * sizeof(uint64_t),
                             global_id(builder, axis));
    ir_copy_fault_text(builder, record, offsetof(spirv_kernel_fault, kernel), kernel_name);
    return end;
}

/* It takes the record and the kernel's name. */
static ir_function *add_recorder(const lowering *self) {
    static const size_t texts[TEXT_COUNT] = {offsetof(spirv_kernel_fault, subject), offsetof(spirv_kernel_fault, file),
                                             offsetof(spirv_kernel_fault, function)};
    ir_module *module = self->module;
    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_value *record = ir_add_parameter(function, ir_byte_pointer_type(module, SpvStorageClassCrossWorkgroup));
    ir_value *name = ir_add_parameter(function, ir_byte_pointer_type(module, SpvStorageClassUniformConstant));
    ir_builder here = ir_at_end(ir_add_block(function)), *builder = &here;
    ir_block *end = ir_begin_first_fault(builder, record, ir_build_load(builder, member(builder, self, KIND)), name);
    ir_store_fault_field(builder, record, offsetof(spirv_kernel_fault, line),
                         ir_build_load(builder, member(builder, self, LINE)));
    for (uint32_t i = 0; i < TEXT_COUNT; i++)
        ir_copy_fault_text(builder, record, texts[i], ir_build_load(builder, member(builder, self, TEXTS + i)));
    ir_continue_in(builder, end);
    ir_build_return(builder, NULL);
    ir_order_blocks(function);
    return function;
}

/* ---- Leaving functions ---- */

/* Backwards, so that splitting a block after each moves an instruction at most once. */
static ir_values find_backwards(const ir_function *function, bool (*selects)(const ir_value *instruction)) {
    ir_values found = {0};
    for (uint32_t b = function->blocks.count; b-- > 0;) {
        for (ir_value *at = function->blocks.items[b]->last; at; at = at->previous)
            if (selects(at)) IR_PUSH(&function->module->arena, found, at);
    }
    return found;
}

static bool may_fault(const ir_value *instruction) {
    return instruction->op == IR_OP_KERNEL_FAULT ||
           (instruction->op == SpvOpFunctionCall && (instruction->callee->uses & IR_USES_KERNEL_FAULTS));
}

static void return_after_faults(const lowering *self, ir_function *function) {
    ir_values places = find_backwards(function, may_fault);
    ir_builder out = ir_at_end(ir_add_block(function));
    ir_build_return(&out, function->result->kind == IR_VOID ? NULL : ir_null(self->module, function->result));
    for (uint32_t i = 0; i < places.count; i++) {
        ir_value *place = places.items[i];
        ir_block *rest = ir_split_before(place->next);
        ir_builder builder = ir_at_end(place->block);
        if (place->op == SpvOpFunctionCall) {
            ir_build_branch_if(&builder, is_set(&builder, member(&builder, self, KIND)), out.block, rest);
            continue;
        }
        note_fault(&builder, self, place);
        ir_build_branch(&builder, out.block);
        ir_remove(place);
    }
    ir_order_blocks(function);
}

/* ---- Leaving the kernel ---- */

/* Tells a group that one of its work-items has left. Barriers take turns with the two flags, so that a work-item which
 * fails just after a barrier cannot be seen by only some of those that pass it. */
typedef struct {
    ir_value *flags, *turn;
} group_alarm;

enum { LOCAL_FENCE = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask };

static bool needs_whole_group(const ir_value *instruction) {
    ir_uses uses = ir_instruction_uses(instruction);
    return ir_is_group_barrier(instruction) || (uses & IR_USES_WORK_GROUP_FUNCTIONS) ||
           instruction->op == SpvOpGroupWaitEvents;
}

static ir_value *current_flag(ir_builder *builder, group_alarm alarm) {
    return part_of(builder, alarm.flags, ir_build_load(builder, alarm.turn));
}

/* A driver's collective has barriers of its own, so it gets one of Ambi's before it. */
static void leave_if_alarmed(ir_value *meeting, group_alarm alarm) {
    ir_builder builder = ir_before(meeting);
    if (meeting->op != SpvOpControlBarrier) {
        ir_build_barrier(&builder, LOCAL_FENCE);
        meeting = meeting->previous;
    } else if (meeting->operands[2]->op == SpvOpConstant) {
        uint32_t semantics = (uint32_t)meeting->operands[2]->literal;
        meeting->operands[2] = ir_constant_u32(
            builder.module, semantics ? semantics | SpvMemorySemanticsWorkgroupMemoryMask : LOCAL_FENCE);
    }
    ir_block *rest = ir_split_before(meeting->next);
    builder = ir_at_end(meeting->block);
    ir_block *goes_on = ir_begin_if(&builder, is_set(&builder, current_flag(&builder, alarm)));
    ir_build_return(&builder, NULL);
    builder = ir_at_end(goes_on);
    ir_value *turn = ir_build_load(&builder, alarm.turn);
    ir_build_store(&builder, alarm.turn, ir_build_with_constant(&builder, SpvOpBitwiseXor, turn, 1));
    ir_build_branch(&builder, rest);
}

static group_alarm add_alarm(ir_function *kernel, ir_values meetings) {
    ir_module *module = kernel->module;
    ir_value *zero = ir_constant_u32(module, 0);
    group_alarm alarm = {ir_add_global(module, SpvStorageClassWorkgroup, ir_array_type(module, zero->type, 2)),
                         ir_add_variable(kernel, zero->type)};
    for (uint32_t i = 0; i < meetings.count; i++) leave_if_alarmed(meetings.items[i], alarm);
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    ir_build_store(&builder, alarm.turn, zero);
    for (uint32_t i = 0; i < 2; i++)
        ir_build_store(&builder, part_of(&builder, alarm.flags, ir_constant_u32(module, i)), zero);
    ir_build_barrier(&builder, LOCAL_FENCE);
    return alarm;
}

static ir_builder join_returns(ir_function *kernel) {
    ir_block *end = ir_add_block(kernel);
    for (uint32_t b = 0; b < end->index; b++) {
        ir_builder builder = ir_at_end(kernel->blocks.items[b]);
        if (builder.block->last->op != SpvOpReturn) continue;
        ir_remove(builder.block->last);
        ir_build_branch(&builder, end);
    }
    return ir_at_end(end);
}

/* Most devices hang unless a whole group reaches the same barrier. There the kernel becomes a loop with only one, and
 * every way out has one more stop at it, which the failing work-item shares with the others' next. */
static void finish_kernel(const lowering *self, const ir_kernel *kernel) {
    ir_module *module = self->module;
    ir_function *function = kernel->function;
    ir_values meetings = find_backwards(function, needs_whole_group);
    ir_builder end = join_returns(function);
    group_alarm alarm = meetings.count ? add_alarm(function, meetings) : (group_alarm){0};
    ir_block *last = ir_begin_if(&end, is_set(&end, member(&end, self, KIND)));
    if (self->recorder) {
        ir_value *record = ir_add_hidden_parameter(function, (spirv_parameter){SPIRV_PARAMETER_KERNEL_FAULT, 0});
        ir_build_call(&end, self->recorder, (ir_value *[]){record, ir_add_string(module, ir_kernel_title(kernel))});
    }
    if (alarm.flags) {
        ir_build_store(&end, current_flag(&end, alarm), ir_constant_u32(module, 1));
        IR_BUILD(&end, SpvOpMemoryBarrier, NULL, ir_constant_u32(module, SpvScopeWorkgroup),
                 ir_constant_u32(module, LOCAL_FENCE));
    }
    ir_continue_in(&end, last);
    bool shares_barrier = alarm.flags && !self->exits_free_barriers && !function->emulates_warps;
    if (shares_barrier) ir_build_barrier(&end, LOCAL_FENCE);
    ir_build_return(&end, NULL);

    ir_builder start = ir_before(ir_first_instruction(function));
    ir_build_store(&start, member(&start, self, KIND), ir_constant_u32(module, 0));
    ir_order_blocks(function);
    if (shares_barrier) ir_use_one_barrier(function);
}

/* A function with a barrier may also serve kernels that cannot fail, so each of the others gets a copy. */
static void inline_meetings(lowering *self, ir_function *kernel) {
    static const ir_uses uses[] = {IR_USES_BARRIERS, IR_USES_WORK_GROUP_FUNCTIONS};
    for (size_t i = 0; i < IR_LENGTH(uses); i++) {
        if ((kernel->uses & uses[i]) && !ir_inline_calls_that_use(kernel, uses[i], &self->budget))
            ir_refuse(kernel, "can fail an assertion, and has more code with barriers than the limit for copies");
    }
}

static bool kernel_may_fault(const ir_kernel *kernel) {
    return !kernel->refusal && (kernel->function->uses & IR_USES_KERNEL_FAULTS);
}

void ir_lower_kernel_faults(ir_module *module, bool records, bool exits_free_barriers) {
    lowering self = {module, add_note(module), .exits_free_barriers = exits_free_barriers,
                     .budget = ir_copying_budget(module)};
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (kernel_may_fault(module->kernels.items[i])) inline_meetings(&self, module->kernels.items[i]->function);
    }
    ir_order_functions(module);
    if (records) self.recorder = add_recorder(&self);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        if (function->uses & IR_USES_KERNEL_FAULTS) return_after_faults(&self, function);
    }
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (kernel_may_fault(module->kernels.items[i])) finish_kernel(&self, module->kernels.items[i]);
    }
    ir_order_functions(module);
    ir_localize_private_globals(module);
}
