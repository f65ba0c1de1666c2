/* Gives a module's program-scope variables their buffer and their first values, and finds them by name. */
#include "runtime/core/kernel_faults.h"
#include "runtime/memory/live_buffers.h"
#include "runtime/module/module.h"
#include "runtime/module/names.h"

#include <stdlib.h>
#include <string.h>

/* ---- Setting up. Each step is waited for, so none notes a usage ---- */

static ambi_status write_and_wait(stream *runner, const ambi_buffer *buffer, void *bytes) {
    ambi_extent extent = {buffer->size, 1, 1};
    backend_copy copy = {.to = buffer_place(buffer, (ambi_layout){0, buffer->size, buffer->size}),
                         .from = place_packed(bytes, extent),
                         .extent = extent};
    stream_begin(runner);
    TRY(stream_end(runner, BACKEND(runner->context, copy, runner->queue, &copy, NULL)));
    return stream_finish_or_lose(runner);
}

static ambi_status create_variables(ambi_module *self, stream *runner, const spirv_variables *variables) {
    TRY(buffer_create(self->base.context, AMBI_MEMORY_DEVICE, (size_t)variables->size, &self->variables));
    self->variable_offsets = variables->offsets;
    TRY(buffer_order(self->variables, runner));
    void *bytes = spirv_copy_variables(variables);
    if (!bytes) return fail_host_memory();
    ambi_status status = write_and_wait(runner, self->variables, bytes);
    free(bytes);
    return status;
}

static ambi_status launch_and_wait(stream *runner, backend_kernel *kernel) {
    static const backend_grid one_work_item = {1, {1, 1, 1}, {1, 1, 1}, {0}};
    stream_begin(runner);
    TRY(stream_end(runner, BACKEND(runner->context, launch, runner->queue, kernel, &one_work_item, NULL)));
    return stream_finish_or_lose(runner);
}

static ambi_status run_setup(const ambi_module *self, stream *runner, const program *built) {
    static const uint64_t dimensions = 1;
    ambi_context *context = self->base.context;
    const spirv_emitted_kernel *setup = &built->code->setup;
    backend_kernel *kernel;
    backend_kernel_limits limits;
    TRY(BACKEND(context, kernel_create, context->driver, built->handle, setup->entry,
                &(spirv_kernel){.follows_pointers = true, .prints = true}, &kernel, &limits));
    ambi_status status = AMBI_OK;
    backend_memory *record = NULL;
    for (uint32_t i = 0; status == AMBI_OK && i < setup->parameter_count; i++) {
        backend_argument argument = {AMBI_ARG_VALUE, sizeof dimensions, 0, &dimensions};
        if (setup->parameters[i].kind == SPIRV_PARAMETER_VARIABLES)
            argument = (backend_argument){AMBI_ARG_BUFFER, 0, 0, self->variables->storage.memory};
        if (setup->parameters[i].kind == SPIRV_PARAMETER_KERNEL_FAULT) {
            stream_begin(runner);
            status = stream_end(runner, kernel_faults_watch(runner, &record));
            argument = (backend_argument){AMBI_ARG_BUFFER, 0, 0, record};
        }
        if (setup->parameters[i].kind == SPIRV_PARAMETER_REGIONS) {
            backend_memory *regions = NULL;
            stream_begin(runner);
            status = stream_end(runner, live_buffers_tabulate(runner, &regions));
            argument = (backend_argument){AMBI_ARG_BUFFER, 0, 0, regions};
        }
        if (status == AMBI_OK) status = BACKEND(context, set_argument, kernel, i, &argument);
    }
    if (status == AMBI_OK) status = launch_and_wait(runner, kernel);
    if (status == AMBI_OK && record) status = kernel_faults_check(runner);
    context->backend->kernel_destroy(context->driver, kernel);
    return status;
}

ambi_status module_set_up(ambi_module *self, const program *built) {
    const spirv_output *code = built->code;
    if (!code->variables.size && !code->setup.entry) return AMBI_OK;
    stream *runner = NULL;
    ambi_status status = stream_borrow(self->base.context, false, NULL, &runner);
    if (status == AMBI_OK && code->variables.size) status = create_variables(self, runner, &code->variables);
    if (status == AMBI_OK && code->setup.entry) status = run_setup(self, runner, built);
    if (runner) stream_give_back(runner);
    if (status != AMBI_OK) error_set("setting up the module's variables: %s", ambi_error_message());
    return status;
}

/* ---- By name ---- */

/* Linked files may each have a static variable of one name. */
static ambi_status find_variable(const ambi_module *self, const char *name, uint32_t *index) {
    const ambi_variable_info *all = self->named_variables;
    name_list names = {"variable", &all->name, &all->source_name, sizeof *all, self->info.variable_count};
    TRY(find_by_name(names, name, index));
    for (uint32_t i = *index + 1; i < self->info.variable_count; i++)
        if (strcmp(all[i].name, all[*index].name) == 0)
            return fail(AMBI_ERROR_NOT_FOUND, "the name \"%s\" is ambiguous, as several linked files have it", name);
    return AMBI_OK;
}

ambi_status ambi_module_get_variable_buffer(ambi_module *module, const char *name, ambi_buffer **buffer) {
    REQUIRE_RESULT(buffer);
    TRY(handle_enter(module, &module_type));
    REQUIRE(name);
    TRY(module_check_built(module));
    uint32_t index = 0;
    TRY(find_variable(module, name, &index));
    const ambi_variable_info *variable = &module->named_variables[index];
    if (variable->is_fixed)
        return fail(
            AMBI_ERROR_UNSUPPORTED,
            "\"%s\" is `constant`, so its value is a part of the code; declare it `global`, as OpenCL C 2.0 allows",
            name);
    if (!module->variables)
        return fail(AMBI_ERROR_UNSUPPORTED, "the module's variables could not be set up; ambi_kernel_create() gives "
                                            "the reason for a kernel that uses one");
    ambi_buffer *view = buffer_create_view(module->variables, module->variable_offsets[index], variable->size);
    if (!view) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    *buffer = object_publish(&view->base, AMBI_OK);
    return AMBI_OK;
}
