#include "runtime/kernel/arguments.h"

#include "runtime/memory/image.h"

#include <stdlib.h>
#include <string.h>

#define WRONG(...) fail(AMBI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static const struct {
    const char *name;
    const char *remedy;
} kinds[] = {
    [0] = {"an ambi_arg of no known kind", ""},
    [AMBI_ARG_VALUE] = {"a value", "pass a number of that type, or ambi_arg_bytes()"},
    [AMBI_ARG_STRUCT] = {"a struct", "pass ambi_arg_bytes(&value, sizeof value)"},
    [AMBI_ARG_BUFFER] = {"a buffer", "pass an ambi_buffer; ambi_buffer_wrap() makes one over host memory"},
    [AMBI_ARG_LOCAL] = {"local memory", "pass ambi_arg_local(bytes)"},
    [AMBI_ARG_IMAGE] = {"an image", "pass an ambi_image"},
    [AMBI_ARG_SAMPLER] = {"a sampler", "pass an ambi_sampler"},
    [AMBI_ARG_HOST_POINTER] = {"a host pointer", ""},
    [AMBI_ARG_PARAMETER] = {"a parameter", ""},
};

const char *arg_kind_name(ambi_arg_kind kind) {
    return kinds[(size_t)kind < COUNT_OF(kinds) ? kind : 0].name;
}

ambi_status arg_check_handle(const ambi_context *context, const ambi_arg *arg) {
    switch (arg->kind) {
    case AMBI_ARG_BUFFER: return arg->as.pointer ? handle_check_in(context, arg->as.pointer, &buffer_type) : AMBI_OK;
    case AMBI_ARG_IMAGE: return handle_check_in(context, arg->as.pointer, &image_type);
    case AMBI_ARG_SAMPLER: return handle_check_in(context, arg->as.pointer, &sampler_type);
    default: return AMBI_OK;
    }
}

ambi_status arg_keep(ambi_arg *kept, const ambi_arg *given) {
    if (arg_points_to_value(given)) {
        void *bytes = malloc(given->size);
        if (!bytes) return fail_host_memory();
        *kept = *given;
        kept->as.pointer = memcpy(bytes, given->as.pointer, given->size);
        return AMBI_OK;
    }
    *kept = *given;
    if (arg_object(kept)) object_retain(arg_object(kept));
    return AMBI_OK;
}

void arg_drop(const ambi_arg *kept) {
    if (arg_points_to_value(kept))
        free((void *)kept->as.pointer);
    else
        object_release(arg_object(kept));
}

static bool is_value(ambi_arg_kind kind) {
    return kind == AMBI_ARG_VALUE || kind == AMBI_ARG_STRUCT;
}

static ambi_status check_value(const ambi_arg_info *wanted, const ambi_arg *arg) {
    if (arg->number == AMBI_NUMBER_NONE) {
        if (!arg->as.pointer) return WRONG("got a NULL pointer to its bytes");
        return arg->size == wanted->size ? AMBI_OK : WRONG("takes %zu bytes, but got %zu", wanted->size, arg->size);
    }
    if ((unsigned)arg->number > AMBI_NUMBER_FLOAT) return WRONG("%d is not an ambi_number_kind", (int)arg->number);
    bool is_scalar = wanted->kind == AMBI_ARG_VALUE && wanted->components == 1;
    bool is_float = arg->number == AMBI_NUMBER_FLOAT;
    if (is_scalar && is_float == (wanted->number == AMBI_NUMBER_FLOAT) && arg->size == wanted->size) return AMBI_OK;
    const char *long_advice = OS_ADVICE("", " to int64_t, since Windows' long has 32 bits");
    bool wants_long = is_scalar && wanted->number == AMBI_NUMBER_INT && wanted->size == 8;
    return WRONG("got a %zu-bit %s; %s%s", arg->size * 8, is_float ? "float" : "integer",
                 is_scalar ? "numbers are not converted, so cast it" : kinds[AMBI_ARG_STRUCT].remedy,
                 wants_long ? long_advice : "");
}

