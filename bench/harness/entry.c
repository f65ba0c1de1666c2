/* Sets a job up on a runner, runs it and takes it down. */
#include "bench/harness/entry.h"

#include "tools/support/failure.h"

#include <assert.h>
#include <stdlib.h>

ambi_arg job_add_buffer(job *self, size_t size, const void *contents) {
    size_t index = 0;
    while (self->buffers[index].size) index++;
    assert(index + 1 < MAX_BUFFERS);
    self->buffers[index] = (job_buffer){size, contents};
    return buffer_at(index);
}

void job_add_calls(job *self, arena *memory, const call *calls, size_t count) {
    call *all = arena_allocate(memory, (self->call_count + count) * sizeof *all);
    for (size_t i = 0; i < self->call_count; i++) all[i] = self->calls[i];
    memcpy(all + self->call_count, calls, count * sizeof *all);
    self->calls = all;
    self->call_count += count;
}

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
        if (arg->kind == AMBI_ARG_BUFFER) *arg = ambi_arg_buffer(self->buffers[index_of(*arg)]);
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
    if (!task->as_graph || !user->ops->record || runner_failed(user)) return;
    recording wanted = {self->calls + task->opening_count, task->call_count - task->opening_count,
                        task->steps ? task->steps : 1, task->condition ? self->buffers[task->condition] : NULL,
                        task->is_unfused};
    self->graph = user->ops->record(user, &wanted);
}

void entry_reset_result(entry *self, void *scratch) {
    fill_buffer(self, 0, scratch);
    self->runs = 0;
}

void entry_read_buffer(entry *self, ambi_arg buffer, void *destination) {
    size_t index = index_of(buffer), size = self->job->buffers[index].size;
    self->runner->ops->read(self->runner, self->buffers[index], memset(destination, POISON, size), size);
}

void entry_read_result(entry *self, void *scratch) {
    entry_read_buffer(self, buffer_at(0), scratch);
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

void entry_queue_calls(entry *self) {
    runner *user = self->runner;
    size_t launches = self->graph ? self->job->opening_count : self->job->call_count;
    for (size_t i = 0; i < launches; i++) user->ops->launch(user, &self->calls[i]);
    if (self->graph) user->ops->replay(user, self->graph);
}

void entry_run_calls(entry *self, size_t repeats) {
    for (size_t repeat = 0; repeat < repeats; repeat++) entry_queue_calls(self);
    self->runner->ops->finish(self->runner);
}

void entry_set_arg(entry *self, size_t call_index, size_t index, ambi_arg arg) {
    call *work = &self->calls[call_index];
    work->args[index] = arg;
    if (self->runner->ops->update) self->runner->ops->update(self->runner, work, index);
}
