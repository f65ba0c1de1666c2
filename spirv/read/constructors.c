/* Finds the constructors of C++ globals. Producers lose LLVM's list of them, and give the execution mode Initializer to
 * some or to none, so clang's names are all there is to go by. */
#include "spirv/read/reader.h"

#include <stdlib.h>
#include <string.h>

/* In the order that they run: of globals with a priority, of templates' and inline ones, and of a file's others. */
static const char *const prefixes[] = {"_GLOBAL__I_", "__cxx_global_var_init", "_GLOBAL__sub_I_"};

bool ir_is_constructor_name(const char *name) {
    for (size_t i = 0; i < IR_LENGTH(prefixes); i++) {
        if (read_after_prefix(name, prefixes[i])) return true;
    }
    return false;
}

uint64_t ir_constructor_priority(const char *name) {
    const char *priority = read_after_prefix(name, prefixes[0]);
    return priority ? strtoull(priority, NULL, 10) : UINT64_MAX;
}

static bool may_construct(const ir_function *function) {
    return function->name && !function->parameters.count && function->result->kind == IR_VOID &&
           ir_is_constructor_name(function->name);
}

/* They become kernels ahead of the binary's own. */
static void add_kernels(const reader *in, ir_functions candidates, uint32_t first_kernel) {
    ir_module *module = in->module;
    uint32_t own_count = module->kernels.count - first_kernel;
    ir_kernel **own = IR_NEW(&module->arena, ir_kernel *, own_count);
    for (uint32_t i = 0; i < own_count; i++) own[i] = module->kernels.items[first_kernel + i];
    module->kernels.count = first_kernel;
    for (size_t rank = 0; rank < IR_LENGTH(prefixes); rank++) {
        for (uint32_t i = 0; i < candidates.count; i++) {
            ir_function *function = candidates.items[i];
            if (!read_after_prefix(function->name, prefixes[rank])) continue;
            ir_add_kernel(function, function->name)->is_constructor = true;
        }
    }
    for (uint32_t i = 0; i < own_count; i++) IR_PUSH(&module->arena, module->kernels, own[i]);
}

void read_constructors(const reader *in, uint32_t first_kernel) {
    ir_module *module = in->module;
    for (uint32_t i = first_kernel; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->function->parameters.count)
            kernel->is_constructor |= ir_is_constructor_name(kernel->name);
        else if (kernel->is_constructor)
            kernel->refusal = "is an initializer, yet has parameters";
    }
    ir_functions candidates = {0};
    for (uint32_t i = 0; i < in->declarations.count; i++) {
        const details *about = in->declarations.items[i]->about;
        bool is_unused = about->function && !about->is_called && !about->modes;
        if (is_unused && may_construct(about->function)) IR_PUSH(&module->arena, candidates, about->function);
    }
    if (candidates.count) add_kernels(in, candidates, first_kernel);
}
