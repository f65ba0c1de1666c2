/* Builds the fused kernel from a plan.
 *
 * Each member must round as it does alone, so the driver's compiler must learn nothing from the other members: it would
 * contract a product with the next kernel's sum, or work out exp() of a constant more exactly than the device does. So
 * the kernel gets a last parameter that is always 0, which the compiler cannot know. A value that passes between
 * members is combined with this opaque zero, which keeps the value and hides where it came from. */
#include "spirv/fusion/plan.h"
#include "spirv/fusion/register_copies.h"
#include "spirv/ir/clone.h"
#include "spirv/module.h"
#include "spirv/pipeline.h"

#include <stdio.h>

typedef struct {
    const full_plan *full;
    ir_module *module;
    ir_function **bodies; /* a flat copy for each member */
    ir_function *kernel;
    ir_builder start; /* for what all members may use */
    ir_builder end;
    ir_value *zero_parameter;
    uint32_t zero_count;
    register_copy *copies; /* by number */
    uint32_t *last_users;  /* the last member to use each copy */
} fuser;

/* ---- Opaque zeros ---- */

/* Each is a different multiple of the parameter, so that the compiler cannot cancel two of them. */
static ir_value *new_opaque_zero(fuser *self) {
    return ir_build_with_constant(&self->start, SpvOpIMul, self->zero_parameter, 2 * self->zero_count++ + 1);
}

static ir_value *make_opaque(ir_builder *builder, ir_value *number, ir_value *zero) {
    return ir_build_on_bits(builder, SpvOpBitwiseXor, number, zero);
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
    ir_value *zero;
    uint32_t input; /* a mark */
} conversion_hiding;

/* The compiler must not compute sin((float)id), say, once for two members: alone, each might round it differently. A
 * number made of constants stays visible, because the compiler folds that in the unfused kernel too. */
static ir_value *hide_conversion(ir_builder *builder, ir_value *instruction, void *context) {
    const conversion_hiding *self = context;
    if (instruction->op != SpvOpConvertSToF && instruction->op != SpvOpConvertUToF) return NULL;
    return instruction->mark == self->input ? make_opaque(builder, ir_build_copy(builder, instruction), self->zero)
                                            : NULL;
}

/* ---- Members ---- */

static void load_bodies(fuser *self) {
    ir_module *module = self->module;
    uint32_t count = self->full->plan.launch_count;
    const spirv_summary **summaries = IR_NEW(&module->arena, const spirv_summary *, count);
    for (uint32_t i = 0; i < count; i++) summaries[i] = self->full->members[i].summary;
    ir_kernel **kernels = fusion_load_kernels(module, summaries, count);
    self->bodies = IR_NEW(&module->arena, ir_function *, count);
    for (uint32_t i = 0; i < count; i++) self->bodies[i] = fusion_flatten(kernels[i]);
}

/* `zero` is NULL unless the member is inexact. */
static void use_copy(fuser *self, register_copy *place, ir_value *access, ir_value *zero) {
    ir_builder builder = ir_before(access);
    if (access->op == SpvOpStore) {
        register_copy_store(&builder, place, access, make_opaque(&builder, access->operands[1], new_opaque_zero(self)));
        ir_remove(access);
        return;
    }
    ir_value *value = register_copy_load(&builder, place, access);
    ir_replace(access, zero ? make_opaque(&builder, value, zero) : value);
}

static void use_copies(fuser *self, const plan_member *member, ir_function *body, ir_value *zero) {
    spirv_summary again = {0};
    ir_values accesses = fusion_find_accesses(body, &again);
    if (accesses.count != member->summary->access_count)
        ir_fail(&self->module->arena, SPIRV_UNSUPPORTED, "a kernel differs from its summary");
    for (uint32_t i = 0; i < accesses.count; i++) {
        if (!member->copies[i]) continue;
        register_copy *place = &self->copies[member->copies[i]];
        ir_value *buffer = self->kernel->parameters.items[member->parameters[again.accesses[i].argument]];
        if (!place->value) *place = register_copy_create(&self->start, accesses.items[i], buffer);
        use_copy(self, place, accesses.items[i], zero);
    }
    ir_update_function(body);
}

static ir_value *pass_argument(fuser *self, const plan_member *member, uint32_t index, const ir_type *type,
                               ir_value *zero) {
    ir_builder *builder = &self->end;
    ir_value *given = self->kernel->parameters.items[member->parameters[index]];
    if (member->summary->signature->args[index].kind != SPIRV_ARG_BUFFER) return given;
    if (!member->rereads[index] && !member->summary->is_inexact)
        return ir_build_pointer_to(builder, type->element, given);
    ir_value *offset = ir_build_resize(builder, ir_size_type(self->module), zero, false);
    return ir_build_offset(builder, type->element, given, offset);
}

static bool stores_to(const plan_member *member, uint32_t number) {
    for (uint32_t i = 0; i < member->summary->access_count; i++) {
        if (member->copies[i] == number && member->summary->accesses[i].writes) return true;
    }
    return false;
}

/* Where members may skip their stores, a copy's address passes through a chain of phis. LLVM 19's vectoriser tries
 * every path through that chain until it meets arithmetic, so this adds some at intervals. */
static void bound_address_paths(fuser *self, const plan_member *member, uint32_t number) {
    enum { MOST_FORKS = 12 };
    register_copy *place = &self->copies[number];
    if (member->summary->demands.branches < 2 || !stores_to(member, number)) return;
    place->forks += member->summary->demands.branches - 1;
    if (place->forks < MOST_FORKS) return;
    register_copy_hide_address(&self->end, place, new_opaque_zero(self));
    place->forks = 0;
}

