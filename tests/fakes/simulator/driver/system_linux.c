#include "system.h"

#include "support.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define POISON_TILE (4 * MIB)
#define RESERVATION (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static int poison_file = -1;
static bool (*fault_handler)(const char *address);
static struct sigaction previous_handler;

static int protection(bool is_accessible) {
    return is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE;
}

size_t system_page_size(void) {
    return (size_t)getpagesize();
}

char *system_reserve(size_t size) {
    char *reserved = mmap(NULL, size, PROT_NONE, RESERVATION, -1, 0);
    return reserved == MAP_FAILED ? NULL : reserved;
}

void system_release(char *reserved, size_t size) {
    munmap(reserved, size);
}

static void create_poison_file(void) {
    poison_file = memfd_create("ambi-ze-sim-poison", MFD_CLOEXEC);
    if (poison_file < 0) give_up("memfd_create: %m");
    char block[16 * KIB];
    memset(block, POISON, sizeof block);
    for (size_t written = 0; written < POISON_TILE; written += sizeof block) {
        if (write(poison_file, block, sizeof block) != (ssize_t)sizeof block) give_up("writing poison: %m");
    }
}

/* Copy-on-write views of one file. */
bool system_map_poison(char *pages, size_t size, bool is_accessible) {
    if (poison_file < 0) create_poison_file();
    for (size_t offset = 0; offset < size; offset += POISON_TILE) {
        size_t length = size - offset < POISON_TILE ? size - offset : POISON_TILE;
        if (mmap(pages + offset, length, protection(is_accessible), MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
                 poison_file, 0) == MAP_FAILED)
            return false;
    }
    return true;
}

void system_unmap(char *pages, size_t size) {
    if (mmap(pages, size, PROT_NONE, RESERVATION | MAP_FIXED, -1, 0) == MAP_FAILED) give_up("mmap: %m");
}

void system_protect(char *pages, size_t size, bool is_accessible) {
    if (mprotect(pages, size, protection(is_accessible)) != 0) give_up("mprotect: %m");
}

static void handle_signal(int signal_number, siginfo_t *fault, void *machine_state) {
    (void)machine_state;
    bool was_sent = fault->si_code <= 0;
    if (!was_sent && fault_handler(fault->si_addr)) return;
    sigaction(signal_number, &previous_handler, NULL); /* a real fault happens again on return */
    if (was_sent) raise(signal_number);
}

void system_catch_faults(bool (*handle)(const char *address)) {
    fault_handler = handle;
    struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &previous_handler);
}

void system_in_forked_child(void (*run)(void)) {
    pthread_atfork(NULL, NULL, run);
}

bool system_wait_until(pthread_cond_t *condition, pthread_mutex_t *held, uint64_t nanoseconds) {
    struct timespec deadline = timespec_of(nanoseconds);
    return pthread_cond_clockwait(condition, held, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT;
}

cl_int system_set_pointer_argument(cl_kernel kernel, cl_uint index, void *pointer) {
    return clSetKernelArgSVMPointer(kernel, index, pointer);
}

void system_forget_pointer_arguments(void) {
}
