/* Hardware contexts. Each has a ring of submissions, and a thread that runs them in order. */
#include "tests/fakes/i915/i915.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

/* Linux gives a ring 16 KiB, and a submitter sleeps while it is full. How many submissions that holds is an estimate.
 */
enum { RING_LENGTH = 48, MAX_CONTEXTS = 256 };

typedef struct {
    submission *submissions; /* the first is running */
    unsigned length;
    bool has_thread;
} ring;

static ring rings[MAX_CONTEXTS];
static uint32_t context_count = 1; /* a file starts with context 0 */

int create_context(uint32_t *id) {
    if (context_count == MAX_CONTEXTS) return ENOMEM;
    *id = context_count++;
    return 0;
}

static void *run_ring(void *argument) {
    ring *self = argument;
    lock();
    for (;;) {
        while (!self->submissions) await_change(NEVER);
        submission *work = self->submissions;
        run_commands(work);
        for (uint32_t i = 0; i < work->count; i++) object_give_back(work->objects[i]);
        LL_DELETE(self->submissions, work);
        free(work);
        self->length--;
        announce_change();
    }
    return NULL;
}

/* The driver chooses every object's address itself, and puts the batch last. */
static submission *read_submission(const struct drm_i915_gem_execbuffer2 *request) {
    const struct drm_i915_gem_exec_object2 *named = pointer_from(request->buffers_ptr);
    submission *work = allocate_zeroed(sizeof *work + request->buffer_count * sizeof(object *));
    work->count = request->buffer_count;
    for (uint32_t i = 0; i < work->count; i++) {
        work->objects[i] = object_take(named[i].handle, named[i].offset & address_mask());
        if (!work->objects[i]) stop("a submission names the closed object %u", named[i].handle);
    }
    work->start = work->objects[work->count - 1]->address + request->batch_start_offset;
    return work;
}

int submit(const struct drm_i915_gem_execbuffer2 *request) {
    uint64_t context = i915_execbuffer2_get_context_id(*request);
    if (context >= context_count || request->buffer_count == 0) return EINVAL;
    ring *self = &rings[context];
    pthread_t thread;
    if (!self->has_thread && pthread_create(&thread, NULL, run_ring, self) != 0) return ENOMEM;
    self->has_thread = true;

    submission *work = read_submission(request);
    while (self->length == RING_LENGTH) await_change(NEVER);
    LL_APPEND(self->submissions, work);
    self->length++;
    counts.submissions++;
    announce_change();
    return 0;
}
