/* A program that ends, or forks, at an awkward moment: `test-ending LIBRARY MODULE HOW`. It opens libambi itself. */
#include <ambi/ambi.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *library;
static ambi_context *context;
static ambi_queue *queue;
static ambi_module *module;
static ambi_kernel *kernel;
static ambi_buffer *buffer;
static bool may_be_cut_short;

#define CALL(name, ...) ((__typeof__(&(name)))dlsym(library, #name))(__VA_ARGS__)

/* As the destructor of a global object would. */
static void release_all(void) {
    ambi_status finished = CALL(ambi_queue_finish, queue);
    if (finished != AMBI_OK && !(may_be_cut_short && finished == AMBI_ERROR_DEVICE_LOST)) _exit(5);
    if (CALL(ambi_buffer_release, buffer) || CALL(ambi_kernel_release, kernel) || CALL(ambi_module_release, module) ||
        CALL(ambi_queue_release, queue) || CALL(ambi_context_release, context))
        _exit(3);
}

static bool start_work(const char *path) {
    enum { N = 1 << 20 };
    if (CALL(ambi_context_create, NULL, &context) || CALL(ambi_queue_create, context, NULL, &queue) ||
        CALL(ambi_module_load_file, context, path, NULL, &module) ||
        CALL(ambi_kernel_create, module, "mix_in", &kernel) ||
        CALL(ambi_buffer_create, context, AMBI_MEMORY_DEVICE, sizeof(uint32_t[N]), &buffer))
        return false;
    ambi_range range = ambi_range_1d(N);
    ambi_arg args[] = {AMBI_ARG(buffer), AMBI_ARG(1)};
    for (int i = 0; i < 50; i++)
        if (CALL(ambi_launch, queue, kernel, &range, args, 2)) return false;
    static uint32_t own;
    ambi_buffer *still_in_use;
    return !CALL(ambi_buffer_wrap, context, &own, sizeof own, &still_in_use) &&
           !CALL(ambi_copy, queue, buffer, 0, still_in_use, 0, sizeof own) && !CALL(ambi_buffer_release, still_in_use);
}

/* Wrapped memory that work has changed, and that only an exit handler releases. */
static uint32_t filled[3];
static ambi_buffer *filled_buffer;

static bool fill_wrapped_memory(void) {
    return !CALL(ambi_buffer_wrap, context, filled, sizeof filled, &filled_buffer) &&
           !CALL(ambi_fill, queue, filled_buffer, sizeof *filled, &(uint32_t){7}, sizeof *filled, sizeof *filled);
}

static void release_wrapped_memory(void) {
    if (CALL(ambi_buffer_release, filled_buffer) || filled[0] != 0 || filled[1] != 7 || filled[2] != 0) _exit(8);
}

static bool child_is_refused(void) {
    pid_t child = fork();
    if (child == 0) {
        ambi_context *another;
        bool is_refused = CALL(ambi_queue_finish, queue) == AMBI_ERROR_FORKED &&
                          CALL(ambi_context_create, NULL, &another) == AMBI_ERROR_FORKED &&
                          CALL(ambi_context_release, context) == AMBI_ERROR_FORKED;
        _exit(is_refused ? 0 : 1);
    }
    int ending = 1;
    return waitpid(child, &ending, 0) == child && ending == 0 && CALL(ambi_queue_finish, queue) == AMBI_OK;
}

static atomic_int calls;

static bool call_when_done(ambi_event_callback *callback) {
    ambi_event *event;
    if (CALL(ambi_event_record, queue, &event) != AMBI_OK) return false;
    ambi_status status = CALL(ambi_event_on_done, event, callback, NULL); /* it fails once the process is ending */
    return !CALL(ambi_event_release, event) && status == AMBI_OK;
}

static void call_for_ever(ambi_status status, void *unused) {
    (void)unused;
    usleep(20000);
    calls += status == AMBI_OK;
    call_when_done(call_for_ever);
}

static void call_exit(ambi_status status, void *unused) {
    (void)unused;
    exit(status == AMBI_OK ? 0 : 9);
}

static void expect_a_call(void) {
    if (calls == 0) _exit(10);
}

/* main() returns before the first of an endless chain of callbacks, or waits for one that exits. */
static bool end_with_callbacks(const char *how) {
    if (strcmp(how, "pending") == 0) return atexit(expect_a_call) == 0 && call_when_done(call_for_ever);
    if (call_when_done(call_exit) && call_when_done(call_for_ever)) sleep(60);
    return false;
}

static void exit_at_once(int signal) {
    (void)signal;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): as programs do */
}

/* It is nearly always inside a driver, with the queue locked. */
static void *read_until_interrupted(void *unused) {
    static uint32_t words[1 << 20];
    while (CALL(ambi_read, queue, buffer, 0, words, sizeof words) == AMBI_OK) continue;
    _exit(6);
    return unused;
}

static void *interrupt_soon(void *thread) {
    usleep(50000);
    pthread_kill(*(pthread_t *)thread, SIGINT);
    return NULL;
}

static ssize_t interrupt_on_writing(void *unused, const char *text, size_t size) {
    (void)unused;
    if (memmem(text, size, "in use bytes", strlen("in use bytes"))) raise(SIGINT);
    return (ssize_t)size;
}

/* malloc_stats() writes to stderr while it holds the heap's lock. */
static void end_with_the_heap_locked(void) {
    signal(SIGINT, exit_at_once);
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = interrupt_on_writing});
    setvbuf(stderr, NULL, _IONBF, 0);
    malloc_stats();
}

/* The signal finds the main thread or another in a call, or else asleep with its work done. */
static void end_by_signal(const char *where) {
    static pthread_t victim, sender;
    victim = pthread_self();
    may_be_cut_short = strcmp(where, "asleep") != 0;
    if (CALL(ambi_queue_finish, queue)) _exit(5);
    atexit(release_all);
    signal(SIGINT, exit_at_once);
    if (strcmp(where, "thread") == 0) pthread_create(&victim, NULL, read_until_interrupted, NULL);
    pthread_create(&sender, NULL, interrupt_soon, &victim);
    if (strcmp(where, "main") == 0) read_until_interrupted(NULL);
    sleep(60);
    _exit(7);
}

int main(int argc, char **argv) {
    if (argc != 4 || !(library = dlopen(argv[1], RTLD_NOW))) return 2;
    const char *how = argv[3];
    if (strcmp(how, "early-atexit") == 0) atexit(release_all);
    bool wraps = strcmp(how, "wrapped") == 0;
    if (wraps) atexit(release_wrapped_memory);
    if (!start_work(argv[2]) || (wraps && !fill_wrapped_memory())) {
        puts(((__typeof__(&ambi_error_message))dlsym(library, "ambi_error_message"))());
        return 1;
    }
    if (strcmp(how, "late-atexit") == 0) atexit(release_all);
    if (strncmp(how, "signal-", strlen("signal-")) == 0) end_by_signal(how + strlen("signal-"));
    if (strncmp(how, "callback-", strlen("callback-")) == 0 && !end_with_callbacks(how + strlen("callback-")))
        return 11;
    if (strcmp(how, "locked-heap") == 0) end_with_the_heap_locked();
    if (strcmp(how, "dlclose") == 0) dlclose(library);
    return strcmp(how, "fork") == 0 && !child_is_refused() ? 4 : 0;
}
