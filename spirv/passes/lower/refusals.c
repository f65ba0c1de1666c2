/* Refuses the kernels that the target cannot run even with Ambi's help, each with its reason. */
#include "spirv/passes/lower/lower.h"

static const struct {
    ir_uses use;
    uint32_t feature;
    const char *refusal;
} needs[] = {
    {IR_USES_DOUBLE, SPIRV_FEATURE_FP64,
     "needs 64-bit floating point (capability Float64); if the source has a version without, compile it with "
     "-Xclang -cl-ext=-cl_khr_fp64,-__opencl_c_fp64"},
    {IR_USES_INT64_ATOMICS, SPIRV_FEATURE_INT64_ATOMICS, "needs 64-bit atomics (capability Int64Atomics)"},
    {IR_USES_IMAGES, SPIRV_FEATURE_IMAGES, "needs images (capability ImageBasic)"},
    {IR_USES_READ_WRITE_IMAGES, SPIRV_FEATURE_READ_WRITE_IMAGES, "needs read_write images (capability ImageReadWrite)"},
    {IR_USES_3D_IMAGE_WRITES, SPIRV_FEATURE_3D_IMAGE_WRITES, "needs writes to 3D images (cl_khr_3d_image_writes)"},
    {IR_USES_DEPTH_IMAGES, SPIRV_FEATURE_DEPTH_IMAGES, "needs depth images (cl_khr_depth_images)"},
    {IR_USES_MIPMAPS, SPIRV_FEATURE_MIPMAPS, "needs mipmaps (capability ImageMipmap)"},
};

static const char *refuse_parameter(const ir_value *parameter) {
    const ir_type *type = parameter->type;
    if (type->kind == IR_IMAGE || type->kind == IR_SAMPLER) return NULL;
    if (ir_points_to(type, SpvStorageClassGeneric)) return "takes a generic pointer, which no kernel may";
    if (ir_points_to(type, SpvStorageClassFunction) && !(parameter->flags & IR_BY_VALUE))
        return "takes a pointer to private memory, which no kernel may";
    if (parameter->flags & IR_BY_VALUE) type = type->element;
    return type->holds_handle || !type->size ? "takes a parameter of a type that no kernel may" : NULL;
}

static const char *refuse_kernel(const ir_kernel *kernel, const spirv_options *options) {
    const ir_function *function = kernel->function;
    for (size_t i = 0; i < IR_LENGTH(needs); i++) {
        if ((function->uses & needs[i].use) && !(options->target->features & needs[i].feature)) return needs[i].refusal;
    }
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (refuse_parameter(function->parameters.items[i])) return refuse_parameter(function->parameters.items[i]);
    }
    if (options->range_guard && kernel != function->module->setup && (function->uses & IR_USES_GROUPS))
        return "sees work-groups, so its range cannot be padded";
    if ((function->uses & IR_USES_VARIABLES) && !(options->target->features & SPIRV_FEATURE_PROGRAM_VARIABLES) &&
        !options->variables)
        return "needs program-scope variables in global memory";
    return NULL;
}

static void refuse_instruction(ir_function *function, const ir_value *instruction) {
    if (ir_op_has(instruction->op, IR_OP_ATOMIC)) {
        const ir_type *stored = instruction->operands[0]->type->element;
        if (stored->bits != 32 && stored->bits != 64)
            ir_refuse(function, "uses atomics on something other than a 32-bit or 64-bit number");
    }
}

void ir_refuse_unsupported(ir_module *module, const spirv_options *options) {
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        kernel->uses_variables = kernel->function->uses & IR_USES_VARIABLES;
        if (!kernel->refusal) kernel->refusal = refuse_kernel(kernel, options);
    }
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        if (!(function->uses & IR_USES_ATOMICS)) continue;
        IR_FOR_INSTRUCTIONS (instruction, function) refuse_instruction(function, instruction);
    }
    ir_drop_refused(module);
}
