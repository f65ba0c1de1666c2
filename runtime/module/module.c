/* Loading modules. */
#include "runtime/module/module.h"

#include "base/file.h"
#include "runtime/api/descriptor.h"
#include "runtime/trace/trace.h"
#include "spirv/fusion/fusion.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Stops the reading of a device file or an endless pipe. spirv/ has the real limit. */
#define FILE_LIMIT ((size_t)1 << 30)

static void module_destroy(object *base) {
    ambi_module *self = (ambi_module *)base;
    module_destroy_programs(self);
    object_release((object *)self->variables);
    module_forget_description(self);
    spirv_summaries_free(self->summaries);
    spirv_module_free(self->ir);
    free(self->values);
    free((void *)self->label.title);
    os_mutex_destroy(&self->lock);
}

const object_type module_type = {"module", sizeof(ambi_module), module_destroy, NULL};

static ambi_status check_constant(const spirv_reflection *reflection, const ambi_constant *given) {
    for (uint32_t i = 0; i < reflection->constant_count; i++) {
        const spirv_constant *declared = &reflection->constants[i];
        if (declared->id != given->id) continue;
        if (given->size == declared->size && given->value) return AMBI_OK;
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "specialisation constant %u takes %zu bytes, but got %zu", given->id,
                    declared->size, given->value ? given->size : 0);
    }
    error_set("the module has no specialisation constant %u; it has%s", given->id,
              reflection->constant_count ? ":" : " none");
    for (uint32_t i = 0; i < reflection->constant_count; i++) error_append(" %u", reflection->constants[i].id);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

static ambi_status take_constants(ambi_module *self, const ambi_module_desc *desc) {
    if (desc->constant_count == 0) return AMBI_OK;
    REQUIRE(desc->constants);
    self->values = calloc(desc->constant_count, sizeof *self->values);
    if (!self->values) return fail_host_memory();
    for (size_t i = 0; i < desc->constant_count; i++) {
        const ambi_constant *given = &desc->constants[i];
        TRY(check_constant(self->reflection, given));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (self->values[earlier].id == given->id)
                return fail(AMBI_ERROR_INVALID_ARGUMENT, "specialisation constant %u is given twice", given->id);
        spirv_constant_value *value = &self->values[self->value_count++];
        *value = (spirv_constant_value){.id = given->id, .size = given->size};
        memcpy(&value->bits, given->value, given->size);
    }
    return AMBI_OK;
}

#define SAME_MATH(name) _Static_assert((int)AMBI_MATH_##name == (int)SPIRV_MATH_##name, #name " differs")
SAME_MATH(CONTRACT);
SAME_MATH(MAD);
SAME_MATH(NO_SIGNED_ZEROS);
SAME_MATH(FINITE);
SAME_MATH(UNSAFE);
SAME_MATH(FLUSH_DENORMALS);
SAME_MATH(ROUNDED_DIVISION);

static ambi_status take_math(ambi_module *self, uint64_t math) {
    if (!math) return AMBI_OK;
    TRY(descriptor_check_flags(math, SPIRV_MATH_ALL, "ambi_module_desc"));
    spirv_module *copy;
    spirv_error error;
    TRY(status_from_spirv(spirv_link(&(spirv_link_input){self->ir, .math = (uint32_t)math}, 1, &copy, &error), &error));
    spirv_module_free(self->ir);
    self->ir = copy;
    return AMBI_OK;
}

static ambi_status module_open(ambi_module *self, const ambi_module_desc *desc) {
    ambi_module_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_module_desc, &wanted, desc));
    TRY(take_math(self, wanted.math));
    self->reflection = spirv_reflect(self->ir);
    TRY(take_constants(self, &wanted));
    if (self->value_count > 0) { /* they may set a kernel's group size, or the size of an argument */
        spirv_module *specialised;
        spirv_error error;
        TRY(status_from_spirv(spirv_specialize(self->ir, self->values, self->value_count, &specialised, &error),
                              &error));
        spirv_module_free(self->ir);
        self->ir = specialised;
        self->reflection = spirv_reflect(self->ir);
    }
    TRY(module_describe(self));
    return self->base.context ? module_build(self) : AMBI_OK;
}

/* It owns `ir`, also if it fails. */
static ambi_status create(ambi_context *context, spirv_module *ir, const ambi_module_desc *desc, module_label label,
                          ambi_module **module) {
    ambi_module *self = object_create(&module_type, context);
    if (!self) {
        spirv_module_free(ir);
        return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    }
    os_mutex_init(&self->lock);
    self->ir = ir;
    /* If memory is short, a trace does without the title. */
    self->label = (module_label){label.origin, label.title && trace_is_on() ? strdup(label.title) : NULL};
    ambi_status status = module_open(self, desc);
    *module = object_publish(&self->base, status);
    return status;
}

