/* The runner under test: Ambi's public API, used as the manual shows it. */
#include "bench/runners/ambi.h"

#include "tools/support/failure.h"

#include <stdlib.h>

bool ambi_runner_check(runner *base, ambi_status status) {
    if (status != AMBI_OK) runner_fail(base, "%s", ambi_error_message());
    return status == AMBI_OK;
}

#define CHECK(status) ambi_runner_check(base, status)

static void open_device(runner *base) {
    ambi_state *self = ambi_of(base);
    ambi_context_desc desc = {.size = sizeof desc, .backend = base->device->backend, .device = base->device->id};
    if (CHECK(ambi_context_create(&desc, &self->context))) CHECK(ambi_queue_create(self->context, NULL, &self->queue));
}

static void close_device(runner *base) {
    ambi_queue_release(ambi_of(base)->queue);
    ambi_context_release(ambi_of(base)->context);
}

static void *create_buffer(runner *base, size_t size) {
    ambi_buffer *buffer;
    CHECK(ambi_buffer_create(ambi_of(base)->context, AMBI_MEMORY_DEVICE, size, &buffer));
    return buffer;
}

static void release(runner *base, void *buffer) {
    CHECK(ambi_buffer_release(buffer));
}

static void finish(runner *base) {
    CHECK(ambi_queue_finish(ambi_of(base)->queue));
}

/* ambi_write() may return with the bytes still on their way. */
static void write_buffer(runner *base, void *buffer, const void *source, size_t size) {
    if (CHECK(ambi_write(ambi_of(base)->queue, buffer, 0, source, size))) finish(base);
}

static void read_buffer(runner *base, void *buffer, void *destination, size_t size) {
    CHECK(ambi_read(ambi_of(base)->queue, buffer, 0, destination, size));
}

static void *load(runner *base, const program *code, size_t producer) {
    program_file file = code->modules[producer];
    ambi_module *module;
    CHECK(ambi_module_load(ambi_of(base)->context, file.bytes, file.size, NULL, &module));
    return module;
}

static void unload(runner *base, void *module) {
    CHECK(ambi_module_release(module));
}

static void bind_call(runner *base, void *module, call *work) {
    ambi_kernel *kernel;
    CHECK(ambi_kernel_create(module, work->name, &kernel));
    work->handle = kernel;
}

static void unbind_call(runner *base, call *work) {
    CHECK(ambi_kernel_release(work->handle));
}

static void launch(runner *base, const call *work) {
    CHECK(ambi_launch(ambi_of(base)->queue, work->handle, &work->range, work->args, work->arg_count));
}

typedef struct {
    ambi_graph *graph;
    ambi_parameter *step; /* if a call takes the step's number */
    uint32_t launches;    /* of the graph, in a replay */
} recorded;

static void record_call(runner *base, recorded *made, call work) {
    for (ambi_arg *arg = work.args; arg < work.args + work.arg_count; arg++) {
        if (!is_step_arg(*arg)) continue;
        if (!made->step) CHECK(AMBI_PARAMETER_CREATE(ambi_of(base)->context, 0u, &made->step));
        *arg = AMBI_ARG(made->step);
    }
    launch(base, &work);
}

static void *record(runner *base, const recording *wanted) {
    if (!CHECK(ambi_graph_begin(ambi_of(base)->queue))) return NULL;
    recorded *made = allocate(sizeof *made);
    for (size_t i = 0; i < wanted->count; i++) record_call(base, made, wanted->calls[i]);
    ambi_graph_desc desc = {sizeof desc, wanted->is_unfused ? AMBI_GRAPH_NO_FUSION : 0,
                            .repeat_while = wanted->condition,
                            .max_turns = wanted->condition ? (uint32_t)wanted->steps : 0};
    CHECK(ambi_graph_end(ambi_of(base)->queue, &desc, &made->graph));
    made->launches = wanted->condition ? 1 : (uint32_t)wanted->steps;
    return made;
}

static void replay(runner *base, void *graph) {
    const recorded *made = graph;
    for (uint32_t step = 0; step < made->launches; step++) {
        if (made->step) CHECK(AMBI_PARAMETER_SET(made->step, step));
        CHECK(ambi_graph_launch(ambi_of(base)->queue, made->graph));
    }
}

static void discard(runner *base, void *graph) {
    recorded *made = graph;
    CHECK(ambi_graph_release(made->graph));
    CHECK(ambi_parameter_release(made->step));
    free(made);
}

const runner_ops ambi_runner = {
    .name = "Ambi",
    .size = sizeof(ambi_state),
    .open = open_device,
    .close = close_device,
    .allocate = create_buffer,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .load = load,
    .unload = unload,
    .bind = bind_call,
    .unbind = unbind_call,
    .launch = launch,
    .finish = finish,
    .record = record,
    .replay = replay,
    .discard = discard,
};
