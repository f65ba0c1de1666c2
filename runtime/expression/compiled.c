#include "runtime/expression/compiled.h"

#include "runtime/expression/error_position.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)AMBI_TYPE_BOOL == TYPE_BOOL && (int)AMBI_TYPE_DOUBLE == TYPE_DOUBLE, "the two lists are one");

/* The same on every device that allows it, so that they all add up a sum in one order. */
enum { GROUP_SIZE = 256 };

/* ---- Parsing ---- */

static void compiled_expression_destroy(object *base) {
    compiled_expression *self = (compiled_expression *)base;
    for (expression_form form = 0; form < FORMS; form++) {
        object_release((object *)self->forms[form].first);
        object_release((object *)self->forms[form].finish);
    }
    for (uint32_t i = 0; i < self->operand_count; i++) free((void *)self->operands[i].name);
    expression_free(self->parsed);
    free(self->text);
    os_mutex_destroy(&self->lock);
}

static const object_type compiled_expression_type = {"expression", sizeof(compiled_expression),
                                                     compiled_expression_destroy, NULL};

static expression_operand describe(const ambi_operand *given) {
    return (expression_operand){given->name, (expression_type)given->type, !operand_is_scalar(given),
                                given->kind == AMBI_OPERAND_CONST_HOST || given->kind == AMBI_OPERAND_CONST_VARIABLE};
}

static ambi_status parse(compiled_expression *self) {
    size_t position;
    spirv_error error;
    spirv_status status =
        expression_parse(self->text, self->operands, self->operand_count, &self->parsed, &position, &error);
    if (status != SPIRV_INVALID) return status_from_spirv(status, &error);
    error_set("%s", error.message);
    error_point_at(self->text, position);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

static ambi_status compiled_expression_open(compiled_expression *self, const char *text, const ambi_operand *operands,
                                            uint32_t count) {
    self->text = strdup(text);
    if (!self->text) return fail_host_memory();
    for (uint32_t i = 0; i < count; i++) {
        expression_operand *kept = &self->operands[self->operand_count++];
        *kept = describe(&operands[i]);
        kept->name = strdup(kept->name);
        if (!kept->name) return fail_host_memory();
    }
    TRY(parse(self));
    self->summary = expression_summarize(self->parsed);

    const ambi_device_info *info = &self->base.context->device->info;
    if (!self->summary->needs_doubles || info->has_fp64) return AMBI_OK;
    error_set("this is a double, and %s has none; use floats: 0.5f for 0.5, sqrtf(n) for sqrt(n)", info->name);
    error_point_at(text, self->summary->double_position);
    return AMBI_ERROR_UNSUPPORTED;
}

/* ---- Building ---- */

static expression_layout layout_for(const ambi_context *context, expression_form form) {
    const spirv_target *target = &context->device->facts->target;
    expression_layout layout = {target->address_bits ? target->address_bits : 64, GROUP_SIZE,
                                form == FORM_NARROW ? 1 : EXPRESSION_MAX_VECTOR_LENGTH, form != FORM_UNALIGNED,
                                context->device->info.type == AMBI_DEVICE_CPU};
    while (layout.group_size > 1 && layout.group_size > target->max_group_size) layout.group_size /= 2;
    return layout;
}

static ambi_status build(compiled_expression *self, expression_form form) {
    expression_kernels built = {.layout = layout_for(self->base.context, form)};
    spirv_output *code;
    spirv_error error;
    TRY(status_from_spirv(expression_emit(self->parsed, built.layout, &code, &error), &error));
    ambi_module *module = NULL;
    ambi_status status =
        module_load_generated(self->base.context, code, (module_label){"expression", self->text}, &module);
    spirv_output_free(code);

    if (status == AMBI_OK) status = kernel_create(module, EXPRESSION_KERNEL, &built.first);
    if (status == AMBI_OK && self->summary->has_results)
        status = kernel_create(module, EXPRESSION_FINISH_KERNEL, &built.finish);
    if (built.first) built.first->role = KERNEL_BEGINS_EXPRESSION;
    if (built.finish) built.finish->role = KERNEL_ENDS_EXPRESSION;
    if (status == AMBI_OK)
        self->forms[form] = built;
    else
        object_release((object *)built.first);
    ambi_module_release(module);
    return status;
}

ambi_status compiled_expression_kernels(compiled_expression *self, expression_form form,
                                        const expression_kernels **kernels) {
    *kernels = &self->forms[form];
    os_lock(&self->lock);
    ambi_status status = (*kernels)->first ? AMBI_OK : build(self, form);
    os_unlock(&self->lock);
    return status;
}

/* ---- Finding ---- */

typedef struct {
    const char *text;
    const ambi_operand *operands;
    uint32_t count;
} expression_key;

static bool matches(const object *item, const void *wanted) {
    const compiled_expression *self = (const compiled_expression *)item;
    const expression_key *key = wanted;
    if (self->operand_count != key->count || strcmp(self->text, key->text) != 0) return false;
    for (uint32_t i = 0; i < key->count; i++) {
        expression_operand given = describe(&key->operands[i]), kept = self->operands[i];
        if (given.type != kept.type || given.is_array != kept.is_array || given.is_const != kept.is_const ||
            strcmp(given.name, kept.name) != 0)
            return false;
    }
    return true;
}

ambi_status compiled_expression_find(ambi_context *context, const char *text, const ambi_operand *operands,
                                     uint32_t operand_count, compiled_expression **found) {
    expression_key key = {text, operands, operand_count};
    *found = object_cache_find(&context->expressions, matches, &key);
    if (*found) return AMBI_OK;
    compiled_expression *added = object_create(&compiled_expression_type, context);
    if (!added) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    os_mutex_init(&added->lock);
    ambi_status status = compiled_expression_open(added, text, operands, operand_count);
    if (status == AMBI_OK)
        *found = object_cache_add(&context->expressions, matches, &key, &added->base);
    else
        object_release(&added->base);
    return status;
}
