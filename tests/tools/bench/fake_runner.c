/* The runner that fake_runner.h describes. */
#include "tests/tools/bench/fake_runner.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <stdlib.h>

static fake_runner *fake_of(runner *base) {
    return (fake_runner *)base;
}

static void *allocate(runner *base, size_t size) {
    fake_of(base)->live_buffers++;
    return calloc(1, size);
}

static void release(runner *base, void *buffer) {
    fake_of(base)->live_buffers--;
    free(buffer);
}

static void write_buffer(runner *base, void *buffer, const void *source, size_t size) {
    memcpy(buffer, source, size - fake_of(base)->bytes_lost);
}

static void read_buffer(runner *base, void *buffer, void *destination, size_t size) {
    memcpy(destination, buffer, size - fake_of(base)->bytes_lost);
}

static pinned_memory pin(runner *base, size_t size) {
    return (pinned_memory){.host = allocate(base, size)};
}

static void unpin(runner *base, pinned_memory memory) {
    release(base, memory.host);
}

static void bind_call(runner *base, void *module, call *work) {
    (void)base, (void)module, (void)work;
}

static void launch(runner *base, const call *work) {
    if (fake_of(base)->on_launch) fake_of(base)->on_launch(base, work);
}

static void finish(runner *base) {
    (void)base;
}

static const runner_ops fake_ops = {
    .name = "fake",
    .has_styles = true,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .pin = pin,
    .unpin = unpin,
    .bind = bind_call,
    .launch = launch,
    .finish = finish,
};

static const ambi_device_info device = {
    .id = "fake:0",
    .name = "Fake",
    .driver_version = "1",
    .backend_name = "fake",
    .memory_size = 1 * GiB,
    .max_buffer_size = 64 * MiB,
};

void fake_session_open(fake_session *self, const char *case_name) {
    cr_redirect_stderr();
    *self = (fake_session){
        .place = {.device = &device,
                  .scale = SCALE_SMALL,
                  .table = &self->output,
                  .runners = {[RUNNER_AMBI] = &self->ambi.base, [RUNNER_NATIVE] = &self->native.base},
                  .case_name = case_name,
                  .wants_producer = {true}},
        .output = {.stream = fopen("/dev/null", "w"), .rows = json_array()},
        .ambi.base.ops = &fake_ops,
        .native.base.ops = &fake_ops,
    };
    for (size_t role = 0; role < RUNNER_ROLES; role++) self->place.was_tried[role] = true;
}

void fake_session_close(fake_session *self) {
    cr_expect_eq(self->ambi.live_buffers, 0);
    cr_expect_eq(self->native.live_buffers, 0);
    arena_clear(&self->place.arena);
    json_decref(self->output.rows);
    fclose(self->output.stream);
}
