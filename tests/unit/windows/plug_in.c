/* A DLL that works as the constructor and the destructor of a global object would, while no new thread can begin.
 * PLUG_IN_WORK says in which of the two it does the work that needs threads. A failure ends the process. */
#include <ambi/ambi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES = 32 << 20 /* the least that is staged */ };

static ambi_context *context;
static ambi_queue *queue;
static ambi_buffer *buffer;
static unsigned char sent[BYTES], received[BYTES];
static unsigned callbacks;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "%s: %s\n", what, ambi_error_message());
    fflush(stderr);
    _exit(EXIT_FAILURE);
}

#define OK(call) require((call) == AMBI_OK, #call)

static void count(ambi_status status, void *unused) {
    (void)unused;
    callbacks += status == AMBI_OK;
}

static void work_if_in(const char *stage) {
    const char *wanted = getenv("PLUG_IN_WORK");
    if (!wanted || strcmp(wanted, stage) != 0) return;
    ambi_event *event;
    OK(ambi_write_async(queue, buffer, 0, memset(sent, 7, BYTES), BYTES));
    OK(ambi_read_async(queue, buffer, 0, received, BYTES));
    OK(ambi_event_record(queue, &event));
    OK(ambi_event_on_done(event, count, NULL));
    OK(ambi_event_wait(event));
    OK(ambi_event_release(event));
    require(memcmp(sent, received, BYTES) == 0, "the bytes differ");
}

__attribute__((constructor)) static void open_all(void) {
    OK(ambi_context_create(NULL, &context));
    OK(ambi_queue_create(context, NULL, &queue));
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, BYTES, &buffer));
    work_if_in("constructor");
}

__attribute__((destructor)) static void close_all(void) {
    work_if_in("destructor");
    OK(ambi_buffer_release(buffer));
    OK(ambi_queue_release(queue));
    OK(ambi_context_release(context));
    require(callbacks == 1, "the callback has not run once");
}
