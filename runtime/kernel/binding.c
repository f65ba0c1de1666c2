#include "runtime/kernel/binding.h"

#include "runtime/core/kernel_faults.h"
#include "runtime/memory/address_book.h"
#include "runtime/memory/image.h"
#include "runtime/memory/live_buffers.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a scalar is read from the first bytes of ambi_arg.as.bits");

#define UNKNOWN_IDENTITY ((parameter_identity){0, UINT64_MAX})

size_t args_local_size(const ambi_arg *args, uint32_t count, size_t unit) {
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (args[i].kind != AMBI_ARG_LOCAL) continue;
        if (args[i].size > SIZE_MAX / 2 - total) return SIZE_MAX / 2;
        total = smaller(total + (args[i].size + unit - 1) / unit * unit, SIZE_MAX / 2);
    }
    return total;
}

/* ---- Setting ---- */

/* A long value's identity is a count of its changes. */
static uint64_t identify_bytes(driver_parameter *slot, const ambi_arg *arg) {
    if (!slot->bytes) {
        uint64_t bits = 0;
        memcpy(&bits, arg->as.pointer, arg->size);
        return bits;
    }
    if (memcmp(slot->bytes, arg->as.pointer, arg->size) == 0) return slot->held.value;
    memcpy(slot->bytes, arg->as.pointer, arg->size);
    return slot->held.value + 1;
}

static uint64_t identify_argument(driver_parameter *slot, const ambi_arg *arg, const stream *runner) {
    if (slot->form == PARAMETER_VALUE) return identify_bytes(slot, arg);
    if (arg->kind == AMBI_ARG_LOCAL) return arg->size;
    object *used = arg_object(arg);
    if (!used) return 0; /* a null buffer */
    if (runner) stream_note_use(runner, &used->usage);
    return arg->kind == AMBI_ARG_IMAGE ? ((ambi_image *)used)->serial : ((ambi_sampler *)used)->serial;
}

/* From an address, a kernel may go anywhere in its buffer; and anywhere at all, if it is not known which that is. */
static uint64_t reach_of(const ambi_arg *arg, bool only_before) {
    const ambi_buffer *buffer = arg->as.pointer;
    if (arg->kind == AMBI_ARG_LOCAL) return arg->size;
    if (!buffer) return 0;
    if (buffer->may_mean_another) return only_before ? UINT64_C(1) << 63 : UINT64_MAX;
    size_t before = buffer->stands_for_address ? buffer->offset : 0;
    return only_before ? before : before + buffer->size;
}

static parameter_identity identify(driver_parameter *slot, const ambi_arg *args, const launch_grid *grid,
                                   const stream *runner) {
    uint32_t source = slot->meaning.source;
    uint64_t value = 0;
    switch (slot->meaning.kind) {
    case SPIRV_PARAMETER_ARGUMENT: value = identify_argument(slot, &args[source], runner); break;
    case SPIRV_PARAMETER_OFFSET:
        value = args[source].as.pointer ? ((const ambi_buffer *)args[source].as.pointer)->offset : 0;
        break;
    case SPIRV_PARAMETER_LOCAL_OFFSET: value = args_local_size(args, source, SPIRV_LOCAL_ALIGNMENT); break;
    case SPIRV_PARAMETER_TRUE_SIZE: value = grid->true_size[source]; break;
    case SPIRV_PARAMETER_DIMENSIONS: value = grid->padded.dimensions; break;
    case SPIRV_PARAMETER_EXTENT: value = reach_of(&args[source], false); break;
    case SPIRV_PARAMETER_LEAD: value = reach_of(&args[source], true); break;
    case SPIRV_PARAMETER_KERNEL_FAULT: /* set_stream_memory() sets these two */
    case SPIRV_PARAMETER_REGIONS:
    case SPIRV_PARAMETER_GATE:             /* binding_set() sets it, as it does any buffer */
    case SPIRV_PARAMETER_VARIABLES: break; /* they never change */
    }
    return (parameter_identity){value, 0};
}

/* The result may point into `args` or to the parameter's identity. */
static backend_argument argument_for(const binding *self, const driver_parameter *slot, const ambi_arg *args) {
    uint32_t source = slot->meaning.source;
    if (slot->form == PARAMETER_BUFFER) return (backend_argument){.kind = AMBI_ARG_BUFFER}; /* a null one */
    if (slot->form == PARAMETER_VALUE)
        return (backend_argument){AMBI_ARG_VALUE, args[source].size, 0,
                                  slot->bytes ? slot->bytes : (const void *)&slot->held.value};
    if (slot->meaning.kind == SPIRV_PARAMETER_VARIABLES)
        return (backend_argument){AMBI_ARG_BUFFER, 0, 0,
                                  self->variables ? self->variables->root->storage.memory : NULL};
    if (slot->meaning.kind != SPIRV_PARAMETER_ARGUMENT)
        return (backend_argument){AMBI_ARG_VALUE, sizeof slot->held.value, 0, &slot->held.value};
    const ambi_arg *arg = &args[source];
    if (arg->kind == AMBI_ARG_LOCAL) return (backend_argument){arg->kind, arg->size, 0, NULL};
    if (arg->kind == AMBI_ARG_IMAGE)
        return (backend_argument){arg->kind, 0, 0, ((const ambi_image *)arg->as.pointer)->handle};
    return (backend_argument){arg->kind, 0, 0, ((const ambi_sampler *)arg->as.pointer)->handle};
}

