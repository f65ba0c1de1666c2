/* A program that ends while staged transfers are under way: `test-ending HOW MILLISECONDS`. It says whether they were.
 */
#include <ambi/ambi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { BYTES = 32 << 20 /* the least that is staged */, ROUNDS = 2 };

static ambi_context *context;
static ambi_queue *queue;
static ambi_buffer *buffer;
static ambi_event *event;

static bool start_transfers(void) {
    static char bytes[BYTES];
    if (ambi_context_create(NULL, &context) || ambi_queue_create(context, NULL, &queue) ||
        ambi_buffer_create(context, AMBI_MEMORY_DEVICE, BYTES, &buffer))
        return false;
    for (int round = 0; round < ROUNDS; round++)
        if (ambi_write_async(queue, buffer, 0, bytes, BYTES) || ambi_read_async(queue, buffer, 0, bytes, BYTES))
            return false;
    return !ambi_event_record(queue, &event) && !ambi_queue_flush(queue);
}

/* As the destructor of a global object would. */
static void release_all(void) {
    if (ambi_event_release(event) || ambi_buffer_release(buffer) || ambi_queue_release(queue) ||
        ambi_context_release(context))
        _exit(3);
}

static DWORD WINAPI call_exit(void *unused) {
    (void)unused;
    exit(0);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const char *how = argv[1];
    if (strcmp(how, "releasing") == 0) atexit(release_all);
    bool is_done;
    if (!start_transfers() || (Sleep(strtoul(argv[2], NULL, 10)), ambi_event_query(event, &is_done))) {
        puts(ambi_error_message());
        return 1;
    }
    puts(is_done ? "done" : "pending");
    fflush(stdout);
    if (strcmp(how, "ExitProcess") == 0) ExitProcess(0);
    if (strcmp(how, "thread") == 0) Sleep(CreateThread(NULL, 0, call_exit, NULL, 0, NULL) ? INFINITE : 0);
    return strcmp(how, "thread") == 0 ? 4 : 0;
}
