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
    /* A buffer and a value are among a launch's args. */
    enum { PARAMETER_OTHER, PARAMETER_BUFFER, PARAMETER_VALUE, PARAMETER_OF_STREAM } form;
    uint32_t index;
    parameter_identity held;
    unsigned char *bytes; /* the last value, if it is too long for an identity */
} driver_parameter;

typedef struct binding {
    light_lock lock; /* held from binding_set() through the launch */
    backend_kernel *handle;
    driver_parameter *end; /* of `parameters` */
    size_t offset_mask;    /* 0 if the offsets of views are parameters of their own */
    ambi_context *context;

    unsigned variant;
    const program *program;
    const ambi_buffer *variables; /* the module's, or NULL */
    backend_kernel_limits limits;
    _Atomic(struct binding *) fitted; /* its own; for groups that this one has no room for */
    uint64_t named_version;           /* see address_book_name_allocations() */
    driver_parameter parameters[];    /* all that the driver sees */
} binding;

/* Builds the variant if this is its first use. The module must outlive the binding. */
ambi_status binding_create(ambi_module *module, uint32_t kernel_index, unsigned variant, binding **created);
void binding_destroy(binding *self);

/* Gives the binding in `slot`, which it first fills if that is empty. */
ambi_status binding_get(_Atomic(binding *) *slot, ambi_module *module, uint32_t kernel_index, unsigned variant,
                        binding **found);

/* The buffer, image or sampler that an argument names, or NULL. */
static inline object *arg_object(const ambi_arg *arg) {
    bool is_handle = arg->kind == AMBI_ARG_BUFFER || arg->kind == AMBI_ARG_IMAGE || arg->kind == AMBI_ARG_SAMPLER;
    return is_handle ? (object *)arg->as.pointer : NULL;
}

static inline bool arg_points_to_value(const ambi_arg *arg) {
    return (arg->kind == AMBI_ARG_VALUE || arg->kind == AMBI_ARG_STRUCT) && arg->number == AMBI_NUMBER_NONE;
}

/* The sizes of the local ones among the first `count`, each rounded up to a unit. The sum stops at SIZE_MAX / 2. */
size_t args_local_size(const ambi_arg *args, uint32_t count, size_t unit);

static inline bool parameter_holds(const driver_parameter *slot, parameter_identity wanted) {
    return ((wanted.value ^ slot->held.value) | (wanted.offset ^ slot->held.offset)) == 0; /* one jump, not two */
}

ambi_status binding_forget(binding *self, driver_parameter *slot, ambi_status failure) COLD;

/* Gives the driver an argument, which may point to the parameter's identity. */
static ALWAYS_INLINE ambi_status binding_send(binding *self, driver_parameter *slot, parameter_identity wanted,
                                              backend_argument argument) {
    slot->held = wanted;
    ambi_status status = self->context->backend->set_argument(self->handle, slot->index, &argument);
    return LIKELY(status == AMBI_OK) ? AMBI_OK : binding_forget(self, slot, status);
}

/* binding_set() for a parameter that is neither a buffer nor a scalar. */
ambi_status binding_set_other(binding *self, driver_parameter *slot, const ambi_arg *args, const launch_grid *grid,
                              const stream *runner);

/* Brings the driver's kernel up to date with checked arguments. Unless `runner` is NULL, it also notes that the command
 * which is begun there uses them. */
static ALWAYS_INLINE ambi_status binding_set(binding *self, const ambi_arg *args, const launch_grid *grid,
                                             const stream *runner) {
    for (driver_parameter *slot = self->parameters; slot < self->end; slot++) {
        uint32_t source = slot->meaning.source;
        if (slot->form == PARAMETER_BUFFER && LIKELY(args[source].as.pointer)) {
            const ambi_buffer *buffer = args[source].as.pointer;
            ambi_buffer *root = buffer->root;
            if (runner) stream_note_use(runner, &root->base.usage);
            parameter_identity wanted = {root->storage.serial, buffer->offset & self->offset_mask};
            if (parameter_holds(slot, wanted)) continue;
            TRY(binding_send(self, slot, wanted,
                             (backend_argument){AMBI_ARG_BUFFER, 0, wanted.offset, root->storage.memory}));
        } else if (LIKELY(slot->form == PARAMETER_VALUE && args[source].number != AMBI_NUMBER_NONE)) {
            parameter_identity wanted = {args[source].as.bits, 0};
            if (parameter_holds(slot, wanted)) continue;
            TRY(binding_send(self, slot, wanted,
                             (backend_argument){AMBI_ARG_VALUE, args[source].size, 0, &slot->held.value}));
        } else {
            TRY(binding_set_other(self, slot, args, grid, runner));
        }
    }
    return AMBI_OK;
}

/* The backend's launch(), with what a driver needs beside it if the kernel follows pointers. */
ambi_status binding_launch_with_pointers(binding *self, backend_queue *queue, const backend_grid *grid,
                                         backend_event **timed);

#endif
