/* Gives a module's program-scope variables their buffer and their first values. */
#include "runtime/memory/buffer.h"
#include "runtime/module/module.h"
#include "runtime/transfer/transfer.h"

#include <stdlib.h>

static ambi_status create_variables(ambi_module *self, const spirv_variables *variables) {
    TRY(buffer_create(self->base.context, AMBI_MEMORY_DEVICE, (size_t)variables->size, &self->variables));
    void *bytes = spirv_copy_variables(variables);
    if (!bytes) return fail_host_memory();
    ambi_status status = transfer_initialise(self->variables, bytes);
    free(bytes);
    return status;
}

/* Nothing else has the variables yet, so a queue of the backend's own will do. */
static ambi_status launch_and_wait(const ambi_module *self, backend_kernel *kernel) {
    static const backend_grid one_work_item = {1, {1, 1, 1}, {1, 1, 1}, {0}};
    ambi_context *context = self->base.context;
    backend_queue *queue;
    TRY(BACKEND(context, queue_create, context->driver, false, &queue));
    ambi_status status = BACKEND(context, launch, queue, kernel, &one_work_item, NULL);
    if (status == AMBI_OK) status = BACKEND(context, drain, queue);
    context->backend->queue_destroy(queue);
    return status;
}

static ambi_status run_setup(const ambi_module *self, const program *built) {
    static const uint64_t dimensions = 1;
    ambi_context *context = self->base.context;
    const spirv_emitted_kernel *setup = &built->code->setup;
    backend_kernel *kernel;
    backend_kernel_limits limits;
    TRY(BACKEND(context, kernel_create, context->driver, built->handle, setup->entry,
                &(spirv_kernel){.follows_pointers = true, .prints = true}, &kernel, &limits));
    ambi_status status = AMBI_OK;
    for (uint32_t i = 0; status == AMBI_OK && i < setup->parameter_count; i++) {
        backend_argument argument = {AMBI_ARG_VALUE, sizeof dimensions, 0, &dimensions};
        if (setup->parameters[i].kind == SPIRV_PARAMETER_VARIABLES)
            argument = (backend_argument){AMBI_ARG_BUFFER, 0, 0, self->variables->storage.memory};
        status = BACKEND(context, set_argument, kernel, i, &argument);
    }
    if (status == AMBI_OK) status = launch_and_wait(self, kernel);
    context->backend->kernel_destroy(context->driver, kernel);
    return status;
}

ambi_status module_set_up(ambi_module *self, const program *built) {
    ambi_status status = built->code->variables.size ? create_variables(self, &built->code->variables) : AMBI_OK;
    if (status == AMBI_OK && built->code->setup.entry) status = run_setup(self, built);
    if (status != AMBI_OK) error_set("setting up the module's variables: %s", ambi_error_message());
    return status;
}
