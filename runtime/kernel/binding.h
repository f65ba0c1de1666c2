/* A backend kernel and the arguments that it holds, so that only those that change go to the driver. */
#ifndef AMBI_RUNTIME_KERNEL_BINDING_H
#define AMBI_RUNTIME_KERNEL_BINDING_H

#include "runtime/kernel/grid.h"
#include "runtime/memory/buffer.h"
#include "runtime/module/module.h"

/* Tells one value of a parameter from another. Memory, images and samplers go by their serials, which unlike their
 * addresses are never reused. */
typedef struct {
    uint64_t value;
    uint64_t offset; /* into a buffer; UINT64_MAX if it is not known what the driver holds */
} parameter_identity;

typedef struct {
    spirv_parameter meaning;
    enum { PARAMETER_OTHER, PARAMETER_BUFFER, PARAMETER_VALUE } form; /* the last two are the kernel's own arguments */
    uint32_t index;
    parameter_identity held;
    unsigned char *bytes; /* the last value, if it is too long for an identity */
} parameter;

typedef struct {
    light_lock lock; /* held from binding_set() through the launch */
    backend_kernel *handle;
    parameter *end;     /* of `parameters` */
    size_t offset_mask; /* 0 if the offsets of views are parameters of their own */
    ambi_context *context;

    unsigned variant;
    const program *program;
    const ambi_buffer *variables; /* the module's, or NULL */
    backend_kernel_limits limits;
    parameter parameters[]; /* all that the driver sees */
} binding;

/* Builds the variant if this is its first use. The module must outlive the binding. */
ambi_status binding_create(ambi_module *module, uint32_t kernel_index, unsigned variant, binding **created);
void binding_destroy(binding *self);

/* The buffer, image or sampler that an argument names, or NULL. */
static inline object *arg_object(const ambi_arg *arg) {
    bool is_handle = arg->kind == AMBI_ARG_BUFFER || arg->kind == AMBI_ARG_IMAGE || arg->kind == AMBI_ARG_SAMPLER;
    return is_handle ? (object *)arg->as.pointer : NULL;
}

static inline bool arg_points_to_value(const ambi_arg *arg) {
    return (arg->kind == AMBI_ARG_VALUE || arg->kind == AMBI_ARG_STRUCT) && arg->number == AMBI_NUMBER_NONE;
}

/* Steps of binding_set(): the first for all but buffers and scalars, and the second for a parameter that differs. */
parameter_identity binding_identify(parameter *slot, const ambi_arg *args, const launch_grid *grid,
                                    const stream *runner);
ambi_status binding_change(binding *self, parameter *slot, const ambi_arg *args, parameter_identity wanted);

/* Brings the driver's kernel up to date with checked arguments. Unless `runner` is NULL, it also notes that the command
 * which is begun there uses them. */
static ALWAYS_INLINE ambi_status binding_set(binding *self, const ambi_arg *args, const launch_grid *grid,
                                             const stream *runner) {
    for (parameter *slot = self->parameters; slot < self->end; slot++) {
        uint32_t source = slot->meaning.source;
        parameter_identity wanted;
        if (slot->form == PARAMETER_BUFFER && LIKELY(args[source].as.pointer)) {
            const ambi_buffer *buffer = args[source].as.pointer;
            if (runner) stream_note_use(runner, &buffer->root->base.usage);
            wanted = (parameter_identity){buffer->root->storage.serial, buffer->offset & self->offset_mask};
        } else if (LIKELY(slot->form == PARAMETER_VALUE && args[source].number != AMBI_NUMBER_NONE)) {
            wanted = (parameter_identity){args[source].as.bits, 0};
        } else {
            wanted = binding_identify(slot, args, grid, runner);
        }
        if (UNLIKELY(wanted.value != slot->held.value || wanted.offset != slot->held.offset))
            TRY(binding_change(self, slot, args, wanted));
    }
    return AMBI_OK;
}

#endif