static ambi_status check_fit(const ambi_kernel *kernel, const spirv_arg *wanted, const ambi_buffer *buffer) {
    const char *noun = buffer->stands_for_address ? "address" : buffer->root->storage.block ? "view" : "wrapped memory";
    size_t start = buffer->start;
    if (start && wanted->alignment && start % wanted->alignment != 0)
        return WRONG("must be aligned to %zu bytes, but the %s starts %zu past that", wanted->alignment, noun,
                     start % wanted->alignment);
    uint64_t limit = kernel->rules.facts->max_constant_size;
    const ambi_buffer *bound = kernel->base.context->backend->address ? buffer : buffer->root;
    if (wanted->is_constant && bound->size > limit)
        return WRONG("got %s%zu bytes, and the device has %llu of constant memory; declare it `global const`",
                     bound == buffer ? "" : "a view of a buffer of ", bound->size, (unsigned long long)limit);
    return AMBI_OK;
}

static bool may_be_address(const ambi_arg *arg) {
    if (!is_value(arg->kind) || arg->size != sizeof(uint64_t)) return arg->kind == AMBI_ARG_HOST_POINTER;
    return arg->number == AMBI_NUMBER_INT || (arg->number == AMBI_NUMBER_NONE && arg->as.pointer);
}

static ambi_status check_image(const spirv_arg *wanted, const ambi_image *image) {
    uint32_t dimensions = image->desc.depth ? 3 : 2;
    return dimensions == wanted->image_dimensions ? AMBI_OK : WRONG("got a %uD image", dimensions);
}

static ambi_status check(const ambi_kernel *kernel, const ambi_arg_info *info, const spirv_arg *wanted,
                         const ambi_arg *arg) {
    if (is_value(info->kind) && is_value(arg->kind)) return check_value(info, arg);
    if (info->kind == AMBI_ARG_BUFFER && may_be_address(arg)) return AMBI_OK;
    if (arg->kind != info->kind) return WRONG("got %s; %s", arg_kind_name(arg->kind), kinds[info->kind].remedy);
    switch (arg->kind) {
    case AMBI_ARG_BUFFER: return arg->as.pointer ? check_fit(kernel, wanted, arg->as.pointer) : AMBI_OK;
    case AMBI_ARG_IMAGE: return check_image(wanted, arg->as.pointer);
    case AMBI_ARG_SAMPLER: return AMBI_OK;
    default: return arg->size > 0 ? AMBI_OK : WRONG("got 0 bytes of local memory");
    }
}

static ambi_status blame(const ambi_kernel *kernel, size_t index) {
    const ambi_arg_info *info = &kernel->module->args[kernel->info->index][index];
    return WRONG("kernel \"%s\", argument %zu (%s%s%s): %s", kernel->info->source_name, index, info->type_name,
                 *info->name ? " " : "", info->name, ambi_error_message());
}

ambi_status arguments_check_kept(const ambi_kernel *kernel, size_t index, const ambi_arg *arg) {
    const ambi_arg_info *info = &kernel->module->args[kernel->info->index][index];
    return check(kernel, info, &kernel->signature->args[index], arg) == AMBI_OK ? AMBI_OK : blame(kernel, index);
}

ambi_status arguments_check_one(const ambi_kernel *kernel, size_t index, const ambi_arg *arg) {
    if (arg->kind == AMBI_ARG_PARAMETER) return AMBI_OK; /* its value is checked when that is read */
    bool is_of_kind = arg->kind == kernel->module->args[kernel->info->index][index].kind;
    if (is_of_kind && arg_check_handle(kernel->base.context, arg) != AMBI_OK) return blame(kernel, index);
    return arguments_check_kept(kernel, index, arg);
}

ambi_status arguments_keep(const ambi_kernel *kernel, size_t index, const ambi_arg *arg, ambi_arg *kept) {
    const spirv_arg *wanted = &kernel->signature->args[index];
    if (wanted->kind != SPIRV_ARG_BUFFER || arg->kind == AMBI_ARG_BUFFER) return arg_keep(kept, arg);
    uint64_t address;
    memcpy(&address, arg_points_to_value(arg) ? arg->as.pointer : &arg->as, sizeof address);
    ambi_buffer *view = NULL;
    ambi_status status = address ? buffer_at_address(kernel->base.context, address, &view) : AMBI_OK;
    if (status == AMBI_ERROR_OUT_OF_HOST_MEMORY) return status;
    if (view) status = check_fit(kernel, wanted, view);
    if (status == AMBI_ERROR_NOT_FOUND && arg->kind == AMBI_ARG_HOST_POINTER)
        error_set("got a host pointer; %s (%s)", kinds[AMBI_ARG_BUFFER].remedy, ambi_error_message());
    if (status == AMBI_OK)
        *kept = ambi_arg_buffer(view);
    else
        object_release((object *)view);
    return status == AMBI_OK ? AMBI_OK : blame(kernel, index);
}

