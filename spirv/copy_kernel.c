#include "spirv/copy_kernel.h"
#include "spirv/ir/builder.h"
#include "spirv/module.h"
#include "spirv/pipeline.h"

/* Adds the three parameters of one side, and gives the address of the work-item's element. */
static ir_value *add_side(ir_builder *builder, const ir_type *element, ir_value *const id[3]) {
    ir_function *function = builder->block->function;
    ir_value *start =
        ir_add_parameter(function, ir_pointer_type(builder->module, SpvStorageClassCrossWorkgroup, element));
    ir_value *index = id[0];
    for (int axis = 1; axis < 3; axis++) {
        ir_value *pitch = ir_add_parameter(function, index->type);
        index = ir_build_binary(builder, SpvOpIAdd, index, ir_build_binary(builder, SpvOpIMul, id[axis], pitch));
    }
    return IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, start->type, start, index);
}

static void build(ir_module *module, void *in_vectors) {
    module->address_bits = 64;
    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_add_kernel(function, COPY_KERNEL_NAME);
    ir_builder entry = ir_at_end(ir_add_block(function));
    ir_builder inside = ir_at_end(ir_add_block(function)), end = ir_at_end(ir_add_block(function));
    ir_value *id[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        id[axis] = ir_build_built_in(&entry, SpvBuiltInGlobalInvocationId, ir_constant_u32(module, axis));

    const ir_type *vector = ir_vector_type(module, ir_int_type(module, 32), COPY_KERNEL_VECTOR_SIZE / sizeof(uint32_t));
    const ir_type *element = *(bool *)in_vectors ? vector : ir_int_type(module, 8);
    ir_value *to = add_side(&inside, element, id);
    ir_value *from = add_side(&inside, element, id);
    ir_build_store(&inside, to, ir_build_load(&inside, from));
    ir_build_branch(&inside, end.block);

    ir_value *width = ir_add_parameter(function, id[0]->type);
    ir_build_branch_if(&entry, ir_build_compare(&entry, SpvOpULessThan, id[0], width), inside.block, end.block);
    ir_build_return(&end, NULL);
    ir_prepare(module);
}

spirv_status spirv_emit_copy_kernel(const spirv_target *target, bool in_vectors, spirv_output **output,
                                    spirv_error *error) {
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = target};
    return ir_build_and_emit(build, &in_vectors, 0, &options, output, error);
}
