/* Makes a module that stays linkable ready to be written. */
#include "spirv/passes/abi/abi.h"

#include <string.h>

static void become_refusal(ir_function *function, const char *reason) {
    ir_module *module = function->module;
    ir_function *import = ir_new_function(module, ir_plain_type(module, IR_VOID));
    import->name = ir_format(&module->arena, IR_REFUSAL_PREFIX "%s", reason);
    function->refusal = NULL;
    function->blocks.count = function->variables.count = 0;
    ir_builder builder = ir_at_end(ir_add_block(function));
    ir_build_call(&builder, import, NULL);
    ir_build(&builder, SpvOpUnreachable, NULL, 0, NULL);
    ir_order_blocks(function);
}

void ir_keep_refusals(ir_module *module) {
    for (uint32_t k = 0; k < module->kernels.count; k++) {
        ir_kernel *kernel = module->kernels.items[k];
        if (!kernel->refusal) continue;
        const ir_function *refused = kernel->function; /* another kernel may share it */
        kernel->function = ir_new_function(module, refused->result);
        for (uint32_t i = 0; i < refused->parameters.count; i++)
            IR_PUSH(&module->arena, kernel->function->parameters, ir_copy_value(module, refused->parameters.items[i]));
        become_refusal(kernel->function, kernel->refusal);
        kernel->kept_refusal = kernel->refusal;
        kernel->refusal = NULL;
    }
    for (uint32_t i = 0; i < module->exports.count; i++) {
        ir_function *function = module->exports.items[i];
        if (function->refusal) become_refusal(function, function->refusal);
    }
    ir_order_functions(module);
}

void ir_keep_kernel_names(ir_module *module) {
    ir_table used = {0};
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        void **holder = ir_table_slot(&module->arena, &used, kernel->name, strlen(kernel->name));
        kernel->entry = *holder ? ir_format(&module->arena, "%s.%u", kernel->name, i) : kernel->name;
        *holder = kernel;
    }
}
