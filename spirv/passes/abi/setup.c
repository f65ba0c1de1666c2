/* Gathers what has to run once, before any of a module's kernels, into one kernel. */
#include "spirv/passes/abi/abi.h"

void ir_add_setup(ir_module *module, ir_function *relocation) {
    ir_functions steps = {0};
    const char *refusal = NULL;
    if (relocation) IR_PUSH(&module->arena, steps, relocation);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->is_constructor) continue;
        IR_PUSH(&module->arena, steps, kernel->function);
        if (!refusal) refusal = kernel->refusal;
    }
    if (!steps.count) return;

    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_builder builder = ir_at_end(ir_add_block(function));
    for (uint32_t i = 0; !refusal && i < steps.count; i++) ir_build_call(&builder, steps.items[i], NULL);
    ir_build_return(&builder, NULL);
    ir_order_blocks(function);
    module->setup = ir_add_kernel(function, "ambi_setup");
    module->setup->refusal = refusal;
    ir_order_functions(module);
    if (ir_separate_kernels(module)) ir_order_functions(module);
}

void ir_refuse_unconstructed(ir_module *module) {
    if (!module->setup || !module->setup->refusal) return;
    const char *reason =
        ir_format(&module->arena, "uses program-scope variables, whose constructor %s", module->setup->refusal);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->refusal && kernel->uses_variables) kernel->refusal = reason;
    }
    ir_drop_refused(module);
}
