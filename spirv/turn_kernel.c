#include "spirv/turn_kernel.h"
#include "spirv/ir/builder.h"
#include "spirv/module.h"
#include "spirv/pipeline.h"

static void build(ir_module *module, void *address_bits) {
    module->address_bits = *(uint32_t *)address_bits;
    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_add_kernel(function, "loop_turn");
    ir_builder builder = ir_at_end(ir_add_block(function));
    const ir_type *word = ir_int_type(module, 32);
    const ir_type *pointer = ir_pointer_type(module, SpvStorageClassCrossWorkgroup, word);
    ir_value *state = ir_add_parameter(function, pointer), *condition = ir_add_parameter(function, pointer);
    ir_value *users_turns = ir_add_parameter(function, pointer), *max_turns = ir_add_parameter(function, word);
    ir_value *enters = ir_add_parameter(function, word);
    ir_value *zero = ir_constant_u32(module, 0), *one = ir_constant_u32(module, 1);

    ir_value *own_turns = IR_BUILD(&builder, SpvOpInBoundsPtrAccessChain, state->type, state, one);
    ir_value *turns = ir_build_binary(&builder, SpvOpIAdd, ir_build_load(&builder, own_turns), one);
    turns = ir_build_select(&builder, ir_build_compare(&builder, SpvOpINotEqual, enters, zero), zero, turns);
    ir_value *holds = ir_build_compare(&builder, SpvOpINotEqual, ir_build_load(&builder, condition), zero);
    ir_value *has_room = ir_build_compare(&builder, SpvOpULessThan, turns, max_turns);
    ir_value *is_open = ir_build_binary(&builder, SpvOpLogicalAnd, has_room, holds);
    ir_build_store(&builder, users_turns, turns);
    ir_build_store(&builder, own_turns, turns);
    ir_build_store(&builder, state, ir_build_select(&builder, is_open, one, zero));
    ir_build_return(&builder, NULL);
    ir_prepare(module);
}

spirv_status spirv_emit_turn_kernel(const spirv_target *target, spirv_output **output, spirv_error *error) {
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = target};
    uint32_t address_bits = target->address_bits ? target->address_bits : 64;
    return ir_build_and_emit(build, &address_bits, 0, &options, output, error);
}