static ambi_status load(ambi_context *context, const void *bytes, size_t size, const ambi_module_desc *desc,
                        module_label label, ambi_module **module) {
    spirv_module *ir;
    spirv_error error;
    *module = NULL;
    TRY(status_from_spirv(spirv_read(bytes, size, &ir, &error), &error));
    return create(context, ir, desc, label, module);
}

ambi_status module_load_generated(ambi_context *context, const spirv_output *code, module_label label,
                                  ambi_module **module) {
    ambi_module_desc desc = {.size = sizeof desc, .math = code->math};
    return load(context, code->code, code->size, &desc, label, module);
}

ambi_status module_take_generated(ambi_context *context, spirv_module *ir, module_label label, ambi_module **module) {
    return create(context, ir, NULL, label, module);
}

ambi_status ambi_module_load(ambi_context *context, const void *bytes, size_t size, const ambi_module_desc *desc,
                             ambi_module **module) {
    REQUIRE_RESULT(module);
    if (context) TRY(handle_enter(context, &context_type));
    if (size > 0) REQUIRE(bytes);
    return load(context, bytes, size, desc, (module_label){0}, module);
}

ambi_status ambi_module_load_file(ambi_context *context, const char *path, const ambi_module_desc *desc,
                                  ambi_module **module) {
    REQUIRE_RESULT(module);
    REQUIRE(path);
    void *bytes;
    size_t size;
    int error = file_read(path, FILE_LIMIT, &bytes, &size);
    if (error == ENOMEM) return fail_host_memory();
    if (error) return fail(AMBI_ERROR_IO, "cannot read %s: %s", path, strerror(error));
    ambi_status status = ambi_module_load(context, bytes, size, desc, module);
    free(bytes);
    if (status != AMBI_OK) error_set("%s: %s", path, ambi_error_message());
    return status;
}

ambi_status ambi_module_link(ambi_context *context, ambi_module *const *modules, size_t count,
                             const ambi_module_desc *desc, ambi_module **linked) {
    REQUIRE_RESULT(linked);
    if (context) TRY(handle_enter(context, &context_type));
    if (count == 0) return fail(AMBI_ERROR_INVALID_ARGUMENT, "there is no module to link");
    REQUIRE(modules);
    for (size_t i = 0; i < count; i++) TRY(handle_check(modules[i], &module_type));

    spirv_link_input *inputs = calloc(count, sizeof *inputs);
    if (!inputs) return fail_host_memory();
    for (size_t i = 0; i < count; i++)
        inputs[i] = (spirv_link_input){modules[i]->ir, .constants = modules[i]->values,
                                       .constant_count = modules[i]->value_count};
    spirv_module *ir;
    spirv_error error;
    spirv_status status = spirv_link(inputs, count, &ir, &error);
    free(inputs);
    TRY(status_from_spirv(status, &error));
    return create(context, ir, desc, (module_label){0}, linked);
}

static const char *first_refusal_if_all(const spirv_reflection *reflection, const spirv_output *code) {
    for (uint32_t i = 0; i < reflection->kernel_count; i++)
        if (code->kernels[i].entry) return NULL;
    return reflection->kernel_count ? code->kernels[0].refusal : NULL;
}

ambi_status ambi_module_translate(const ambi_module *module, const ambi_device_info *device_info, char **text) {
    REQUIRE_RESULT(text);
    TRY(handle_check(module, &module_type));
    REQUIRE(device_info);
    const device *chosen;
    TRY(devices_find(device_info, &chosen));
    spirv_target target = chosen->facts->target;
    target.large_local_memory = 0; /* such code is right only once the backend has patched it */
    spirv_options options = {.format = SPIRV_FORMAT_OPENCL_C,
                             .target = &target,
                             .constants = module->values,
                             .constant_count = module->value_count,
                             .variables = !(target.features & SPIRV_FEATURE_PROGRAM_VARIABLES)};
    spirv_output *code;
    spirv_error error;
    TRY(status_from_spirv(spirv_emit(module->ir, &options, &code, &error), &error));

    const char *refusal = first_refusal_if_all(module->reflection, code);
    ambi_status status = AMBI_OK;
    if (refusal)
        status = fail(AMBI_ERROR_UNSUPPORTED, "kernel \"%s\" cannot run on %s: %s", module->kernels[0].name,
                      device_info->name, refusal);
    else
        *text = strdup(code->code);
    if (!refusal && !*text) status = fail_host_memory();
    spirv_output_free(code);
    return status;
}

ambi_status ambi_module_retain(ambi_module *module) {
    return handle_retain(module, &module_type);
}

ambi_status ambi_module_release(ambi_module *module) {
    return handle_release(module, &module_type);
}
