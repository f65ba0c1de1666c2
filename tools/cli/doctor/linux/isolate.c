/* Runs a job in a child process with a time limit. It answers through files in memory, which never fill up or block. */
#include "tools/cli/doctor/isolate.h"

#include "tools/support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static _Noreturn void be_child(isolated_job *job, const json_t *argument, int answer_file, int output_file) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(output_file, STDOUT_FILENO);
    dup2(output_file, STDERR_FILENO);
    unsetenv("AMBI_TRACE"); /* or each child would overwrite the user's trace */
    json_dumpfd(job(argument), answer_file, JSON_ENCODE_ANY);
    _Exit(EXIT_SUCCESS);
}

static bool ends_within(pid_t child, double seconds, int *status) {
    for (double deadline = now() + seconds; now() < deadline; nanosleep(&(struct timespec){0, 2000000}, NULL))
        if (waitpid(child, status, WNOHANG) == child) return true;
    return false;
}

static char *end_of_file(int file) {
    off_t size = lseek(file, 0, SEEK_END);
    char *text = allocate(JOB_OUTPUT_KEPT + 1);
    ssize_t length = pread(file, text, JOB_OUTPUT_KEPT, size > JOB_OUTPUT_KEPT ? size - JOB_OUTPUT_KEPT : 0);
    while (length > 0 && text[length - 1] == '\n') text[--length] = '\0';
    return text;
}

static job_result await(pid_t child, double seconds, int answer_file) {
    int status = 0;
    if (!ends_within(child, seconds, &status)) {
        /* A child that is stuck inside the kernel does not even die, so this wait has a limit too. */
        kill(child, SIGKILL);
        ends_within(child, 1, &status);
        return (job_result){.ending = JOB_HUNG, .fate = format_text("hangs (no answer in %g s)", seconds)};
    }
    if (WIFSIGNALED(status))
        return (job_result){.ending = JOB_CRASHED, .fate = format_text("crashes (%s)", strsignal(WTERMSIG(status)))};

    lseek(answer_file, 0, SEEK_SET);
    json_t *answer = json_loadfd(answer_file, JSON_DECODE_ANY, NULL);
    if (answer) return (job_result){.ending = JOB_ANSWERED, .answer = answer};
    return (job_result){.ending = JOB_EXITED, .fate = format_text("ends the process (status %d)", WEXITSTATUS(status))};
}

job_result isolate(isolated_job *job, const json_t *argument, double seconds) {
    signal(SIGCHLD, SIG_DFL); /* if the caller ignores it, children vanish without a status */
    fflush(NULL);
    int answer_file = memfd_create("answer", MFD_CLOEXEC), output_file = memfd_create("output", MFD_CLOEXEC);
    pid_t child = answer_file >= 0 && output_file >= 0 ? fork() : -1;
    if (child < 0) fail("cannot start a process: %s", strerror(errno));
    if (child == 0) be_child(job, argument, answer_file, output_file);

    job_result result = await(child, seconds, answer_file);
    result.output = end_of_file(output_file);
    close(answer_file);
    close(output_file);
    return result;
}

/* A child is a copy of this process. */
void do_job_if_child(int argc, char **argv) {
    (void)argc;
    (void)argv;
}