/* Each stream has its own, which is why such a kernel is never in a backend's recording. */
static ambi_status set_stream_memory(binding *self, driver_parameter *slot, const stream *runner) {
    backend_memory *memory;
    bool is_record = slot->meaning.kind == SPIRV_PARAMETER_KERNEL_FAULT;
    TRY(is_record ? kernel_faults_watch(runner, &memory) : live_buffers_tabulate(runner, &memory));
    parameter_identity wanted = {is_record ? runner->number : runner->faults->regions_serial, 0};
    if (parameter_holds(slot, wanted)) return AMBI_OK;
    return binding_send(self, slot, wanted, (backend_argument){AMBI_ARG_BUFFER, 0, 0, memory});
}

HOT ambi_status binding_set_other(binding *self, driver_parameter *slot, const ambi_arg *args, const launch_grid *grid,
                                  const stream *runner) {
    if (UNLIKELY(slot->form == PARAMETER_OF_STREAM)) return set_stream_memory(self, slot, runner);
    parameter_identity wanted = identify(slot, args, grid, runner);
    return parameter_holds(slot, wanted) ? AMBI_OK : binding_send(self, slot, wanted, argument_for(self, slot, args));
}

ambi_status binding_forget(binding *self, driver_parameter *slot, ambi_status failure) {
    slot->held = UNKNOWN_IDENTITY;
    return context_observe(self->context, failure);
}

/* ---- Launching ---- */

ambi_status binding_launch_with_pointers(binding *self, backend_queue *queue, const backend_grid *grid,
                                         backend_event **timed) {
    ambi_context *context = self->context;
    bool needs_barriers = context->device->facts->orders_by_arguments;
    TRY(address_book_name_allocations(context, self->handle, &self->named_version));
    if (needs_barriers) TRY(BACKEND(context, barrier, queue));
    TRY(BACKEND(context, launch, queue, self->handle, grid, timed));
    return needs_barriers ? RETRY_OR_LOSE(context, BACKEND(context, barrier, queue)) : AMBI_OK;
}

/* ---- Making and destroying ---- */

static ambi_status add_parameter(binding *self, const spirv_kernel *signature, spirv_parameter meaning) {
    driver_parameter *slot = self->end++;
    *slot = (driver_parameter){meaning, .index = (uint32_t)(slot - self->parameters), .held = UNKNOWN_IDENTITY};
    if (meaning.kind == SPIRV_PARAMETER_GATE) slot->form = PARAMETER_BUFFER;
    if (meaning.kind == SPIRV_PARAMETER_KERNEL_FAULT || meaning.kind == SPIRV_PARAMETER_REGIONS)
        slot->form = PARAMETER_OF_STREAM;
    if (meaning.kind != SPIRV_PARAMETER_ARGUMENT) return AMBI_OK;
    const spirv_arg *arg = &signature->args[meaning.source];
    if (arg->kind == SPIRV_ARG_BUFFER) slot->form = PARAMETER_BUFFER;
    if (arg->kind == SPIRV_ARG_VALUE || arg->kind == SPIRV_ARG_STRUCT) slot->form = PARAMETER_VALUE;
    if (slot->form != PARAMETER_VALUE || arg->size <= sizeof slot->held.value) return AMBI_OK;
    slot->bytes = calloc(1, arg->size);
    return slot->bytes ? AMBI_OK : fail_host_memory();
}

static ambi_status binding_open(binding *self, const spirv_kernel *signature, const spirv_emitted_kernel *emitted) {
    ambi_context *context = self->context;
    for (uint32_t i = 0; i < emitted->parameter_count; i++) TRY(add_parameter(self, signature, emitted->parameters[i]));
    backend_kernel *handle;
    TRY(BACKEND(context, kernel_create, context->driver, self->program->handle, emitted->entry, signature, &handle,
                &self->limits));
    self->handle = handle;
    return AMBI_OK;
}

ambi_status binding_create(ambi_module *module, uint32_t kernel_index, unsigned variant, binding **created) {
    const spirv_kernel *signature = &module->reflection->kernels[kernel_index];
    const program *built;
    ambi_status status = module_get_program(module, kernel_index, variant, &built);
    if (status != AMBI_OK)
        return fail(status, "kernel \"%s\": %s", module->kernels[kernel_index].source_name, ambi_error_message());
    const spirv_emitted_kernel *emitted = &built->code->kernels[kernel_index];
    if (!emitted->entry)
        return fail(AMBI_ERROR_UNSUPPORTED, "kernel \"%s\" cannot run on %s: %s",
                    module->kernels[kernel_index].source_name, module->base.context->device->info.name,
                    emitted->refusal);

    binding *self = calloc(1, sizeof *self + emitted->parameter_count * sizeof *self->parameters);
    if (!self) return fail_host_memory();
    self->end = self->parameters;
    self->offset_mask = variant & VARIANT_VIEWS ? 0 : SIZE_MAX;
    self->context = module->base.context;
    self->variant = variant;
    self->program = built;
    self->variables = module->variables;
    status = binding_open(self, signature, emitted);
    if (status == AMBI_OK)
        *created = self;
    else
        binding_destroy(self);
    return status;
}

ambi_status binding_get(_Atomic(binding *) *slot, ambi_module *module, uint32_t kernel_index, unsigned variant,
                        binding **found) {
    *found = atomic_load(slot);
    if (*found) return AMBI_OK;
    binding *created;
    TRY(binding_create(module, kernel_index, variant, &created));
    if (atomic_compare_exchange_strong(slot, found, created))
        *found = created;
    else
        binding_destroy(created); /* another thread was first */
    return AMBI_OK;
}

void binding_destroy(binding *self) {
    if (!self) return;
    binding_destroy(atomic_load(&self->fitted));
    if (self->handle) self->context->backend->kernel_destroy(self->context->driver, self->handle);
    for (driver_parameter *slot = self->parameters; slot < self->end; slot++) free(slot->bytes);
    free(self);
}
