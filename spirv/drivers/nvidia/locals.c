/* More local memory than NVIDIA's OpenCL allows. A kernel's variables move into one block that inline PTX declares,
 * with a size that the backend raises later: see SPIRV_LARGE_LOCAL. */
#include "spirv/drivers/nvidia/nvidia.h"
#include "spirv/passes/abi/abi.h"

static ir_value *declare_block(ir_builder *builder, uint64_t size) {
    ir_arena *arena = &builder->module->arena;
    ir_intrinsic *block = IR_NEW(arena, ir_intrinsic, 1);
    block->name = ir_format(arena, "ambi_local_%u", builder->block->function->id);
    block->has_effect = true;
    block->definition =
        ir_format(arena,
                  "local uchar *%s(void) {\n"
                  "    uint address;\n"
                  "    __asm__ volatile(\"{ .shared .align %d .b8 ambi_block[" SPIRV_LARGE_LOCAL "%u*/]; \"\n"
                  "                     \"mov.u32 %%0, ambi_block; }\" : \"=r\"(address));\n"
                  "    return (local uchar *)(size_t)address;\n"
                  "}\n",
                  block->name, SPIRV_LOCAL_ALIGNMENT, (uint32_t)size);
    return ir_build_intrinsic(builder, block, ir_byte_pointer_type(builder->module, SpvStorageClassWorkgroup), 0, NULL);
}

static void move_into_block(ir_function *kernel, ir_local_layout layout) {
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    ir_value *block = declare_block(&builder, layout.size);
    uint32_t moved = ir_new_mark(kernel->module);
    for (uint32_t i = 0; i < layout.variables.count; i++) {
        ir_value *variable = layout.variables.items[i];
        variable->mark = moved;
        variable->scratch = ir_build_offset(&builder, variable->type->element, block,
                                            ir_constant_u32(kernel->module, (uint32_t)layout.offsets[i]));
    }
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            if (instruction->operands[i]->mark == moved) instruction->operands[i] = instruction->operands[i]->scratch;
    }
}

void nvidia_enlarge_local_memory(ir_module *module, const spirv_options *options) {
    const spirv_target *target = options->target;
    for (uint32_t i = 0; target->large_local_memory && i < module->functions.count; i++) {
        ir_function *kernel = module->functions.items[i];
        if (!kernel->is_kernel) continue;
        ir_local_layout layout = ir_lay_out_locals(kernel);
        if (layout.size > target->large_local_memory) {
            ir_refuse(kernel, "needs %llu bytes of local memory, and the device has %u",
                      (unsigned long long)layout.size, target->large_local_memory);
            continue;
        }
        kernel->local_size = (uint32_t)layout.size;
        if (options->local_size > layout.size && ir_move_local_arguments(kernel, options->local_size - layout.size))
            layout = ir_lay_out_locals(kernel);
        if (layout.size > target->local_memory - SPIRV_LOCAL_ALIGNMENT) move_into_block(kernel, layout);
    }
}
