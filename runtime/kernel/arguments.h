/* Checks a launch's arguments against the kernel's signature. Drivers accept several mistakes, and compute nonsense. */
#ifndef AMBI_RUNTIME_KERNEL_ARGUMENTS_H
#define AMBI_RUNTIME_KERNEL_ARGUMENTS_H

#include "runtime/kernel/kernel.h"

/* What the usual argument for a parameter looks like. arguments_check_one() judges any that does not. */
typedef struct argument_rule {
    enum { RULE_OTHER, RULE_BUFFER, RULE_SCALAR } form;
    ambi_number_kind number;
    uint64_t size; /* of a scalar; for a buffer, the most that its root may have */
    size_t alignment_mask;
} argument_rule;

/* What a launch's buffers ask of it. */
typedef struct {
    unsigned variant;
    bool needs_ordering; /* see buffer_order() */
    bool has_stand_ins;  /* addresses or parameters, of which the two above say nothing */
} argument_needs;

const char *arg_kind_name(ambi_arg_kind kind); /* "a buffer" */

/* Fails if it names an object that is not a handle of the context. */
ambi_status arg_check_handle(const ambi_context *context, const ambi_arg *arg);

/* A kept argument owns a copy of its bytes, or a reference to its object. A failure leaves `kept` alone. */
ambi_status arg_keep(ambi_arg *kept, const ambi_arg *given);
void arg_drop(const ambi_arg *kept);

ambi_status arguments_make_rules(ambi_kernel *kernel);
ambi_status arguments_check_one(const ambi_kernel *kernel, size_t index, const ambi_arg *arg);
ambi_status arguments_check_local_memory(const ambi_kernel *kernel, const ambi_arg *args);

/* For what a parameter holds, whose object need have no handle. */
ambi_status arguments_check_kept(const ambi_kernel *kernel, size_t index, const ambi_arg *arg);

/* arg_keep() for a checked argument, which makes a buffer of an address. */
ambi_status arguments_keep(const ambi_kernel *kernel, size_t index, const ambi_arg *arg, ambi_arg *kept);

/* For a list that has the wrong count, or is NULL. */
ambi_status arguments_refuse_list(const ambi_kernel *kernel, size_t count) COLD;

static inline unsigned variant_for(const ambi_kernel *kernel, uint64_t offset, uint64_t slab_size) {
    if (LIKELY(!offset && slab_size < FOUR_GIB)) return 0;
    return ((offset ? VARIANT_VIEWS : 0U) | (slab_size >= FOUR_GIB ? VARIANT_LARGE : 0U)) & kernel->needed_variants;
}

/* For arguments that have been checked. */
unsigned arguments_variant(const ambi_kernel *kernel, const ambi_arg *args);
unsigned arguments_local_variant(const ambi_kernel *kernel, const ambi_arg *args); /* the part for local ones */

static ALWAYS_INLINE bool argument_is_usual(const ambi_context *context, const argument_rule *rule,
                                            const ambi_arg *arg) {
    const ambi_buffer *buffer = arg->as.pointer;
    if (rule->form == RULE_BUFFER)
        return LIKELY(arg->kind == AMBI_ARG_BUFFER) && handle_is_in(context, buffer, &buffer_type) &&
               LIKELY(!(buffer->start & rule->alignment_mask)) && LIKELY(buffer->root->size <= rule->size);
    return LIKELY(rule->form == RULE_SCALAR) && LIKELY(arg->kind == AMBI_ARG_VALUE) &&
           LIKELY(arg->number == rule->number) && LIKELY(arg->size == rule->size);
}

static ALWAYS_INLINE ambi_status arguments_check(const ambi_kernel *kernel, const ambi_arg *args, size_t count,
                                                 const stream *runner, argument_needs *needs) {
    if (UNLIKELY(count != kernel->arg_count || (!args && count > 0))) return arguments_refuse_list(kernel, count);
    const argument_rule *rule = kernel->argument_rules;
    uint64_t offsets = 0, slab_sizes = 0, earlier_streams = 0; /* each is the OR of all buffers' */
    for (size_t i = 0; i < count; i++, rule++) {
        if (UNLIKELY(!argument_is_usual(kernel->base.context, rule, &args[i]))) {
            TRY(arguments_check_one(kernel, i, &args[i]));
            needs->has_stand_ins |=
                rule->form == RULE_BUFFER ? args[i].kind != AMBI_ARG_BUFFER : args[i].kind == AMBI_ARG_PARAMETER;
            if (args[i].kind != AMBI_ARG_BUFFER || !args[i].as.pointer) continue;
        }
        if (rule->form != RULE_BUFFER) continue;
        const ambi_buffer *buffer = args[i].as.pointer;
        offsets |= buffer->offset;
        slab_sizes |= buffer->root->storage.slab_size;
        earlier_streams |= buffer->root->storage.inherited.streams;
    }
    needs->variant = variant_for(kernel, offsets, slab_sizes);
    needs->needs_ordering = (earlier_streams & ~stream_own_bit(runner)) | kernel->follows_pointers;
    if (LIKELY(!kernel->may_exceed_local_memory)) return AMBI_OK;
    needs->variant |= arguments_local_variant(kernel, args);
    return arguments_check_local_memory(kernel, args);
}

#endif