static void add_member(fuser *self, uint32_t index) {
    const plan_member *member = &self->full->members[index];
    ir_function *body = self->bodies[index];
    ir_value *zero = new_opaque_zero(self);
    use_copies(self, member, body, member->summary->is_inexact ? zero : NULL);
    if (member->summary->is_inexact)
        ir_rewrite_function(body, hide_conversion, &(conversion_hiding){zero, mark_inputs(body)});

    ir_value **arguments = IR_NEW(&self->module->arena, ir_value *, body->parameters.count);
    for (uint32_t i = 0; i < body->parameters.count; i++) {
        ir_value *parameter = body->parameters.items[i];
        parameter->flags &= ~(uint32_t)IR_BY_VALUE; /* no other member has that struct, so it needs no second copy */
        arguments[i] = pass_argument(self, member, i, parameter->type, zero);
    }
    ir_build_call(&self->end, body, arguments);
    for (uint32_t number = 1; number <= self->full->plan.values_in_registers; number++) {
        if (self->last_users[number] == index)
            register_copy_write_back(&self->end, &self->copies[number]);
        else
            bound_address_paths(self, member, number);
    }
}

/* ---- The kernel ---- */

/* A member's `restrict` and `const` speak of that member alone, so none is carried over. */
static void add_parameter(fuser *self, uint32_t index) {
    spirv_source source = self->full->plan.sources[index];
    const ir_value *original = self->bodies[source.launch]->parameters.items[source.argument];
    ir_value *parameter = ir_add_parameter(self->kernel, original->type);
    if (self->full->members[source.launch].summary->signature->args[source.argument].kind == SPIRV_ARG_BUFFER) {
        parameter->type = ir_byte_pointer_type(self->module, original->type->storage);
        parameter->flags = self->full->is_unaliased[index] ? IR_RESTRICT : 0;
    } else {
        parameter->flags = original->flags & IR_BY_VALUE;
        parameter->alignment = original->alignment;
    }
}

static void begin_kernel(fuser *self) {
    ir_module *module = self->module;
    self->kernel = ir_new_function(module, ir_plain_type(module, IR_VOID));
    for (uint32_t i = 0; i < self->full->plan.source_count; i++) add_parameter(self, i);
    self->zero_parameter = ir_add_parameter(self->kernel, ir_int_type(module, 32));
    ir_builder entry = ir_at_end(ir_add_block(self->kernel));
    self->end = ir_at_end(ir_add_block(self->kernel));
    self->start = ir_before(ir_build_branch(&entry, self->end.block));
}

static void find_last_users(fuser *self) {
    const spirv_plan *plan = &self->full->plan;
    self->copies = IR_NEW(&self->module->arena, register_copy, plan->values_in_registers + 1);
    self->last_users = IR_NEW(&self->module->arena, uint32_t, plan->values_in_registers + 1);
    for (uint32_t index = 0; index < plan->launch_count; index++) {
        const plan_member *member = &self->full->members[index];
        for (uint32_t i = 0; i < member->summary->access_count; i++) self->last_users[member->copies[i]] = index;
    }
}

static const char *name_kernel(const fuser *self) {
    const plan_member *first = self->full->members, *last = first + self->full->plan.launch_count - 1;
    return ir_format(&self->module->arena, "fused_%.24s_to_%.24s", first->summary->signature->name,
                     last->summary->signature->name);
}

static void fuse(ir_module *module, void *context) {
    fuser *self = context;
    self->module = module;
    load_bodies(self);
    find_last_users(self);
    begin_kernel(self);
    for (uint32_t i = 0; i < self->full->plan.launch_count; i++) add_member(self, i);
    ir_build_return(&self->end, NULL);
    ir_order_blocks(self->kernel);
    ir_inline_calls(self->kernel, UINT32_MAX);

    module->kernels.count = 0;
    ir_add_kernel(self->kernel, name_kernel(self));
    ir_order_functions(module);
    ir_clean_up(module);
}

spirv_status spirv_fuse(const spirv_plan *plan, spirv_output **output, spirv_error *error) {
    /* Every feature that a member may use, and no driver's faults. What the device lacks or gets wrong is dealt with
     * when the module is loaded, just as it was for the members. */
    static const spirv_target everything = {.features = SPIRV_FEATURE_ROUNDED_DIVISION | SPIRV_FEATURE_FP16 |
                                                        SPIRV_FEATURE_FP64 | SPIRV_FEATURE_GENERIC_POINTERS |
                                                        SPIRV_FEATURE_PROGRAM_VARIABLES | SPIRV_FEATURE_NO_WRAP,
                                            .spirv_version = SPIRV_VERSION(1, 6)};
    fuser self = {.full = (const full_plan *)plan};
    size_t input_size = 0;
    for (uint32_t i = 0; i < plan->launch_count; i++)
        input_size += ir_module_size(self.full->members[i].summary->module);
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = &everything};
    spirv_status status = ir_build_and_emit(fuse, &self, input_size, &options, output, error);
    if (status != SPIRV_OK || (*output)->kernels[0].entry) return status;

    if (error) snprintf(error->message, sizeof error->message, "the fused kernel %s", (*output)->kernels[0].refusal);
    spirv_output_free(*output);
    *output = NULL;
    return SPIRV_UNSUPPORTED;
}
