#include "tools/support/temporary.h"

#include "tools/support/temporary_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A driver's threads may take a signal, so a mask would not hold it back. Whoever sets `is_busy` has the list. */
static atomic_flag is_busy = ATOMIC_FLAG_INIT;
static atomic_int waiting_signal;
static unsigned hold_depth;

/* Unlike nftw(), it allocates nothing. */
static void remove_below(int parent, const char *name) {
    if (unlinkat(parent, name, 0) == 0) return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    _Alignas(struct dirent64) char entries[2 * sizeof(struct dirent64)];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (void *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_below(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void remove_tree(const char *path) {
    remove_below(AT_FDCWD, path);
}

void end_child(pid_t child) {
    if (kill(child, SIGKILL) == 0) waitpid(child, NULL, 0);
}

/* ---- Signals ---- */

static void end_unless_busy(int number) {
    atomic_store(&waiting_signal, number);
    if (atomic_flag_test_and_set(&is_busy)) return;
    temporary_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void) {
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGPIPE, SIGALRM,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
    struct sigaction ours = {.sa_handler = end_unless_busy, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &ours, NULL);
}

void hold_signals(void) {
    if (hold_depth++ > 0) return;
    while (atomic_flag_test_and_set(&is_busy)) pause(); /* another thread is ending the process */
    catch_signals();
}

void release_signals(void) {
    if (--hold_depth > 0) return;
    atomic_flag_clear(&is_busy);
    int number = atomic_load(&waiting_signal);
    if (number) end_unless_busy(number);
}
