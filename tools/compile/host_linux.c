#include "tools/compile/host.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE_DESCRIPTOR = 9 }; /* that of HOST_SIDE_OUTPUT */

/* ---- Files ---- */

void host_replace(const char *path, const blob *contents) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    strings names = {0};
    const char *draft = strings_add(&names, "%s.%d.draft", path, (int)getpid());
    FILE *file = fopen(draft, "wbx");
    if (!file) compile_fail("cannot write %s: %s", path, strerror(errno));
    if (fwrite(contents->data, 1, contents->size, file) != contents->size || fclose(file) != 0 ||
        rename(draft, path) != 0) {
        int error = errno;
        unlink(draft);
        compile_fail("cannot write %s: %s", path, strerror(error));
    }
    strings_free(&names);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

bool host_is_plain_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && strcmp(path, "/dev/stdin") != 0 && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

bool host_is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(strcmp(a, "-") == 0 ? "/dev/stdin" : a, &first) == 0 &&
           stat(strcmp(b, "-") == 0 ? "/dev/stdout" : b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool host_is_separator(char letter) {
    return letter == '/';
}

const char *host_own_folder(strings *list) {
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path)) compile_fail("cannot find this program's folder: %s", strerror(errno));
    return strings_add(list, "%.*s", (int)(strrchr(path, '/') - path), path);
}

bool host_messages_go_to_terminal(void) {
    return isatty(STDERR_FILENO);
}

/* ---- Programs ---- */

const char host_producer_advice[] = "";

bool host_has_program(const char *name) {
    strings paths = {0};
    bool is_found = false;
    for (const char *folder = getenv("PATH"); folder && *folder && !is_found;) {
        int length = (int)strcspn(folder, ":");
        is_found = access(strings_add(&paths, "%.*s%s%s", length, folder, length ? "/" : "", name), X_OK) == 0;
        folder += length + (folder[length] == ':');
    }
    strings_free(&paths);
    return is_found;
}

static FILE *nameless_file(const blob *contents) {
    FILE *file = fdopen(memfd_create("ambi-compile", MFD_CLOEXEC), "w+b");
    if (!file || (contents && fwrite(contents->data, 1, contents->size, file) != contents->size) ||
        fseek(file, 0, SEEK_SET) != 0)
        compile_fail("cannot make a file in memory: %s", strerror(errno));
    return file;
}

static blob take_contents(FILE *file) {
    rewind(file);
    return host_read_and_close(file, "a compiler's output");
}

run_result host_run(const strings *command, const blob *input) {
    static const int descriptors[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, SIDE_DESCRIPTOR};
    FILE *files[LENGTH(descriptors)];
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    for (size_t i = 0; i < LENGTH(descriptors); i++) {
        files[i] = nameless_file(i == 0 ? input : NULL);
        if (!error) error = posix_spawn_file_actions_adddup2(&actions, fileno(files[i]), descriptors[i]);
    }

    const char *program = command->items[0];
    pid_t child = 0;
    int status = 0;
    signal(SIGCHLD, SIG_DFL); /* a parent may have left it ignored, which would lose the status */
    if (!error) error = posix_spawnp(&child, program, &actions, NULL, command->items, environ);
    if (!error && waitpid(child, &status, 0) < 0) error = errno;
    if (error) compile_fail("cannot run %s: %s", program, strerror(error));
    posix_spawn_file_actions_destroy(&actions);

    fclose(files[0]);
    if (WIFSIGNALED(status)) {
        fseek(files[2], 0, SEEK_END);
        fprintf(files[2], "%s: %s\n", program, strsignal(WTERMSIG(status)));
    }
    return (run_result){status == 0, take_contents(files[1]), take_contents(files[2]), take_contents(files[3])};
}
