#include "runtime/kernel/binding.h"

#include "runtime/memory/buffer.h"
#include "runtime/memory/image.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a scalar is read from the first bytes of ambi_arg.as.bits");

typedef struct parameter {
    spirv_parameter meaning;
    bool is_set;
    unsigned char *held;
} parameter;

/* What identifies anything but a value. Serials, unlike addresses, are never reused. */
typedef struct {
    uint64_t serial;
    uint64_t amount;
} identity;

/* Most launches change nothing, so this test is all that they run. Constant sizes make memcmp() one comparison. */
static inline bool holds(const binding *self, uint32_t index, const void *key, size_t size) {
    const parameter *slot = &self->parameters[index];
    if (!slot->is_set) return false;
    if (size == 4) return memcmp(slot->held, key, 4) == 0;
    if (size == 8) return memcmp(slot->held, key, 8) == 0;
    return memcmp(slot->held, key, size) == 0;
}

HOT __attribute__((noinline)) static ambi_status set(binding *self, uint32_t index, const void *key, size_t size,
                                                     const backend_argument *argument) {
    parameter *slot = &self->parameters[index];
    slot->is_set = false;
    self->changes++;
    TRY(BACKEND(self->context, set_argument, self->handle, index, argument));
    memcpy(slot->held, key, size);
    slot->is_set = true;
    return AMBI_OK;
}

static inline ambi_status set_value(binding *self, uint32_t index, const void *bytes, size_t size) {
    if (holds(self, index, bytes, size)) return AMBI_OK;
    return set(self, index, bytes, size, &(backend_argument){AMBI_ARG_VALUE, size, 0, bytes});
}

static inline ambi_status set_other(binding *self, uint32_t index, uint64_t serial, backend_argument argument) {
    identity key = {serial, argument.size + argument.offset};
    return holds(self, index, &key, sizeof key) ? AMBI_OK : set(self, index, &key, sizeof key, &argument);
}

static inline ambi_status set_memory(binding *self, uint32_t index, const ambi_buffer *buffer, size_t offset) {
    static const allocation none;
    const allocation *storage = buffer ? &buffer->root->storage : &none;
    return set_other(self, index, storage->serial, (backend_argument){AMBI_ARG_BUFFER, 0, offset, storage->memory});
}

static inline ambi_status set_number(binding *self, uint32_t index, uint64_t number) {
    return set_value(self, index, &number, sizeof number);
}

static inline size_t offset_of(const ambi_arg *arg) {
    const ambi_buffer *buffer = arg->as.pointer;
    return buffer ? buffer->offset : 0;
}

static inline ambi_status set_arg(binding *self, uint32_t index, const ambi_arg *arg) {
    switch (arg->kind) {
    case AMBI_ARG_BUFFER:
        return set_memory(self, index, arg->as.pointer, self->variant & VARIANT_VIEWS ? 0 : offset_of(arg));
    case AMBI_ARG_LOCAL: return set_other(self, index, 0, (backend_argument){arg->kind, arg->size, 0, NULL});
    case AMBI_ARG_IMAGE: {
        const ambi_image *image = arg->as.pointer;
        return set_other(self, index, image->serial, (backend_argument){arg->kind, 0, 0, image->handle});
    }
    case AMBI_ARG_SAMPLER: {
        const ambi_sampler *sampler = arg->as.pointer;
        return set_other(self, index, sampler->serial, (backend_argument){arg->kind, 0, 0, sampler->handle});
    }
    default: return set_value(self, index, arg_points_to_value(arg) ? arg->as.pointer : &arg->as.bits, arg->size);
    }
}

static inline ambi_status set_parameter(binding *self, uint32_t index, const ambi_arg *args, const launch_grid *grid) {
    uint32_t source = self->parameters[index].meaning.source;
    switch (self->parameters[index].meaning.kind) {
    case SPIRV_PARAMETER_ARGUMENT: return set_arg(self, index, &args[source]);
    case SPIRV_PARAMETER_OFFSET: return set_number(self, index, offset_of(&args[source]));
    case SPIRV_PARAMETER_TRUE_SIZE: return set_number(self, index, grid->true_size[source]);
    case SPIRV_PARAMETER_DIMENSIONS: return set_number(self, index, grid->padded.dimensions);
    case SPIRV_PARAMETER_VARIABLES: break;
    }
    return set_memory(self, index, self->variables, 0);
}

HOT ambi_status binding_set(binding *self, const ambi_arg *args, const launch_grid *grid) {
    for (uint32_t i = 0; i < self->parameter_count; i++) TRY(set_parameter(self, i, args, grid));
    return AMBI_OK;
}

static size_t held_size(const spirv_kernel *signature, spirv_parameter meaning) {
    const spirv_arg *arg = meaning.kind == SPIRV_PARAMETER_ARGUMENT ? &signature->args[meaning.source] : NULL;
    return arg && (arg->kind == SPIRV_ARG_VALUE || arg->kind == SPIRV_ARG_STRUCT) ? arg->size : sizeof(identity);
}

static ambi_status list_parameters(binding *self, const spirv_kernel *signature, const spirv_emitted_kernel *emitted) {
    self->parameter_count = emitted->parameter_count;
    self->parameters = calloc(self->parameter_count + 1, sizeof *self->parameters);
    size_t total = 1;
    for (uint32_t i = 0; i < self->parameter_count; i++) total += held_size(signature, emitted->parameters[i]);
    self->held = malloc(total);
    if (!self->parameters || !self->held) return fail_host_memory();
    unsigned char *next = self->held;
    for (uint32_t i = 0; i < self->parameter_count; next += held_size(signature, emitted->parameters[i++]))
        self->parameters[i] = (parameter){emitted->parameters[i], .held = next};
    return AMBI_OK;
}

static ambi_status binding_open(binding *self, ambi_module *module, uint32_t kernel_index) {
    ambi_context *context = self->context;
    const spirv_kernel *signature = &module->reflection->kernels[kernel_index];
    ambi_status status = module_get_program(module, kernel_index, self->variant, &self->program);
    if (status != AMBI_OK) return fail(status, "kernel \"%s\": %s", signature->name, ambi_error_message());
    const spirv_emitted_kernel *emitted = &self->program->code->kernels[kernel_index];
    if (!emitted->entry)
        return fail(AMBI_ERROR_UNSUPPORTED, "kernel \"%s\" cannot run on %s: %s", signature->name,
                    context->device->info.name, emitted->refusal);
    TRY(list_parameters(self, signature, emitted));
    backend_kernel *handle;
    TRY(BACKEND(context, kernel_create, context->driver, self->program->handle, emitted->entry, signature, &handle,
                &self->limits));
    self->handle = handle;
    return AMBI_OK;
}

ambi_status binding_create(ambi_module *module, uint32_t kernel_index, unsigned variant, binding **created) {
    binding *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->context = module->base.context;
    self->variables = module->variables;
    self->variant = variant;
    os_mutex_init(&self->lock);
    ambi_status status = binding_open(self, module, kernel_index);
    if (status == AMBI_OK)
        *created = self;
    else
        binding_destroy(self);
    return status;
}

void binding_destroy(binding *self) {
    if (!self) return;
    if (self->handle) self->context->backend->kernel_destroy(self->context->driver, self->handle);
    os_mutex_destroy(&self->lock);
    free(self->parameters);
    free(self->held);
    free(self);
}
