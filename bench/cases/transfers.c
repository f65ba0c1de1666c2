/* Transfers between the host and a device buffer, one at a time, each timed until its last byte has arrived. */
#include "bench/cases/cases.h"

#include "bench/harness/verify.h"

static void write_repeatedly(entry *self, size_t repeats) {
    size_t size = self->job->buffers[0].size;
    for (size_t i = 0; i < repeats; i++) self->runner->ops->write(self->runner, self->buffers[0], self->shared, size);
}

static void read_repeatedly(entry *self, size_t repeats) {
    size_t size = self->job->buffers[0].size;
    for (size_t i = 0; i < repeats; i++) self->runner->ops->read(self->runner, self->buffers[0], self->shared, size);
}

/* Every other entry has malloc() memory. This one is spared a copy: its program keeps the array in pinned memory. */
static pinned_memory add_pinned(contest *race, session *place, const job *task) {
    runner *native = session_runner(place, RUNNER_NATIVE);
    size_t size = task->buffers[0].size;
    pinned_memory memory = native->ops->pin(native, size);
    entry *added = contest_add_variant(race, place, RUNNER_NATIVE, task, "pinned");
    if (entry_is_sound(added)) added->shared = memcpy(memory.host, race->shared, size);
    return memory;
}

/* Small transfers are about latency, and large ones about bandwidth. */
static void run_transfer(contest *race, session *place, job_buffer buffer) {
    if (!session_has_room(place, buffer.size, MAX_ENTRIES * buffer.size)) return;
    bool is_small = buffer.size < MiB;
    race->unit = is_small ? UNIT_MICROSECONDS : UNIT_GIGABYTES;
    race->work = is_small ? 1 : (double)buffer.size;
    race->try_styles = true;
    contest_describe(race, "%zu B", buffer.size);

    job task = {.buffers = {buffer}};
    contest_add_ambi(race, place, &task);
    contest_add_baseline(race, place, RUNNER_NATIVE, &task, NULL);
    contest_add_baseline(race, place, RUNNER_STAGED, &task, NULL);
    pinned_memory pinned = add_pinned(race, place, &task);
    contest_add_baseline(race, place, RUNNER_CUDA, &task, "cudaMemcpy");
    contest_run(race, place);
    runner *native = session_runner(place, RUNNER_NATIVE);
    native->ops->unpin(native, pinned);
}

void case_write(session *place, size_t size) {
    void *source = random_bytes(&place->arena, size);
    contest race = {.run = write_repeatedly, .shared = source, .expected = source};
    run_transfer(&race, place, (job_buffer){size, NULL});
}

/* Entries share their destination, so the check is of one more read, after poisoning it. */
static void check_read(entry *self, void *scratch) {
    (void)scratch;
    job_buffer buffer = self->job->buffers[0];
    memset(self->shared, POISON, buffer.size);
    read_repeatedly(self, 1);
    verify_words(self->runner, self->shared, buffer.contents, buffer.size / sizeof(uint32_t));
}

void case_read(session *place, size_t size) {
    void *destination = memset(arena_allocate(&place->arena, size), POISON, size);
    contest race = {.run = read_repeatedly, .shared = destination, .check = check_read};
    run_transfer(&race, place, (job_buffer){size, random_bytes(&place->arena, size)});
}
