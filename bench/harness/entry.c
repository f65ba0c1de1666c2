/* Sets a job up on a runner, runs it and takes it down. */
#include "bench/harness/entry.h"

#include "tools/support/failure.h"

#include <stdlib.h>

bool entry_is_sound(entry *self) {
    if (runner_failed(self->runner) && !self->error[0]) memcpy(self->error, self->runner->error, sizeof self->error);
    self->runner->error[0] = '\0';
    return !self->error[0];
}

static void fill_buffer(entry *self, size_t index, void *scratch) {
    job_buffer buffer = self->job->buffers[index];
    const void *contents = buffer.contents ? buffer.contents : memset(scratch, POISON, buffer.size);
    self->runner->ops->write(self->runner, self->buffers[index], contents, buffer.size);
}

static void bind_call(entry *self, void *module, call *work) {
    while (work->arg_count < MAX_CALL_ARGS && work->args[work->arg_count].kind) {
        ambi_arg *arg = &work->args[work->arg_count++];
        if (arg->kind == AMBI_ARG_BUFFER) *arg = ambi_arg_buffer(self->buffers[arg->size]);
    }
    self->runner->ops->bind(self->runner, module, work);
}

void entry_prepare(entry *self, void *scratch) {
    runner *user = self->runner;
    const job *task = self->job;
    for (size_t i = 0; i < MAX_BUFFERS && task->buffers[i].size && !runner_failed(user); i++) {
        self->buffers[i] = user->ops->allocate(user, task->buffers[i].size);
        if (self->buffers[i]) fill_buffer(self, i, scratch);
    }
    if (!task->call_count || runner_failed(user)) return;

    void *module = runner_module(user, task->program, self->producer);
    self->calls = allocate(task->call_count * sizeof *self->calls);
    for (size_t i = 0; i < task->call_count && !runner_failed(user); i++) {
        self->calls[i] = task->calls[i];
        bind_call(self, module, &self->calls[i]);
    }
    if (task->as_graph && user->ops->record && !runner_failed(user))
        self->graph = user->ops->record(user, self->calls, task->call_count);
}

void entry_reset_result(entry *self, void *scratch) {
    fill_buffer(self, 0, scratch);
    self->runs = 0;
}

void entry_read_result(entry *self, void *scratch) {
    size_t size = self->job->buffers[0].size;
    self->runner->ops->read(self->runner, self->buffers[0], memset(scratch, POISON, size), size);
}

void entry_dispose(entry *self) {
    runner *user = self->runner;
    user->ops->finish(user);
    if (self->graph) user->ops->discard(user, self->graph);
    for (size_t i = 0; self->calls && i < self->job->call_count; i++) {
        if (self->calls[i].handle) user->ops->unbind(user, &self->calls[i]);
    }
    free(self->calls);
    for (size_t i = 0; i < MAX_BUFFERS && self->buffers[i]; i++) user->ops->release(user, self->buffers[i]);
}

void entry_run_calls(entry *self, size_t repeats) {
    runner *user = self->runner;
    for (size_t repeat = 0; repeat < repeats; repeat++) {
        if (self->graph) {
            user->ops->replay(user, self->graph);
            continue;
        }
        for (size_t i = 0; i < self->job->call_count; i++) user->ops->launch(user, &self->calls[i]);
    }
    user->ops->finish(user);
}

void entry_set_arg(entry *self, size_t call_index, size_t index, ambi_arg arg) {
    call *work = &self->calls[call_index];
    work->args[index] = arg;
    if (self->runner->ops->update) self->runner->ops->update(self->runner, work, index);
}
