/* Prints a whole program: extensions, declarations, globals, functions and kernels. */
#include "spirv/analysis/analysis.h"
#include "spirv/ir/type_names.h"
#include "spirv/print/print.h"
#include "spirv/print/printer.h"

static const struct {
    ir_uses use;
    uint32_t feature;
    const char *name;
} extensions[] = {
    {IR_USES_HALF, SPIRV_FEATURE_FP16, "cl_khr_fp16"},
    {IR_USES_DOUBLE, SPIRV_FEATURE_FP64, "cl_khr_fp64"},
    {IR_USES_INT64_ATOMICS, SPIRV_FEATURE_INT64_ATOMICS, "cl_khr_int64_base_atomics"},
    {IR_USES_INT64_ATOMICS, SPIRV_FEATURE_INT64_ATOMICS, "cl_khr_int64_extended_atomics"},
    {IR_USES_3D_IMAGE_WRITES, SPIRV_FEATURE_3D_IMAGE_WRITES, "cl_khr_3d_image_writes"},
    {IR_USES_DEPTH_IMAGES, SPIRV_FEATURE_DEPTH_IMAGES, "cl_khr_depth_images"},
    {IR_USES_SUB_GROUPS, SPIRV_FEATURE_SUB_GROUPS, "cl_khr_subgroups"},
};

/* A device of OpenCL 3.0 may have read_write images and nothing else that OpenCL C 1.2 lacks. */
const char *ir_print_build_options(const ir_module *module, const spirv_target *target) {
    if (target->opencl_c_version) return target->opencl_c_version >= 300 ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    return ir_module_uses(module) & IR_USES_READ_WRITE_IMAGES ? "-cl-std=CL3.0" : "";
}

static void print_globals(printer *out) {
    const ir_values *globals = &out->module->globals;
    bool has_addresses = false;
    for (uint32_t i = 0; i < globals->count; i++)
        has_addresses |= globals->items[i]->operand_count && (globals->items[i]->operands[0]->flags & IR_HAS_ADDRESS);

    /* Globals that point to each other are all declared before any is defined. */
    for (int is_definition = !has_addresses; is_definition <= 1; is_definition++) {
        for (uint32_t i = 0; i < globals->count; i++) {
            const ir_value *global = globals->items[i];
            if (global->type->storage == SpvStorageClassWorkgroup) continue;
            const ir_value *initial =
                global->operand_count ? global->operands[0] : ir_null(out->module, global->type->element);
            ir_append_format(out->arena, &out->body, "%s%s %s %s%s%s;\n", is_definition ? "" : "extern ",
                             ir_address_space_name(global->type->storage), c_variable_type(out, global),
                             c_name(out, global), is_definition ? " = " : "",
                             is_definition ? c_initializer(out, initial) : "");
        }
    }
}

ir_buffer ir_print(ir_module *module, const spirv_target *target, const c_hooks *hooks) {
    printer out = {.module = module, .arena = &module->arena, .target = target, .hooks = hooks};
    ir_append_format(out.arena, &out.declarations,
                     "/* Translated from SPIR-V by Ambi. */\n"
                     "#pragma clang diagnostic ignored \"-Weverything\"\n");
    ir_uses uses = ir_module_uses(module);
    for (size_t i = 0; i < IR_LENGTH(extensions); i++) {
        if ((uses & extensions[i].use) && (target->features & extensions[i].feature))
            ir_append_format(out.arena, &out.declarations, "#pragma OPENCL EXTENSION %s : enable\n",
                             extensions[i].name);
    }

    print_globals(&out);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (!module->functions.items[i]->is_kernel) c_function(&out, module->functions.items[i], NULL);
    }
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->refusal) c_function(&out, kernel->function, kernel);
    }
    ir_append(out.arena, &out.declarations, out.body.data, out.body.size);
    return out.declarations;
}
