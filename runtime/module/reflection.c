/* What a module contains, in the public API's terms. */
#include "runtime/module/module.h"
#include "runtime/module/names.h"

#include <stdlib.h>
#include <string.h>

static const ambi_number_kind number_kinds[] = {
    [SPIRV_NUMBER_NONE] = AMBI_NUMBER_NONE,
    [SPIRV_NUMBER_BOOL] = AMBI_NUMBER_BOOL,
    [SPIRV_NUMBER_INT] = AMBI_NUMBER_INT,
    [SPIRV_NUMBER_FLOAT] = AMBI_NUMBER_FLOAT,
};

static ambi_arg_info describe_arg(const spirv_arg *arg) {
    static const ambi_arg_kind kinds[] = {
        [SPIRV_ARG_VALUE] = AMBI_ARG_VALUE,   [SPIRV_ARG_STRUCT] = AMBI_ARG_STRUCT,
        [SPIRV_ARG_BUFFER] = AMBI_ARG_BUFFER, [SPIRV_ARG_LOCAL] = AMBI_ARG_LOCAL,
        [SPIRV_ARG_IMAGE] = AMBI_ARG_IMAGE,   [SPIRV_ARG_SAMPLER] = AMBI_ARG_SAMPLER,
    };
    bool is_memory = arg->kind == SPIRV_ARG_BUFFER || arg->kind == SPIRV_ARG_IMAGE;
    unsigned access = (arg->may_read ? AMBI_ACCESS_READ : 0U) | (arg->may_write ? AMBI_ACCESS_WRITE : 0U);
    return (ambi_arg_info){
        .name = arg->name,
        .type_name = arg->type_name,
        .kind = kinds[arg->kind],
        .access = (ambi_access)(is_memory ? access : 0),
        .number = number_kinds[arg->number.kind],
        .bits = arg->number.bits,
        .components = arg->number.components,
        .size = arg->size,
        .alignment = arg->alignment,
    };
}

static ambi_status describe_kernel(ambi_module *self, uint32_t index) {
    const spirv_kernel *kernel = &self->reflection->kernels[index];
    ambi_kernel_info *info = &self->kernels[index];
    *info = (ambi_kernel_info){
        .name = kernel->name,
        .index = index,
        .arg_count = kernel->arg_count,
        .required_sub_group_size = kernel->required_sub_group_size,
        .source_name = source_name_of(kernel->name),
        .math = kernel->math,
    };
    self->source_names[index] = info->source_name;
    memcpy(info->required_group_size, kernel->required_group_size, sizeof info->required_group_size);
    self->args[index] = calloc(kernel->arg_count + 1, sizeof(ambi_arg_info));
    if (!self->args[index] || !info->source_name) return fail_host_memory();
    for (uint32_t i = 0; i < kernel->arg_count; i++) self->args[index][i] = describe_arg(&kernel->args[i]);
    return AMBI_OK;
}

ambi_status module_describe(ambi_module *self) {
    const spirv_reflection *reflection = self->reflection;
    self->info = (ambi_module_info){
        .producer = reflection->producer,
        .spirv_version = reflection->version,
        .address_bits = reflection->address_bits,
        .kernel_count = reflection->kernel_count,
        .constant_count = reflection->constant_count,
        .variable_count = reflection->variable_count,
    };
    self->kernels = calloc(reflection->kernel_count + 1, sizeof *self->kernels);
    self->args = calloc(reflection->kernel_count + 1, sizeof *self->args);
    self->source_names = calloc(reflection->kernel_count + 1, sizeof *self->source_names);
    self->constants = calloc(reflection->constant_count + 1, sizeof *self->constants);
    self->named_variables = calloc(reflection->variable_count + 1, sizeof *self->named_variables);
    if (!self->kernels || !self->args || !self->source_names || !self->constants || !self->named_variables)
        return fail_host_memory();

    for (uint32_t i = 0; i < reflection->kernel_count; i++) TRY(describe_kernel(self, i));
    for (uint32_t i = 0; i < reflection->constant_count; i++) {
        const spirv_constant *constant = &reflection->constants[i];
        self->constants[i] = (ambi_constant_info){constant->name, constant->id, number_kinds[constant->number.kind],
                                                  constant->size, constant->default_bits};
    }
    for (uint32_t i = 0; i < reflection->variable_count; i++) {
        const spirv_variable *variable = &reflection->variables[i];
        self->named_variables[i] = (ambi_variable_info){variable->name,      source_name_of(variable->name),
                                                        variable->type_name, variable->size,
                                                        variable->alignment, variable->is_fixed};
        if (!self->named_variables[i].source_name) return fail_host_memory();
    }
    return AMBI_OK;
}

void module_forget_description(ambi_module *self) {
    for (uint32_t i = 0; self->args && i < self->info.kernel_count; i++) free(self->args[i]);
    for (uint32_t i = 0; self->kernels && i < self->info.kernel_count; i++) free((char *)self->kernels[i].source_name);
    for (uint32_t i = 0; self->named_variables && i < self->info.variable_count; i++)
        free((char *)self->named_variables[i].source_name);
    free(self->args);
    free((void *)self->source_names);
    free(self->kernels);
    free(self->constants);
    free(self->named_variables);
}

static ambi_status check_index(const char *what, uint32_t index, uint32_t count) {
    return index < count ? AMBI_OK
                         : fail(AMBI_ERROR_INVALID_ARGUMENT, "there is no %s %u: the count is %u", what, index, count);
}

ambi_status ambi_module_get_info(const ambi_module *module, const ambi_module_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(module, &module_type));
    *info = &module->info;
    return AMBI_OK;
}

ambi_status ambi_module_get_kernel(const ambi_module *module, uint32_t index, const ambi_kernel_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(module, &module_type));
    TRY(check_index("kernel", index, module->info.kernel_count));
    *info = &module->kernels[index];
    return AMBI_OK;
}

ambi_status ambi_module_find_kernel(const ambi_module *module, const char *name, const ambi_kernel_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(module, &module_type));
    REQUIRE(name);
    uint32_t index;
    const ambi_kernel_info *all = module->kernels;
    name_list names = {"kernel", &all->name, &all->source_name, sizeof *all, module->info.kernel_count};
    TRY(find_by_name(names, name, &index));
    *info = &module->kernels[index];
    return AMBI_OK;
}

ambi_status ambi_module_get_arg(const ambi_module *module, uint32_t kernel_index, uint32_t index,
                                const ambi_arg_info **info) {
    REQUIRE_RESULT(info);
    const ambi_kernel_info *kernel;
    TRY(ambi_module_get_kernel(module, kernel_index, &kernel));
    TRY(check_index("argument", index, kernel->arg_count));
    *info = &module->args[kernel_index][index];
    return AMBI_OK;
}

ambi_status ambi_module_get_constant(const ambi_module *module, uint32_t index, const ambi_constant_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(module, &module_type));
    TRY(check_index("constant", index, module->info.constant_count));
    *info = &module->constants[index];
    return AMBI_OK;
}

ambi_status ambi_module_get_variable(const ambi_module *module, uint32_t index, const ambi_variable_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(module, &module_type));
    TRY(check_index("variable", index, module->info.variable_count));
    *info = &module->named_variables[index];
    return AMBI_OK;
}