/* As a variant with a block of its own lays it out. */
static size_t local_size_in_block(const ambi_kernel *kernel, const ambi_arg *args) {
    return kernel->own_local_size + args_local_size(args, kernel->arg_count, SPIRV_LOCAL_ALIGNMENT);
}

unsigned arguments_local_variant(const ambi_kernel *kernel, const ambi_arg *args) {
    const spirv_target *target = &kernel->rules.facts->target;
    if (!target->large_local_memory) return 0;
    size_t total = local_size_in_block(kernel, args);
    if (total == kernel->own_local_size || total < target->local_memory) return 0;
    return total <= variant_local_size(target, VARIANT_HALF_LOCAL) ? VARIANT_HALF_LOCAL : VARIANT_ALL_LOCAL;
}

ambi_status arguments_check_local_memory(const ambi_kernel *kernel, const ambi_arg *args) {
    size_t total = kernel->rules.facts->target.large_local_memory
                       ? local_size_in_block(kernel, args)
                       : kernel->rules.limits.local_memory_size + args_local_size(args, kernel->arg_count, 1);
    if (total <= kernel->rules.facts->local_memory_size) return AMBI_OK;
    return WRONG("kernel \"%s\" would use %zu bytes of local memory, and the device has %llu",
                 kernel->info->source_name, total, (unsigned long long)kernel->rules.facts->local_memory_size);
}

ambi_status arguments_refuse_list(const ambi_kernel *kernel, size_t count) {
    const spirv_kernel *signature = kernel->signature;
    if (count == signature->arg_count) return WRONG("ambi_launch: `args` is NULL");
    error_set("kernel \"%s\" got %zu arguments, but takes %u: (", kernel->info->source_name, count,
              signature->arg_count);
    for (uint32_t i = 0; i < signature->arg_count; i++)
        error_append("%s%s", i ? ", " : "", signature->args[i].type_name);
    error_append(")");
    return AMBI_ERROR_INVALID_ARGUMENT;
}

static argument_rule rule_for(const backend_device *facts, const spirv_arg *arg) {
    if (arg->kind == SPIRV_ARG_BUFFER)
        return (argument_rule){RULE_BUFFER, .size = arg->is_constant ? facts->max_constant_size : UINT64_MAX,
                               .alignment_mask = arg->alignment ? arg->alignment - 1 : 0};
    if (arg->kind != SPIRV_ARG_VALUE || arg->number.components != 1) return (argument_rule){.form = RULE_OTHER};
    return (argument_rule){RULE_SCALAR, arg->number.kind == SPIRV_NUMBER_FLOAT ? AMBI_NUMBER_FLOAT : AMBI_NUMBER_INT,
                           .size = arg->size};
}

ambi_status arguments_make_rules(ambi_kernel *kernel) {
    const backend_device *facts = kernel->rules.facts;
    kernel->argument_rules = calloc(kernel->arg_count + 1, sizeof *kernel->argument_rules);
    if (!kernel->argument_rules) return fail_host_memory();
    kernel->may_exceed_local_memory = kernel->rules.limits.local_memory_size > facts->local_memory_size;
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        kernel->argument_rules[i] = rule_for(facts, &kernel->signature->args[i]);
        kernel->may_exceed_local_memory |= kernel->signature->args[i].kind == SPIRV_ARG_LOCAL;
    }
    return AMBI_OK;
}

unsigned arguments_variant(const ambi_kernel *kernel, const ambi_arg *args) {
    unsigned variant = arguments_local_variant(kernel, args);
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        const ambi_buffer *buffer = args[i].kind == AMBI_ARG_BUFFER ? args[i].as.pointer : NULL;
        if (buffer) variant |= variant_for(kernel, buffer->offset, buffer->root->storage.slab_size);
    }
    return variant;
}
