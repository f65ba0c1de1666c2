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

/* A kernel whose work-items run `inside` if their x is below a width. */
typedef struct {
    ir_function *function;
    ir_builder entry, inside, end;
    ir_value *id[3];
} guarded_kernel;

static guarded_kernel begin_kernel(ir_module *module, const char *name) {
    module->address_bits = 64;
    guarded_kernel self = {.function = ir_new_function(module, ir_plain_type(module, IR_VOID))};
    ir_add_kernel(self.function, name);
    self.entry = ir_at_end(ir_add_block(self.function));
    self.inside = ir_at_end(ir_add_block(self.function));
    self.end = ir_at_end(ir_add_block(self.function));
    for (uint32_t axis = 0; axis < 3; axis++)
        self.id[axis] = ir_build_built_in(&self.entry, SpvBuiltInGlobalInvocationId, ir_constant_u32(module, axis));
    return self;
}

static void end_kernel(guarded_kernel *self, ir_value *width) {
    ir_value *is_inside = ir_build_compare(&self->entry, SpvOpULessThan, self->id[0], width);
    ir_build_branch_if(&self->entry, is_inside, self->inside.block, self->end.block);
    ir_build_branch(&self->inside, self->end.block);
    ir_build_return(&self->end, NULL);
    ir_prepare(self->entry.module);
}

static void build_copy(ir_module *module, void *is_wide) {
    guarded_kernel kernel = begin_kernel(module, COPY_KERNEL_NAME);
    const ir_type *vector = ir_vector_type(module, ir_int_type(module, 32), COPY_KERNEL_VECTOR_SIZE / sizeof(uint32_t));
    const ir_type *element = *(bool *)is_wide ? vector : ir_int_type(module, 8);
    ir_value *to = add_side(&kernel.inside, element, kernel.id);
    ir_value *from = add_side(&kernel.inside, element, kernel.id);
    ir_build_store(&kernel.inside, to, ir_build_load(&kernel.inside, from));
    end_kernel(&kernel, ir_add_parameter(kernel.function, kernel.id[0]->type));
}

/* Adds the pattern's words as parameters, and gives the word that `index` comes to as they repeat. */
static ir_value *add_words(ir_builder *builder, ir_value *index) {
    ir_value *words[FILL_KERNEL_WORDS];
    for (size_t i = 0; i < FILL_KERNEL_WORDS; i++) words[i] = ir_add_parameter(builder->block->function, index->type);
    for (size_t half = FILL_KERNEL_WORDS / 2; half > 0; half /= 2) {
        ir_value *with_bit = ir_build_with_constant(builder, SpvOpBitwiseOr, index, half);
        ir_value *is_upper = ir_build_compare(builder, SpvOpIEqual, with_bit, index);
        for (size_t i = 0; i < half; i++) words[i] = ir_build_select(builder, is_upper, words[half + i], words[i]);
    }
    return words[0];
}

static void build_fill(ir_module *module, void *is_wide) {
    guarded_kernel kernel = begin_kernel(module, FILL_KERNEL_NAME);
    ir_builder *inside = &kernel.inside;
    size_t element_size = *(bool *)is_wide ? FILL_KERNEL_WORD_SIZE : 1;
    const ir_type *element = ir_int_type(module, 8 * (uint32_t)element_size);
    ir_value *to = ir_add_parameter(kernel.function, ir_pointer_type(module, SpvStorageClassCrossWorkgroup, element));
    ir_value *width = ir_add_parameter(kernel.function, kernel.id[0]->type);

    const uint64_t word_bits = UINT64_C(8) * FILL_KERNEL_WORD_SIZE;
    ir_value *bit = ir_build_with_constant(inside, SpvOpIMul, kernel.id[0], 8 * element_size);
    ir_value *word = add_words(inside, ir_build_with_constant(inside, SpvOpUDiv, bit, word_bits));
    ir_value *shift = ir_build_with_constant(inside, SpvOpUMod, bit, word_bits);
    ir_value *value = ir_build_binary(inside, SpvOpShiftRightLogical, word, shift);
    ir_build_store(inside, IR_BUILD(inside, SpvOpInBoundsPtrAccessChain, to->type, to, kernel.id[0]),
                   ir_build_resize(inside, element, value, false));
    end_kernel(&kernel, width);
}

spirv_status spirv_emit_copy_kernel(const spirv_target *target, bool is_wide, spirv_output **output,
                                    spirv_error *error) {
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = target};
    return ir_build_and_emit(build_copy, &is_wide, 0, &options, output, error);
}

spirv_status spirv_emit_fill_kernel(const spirv_target *target, bool is_wide, spirv_output **output,
                                    spirv_error *error) {
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = target};
    return ir_build_and_emit(build_fill, &is_wide, 0, &options, output, error);
}
