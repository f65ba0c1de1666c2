/* However a tool ends, it leaves no temporary file and no half of its work. */
#include "tools/support/temporary.h"

#include "tests/tools/cli/shell.h"
#include "tools/support/failure.h"
#include "tools/support/files.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(temporary, .init = enter_folder, .fini = leave_folder);

static int ending_of(void (*work)(int), int argument) {
    pid_t child = fork();
    if (child == 0) {
        work(argument);
        _exit(0);
    }
    int ending;
    cr_assert_eq(waitpid(child, &ending, 0), child);
    return WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
}

/* The signal comes before the folder has been added. */
static void end_with_a_folder(int number) {
    if (number) signal(number, SIG_DFL);
    hold_signals();
    if (number) raise(number);
    temporary_add("scratch");
    release_signals();
    close(STDERR_FILENO);
    fail("no signal came");
}

Test(temporary, a_folder_goes_on_a_signal_or_a_failure) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, 0};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        shell(0, "mkdir -p scratch/a/b; ln -s ../.. scratch/a/link; cd scratch/a/b; touch $(seq 100)");
        cr_expect_eq(ending_of(end_with_a_folder, numbers[i]), numbers[i] ? 128 + numbers[i] : 1);
        shell(0, "test ! -e scratch && test -f kernels.spv");
    }
}

/* The first output is complete by the time that the pipe gives a byte, and the pipe then stays full. */
Test(temporary, a_signal_during_the_writing_changes_nothing) {
    shell(0, "printf old >first; mkfifo pipe; ls -A >../before");
    shell(128 + SIGTERM, "ambi run kernels.spv mark --global 1 out:first:1 out:pipe:9000000 0 & "
                         "exec 3<pipe; head -c1 <&3; kill $!; wait $!");
    expect_file("first", "old", 3);
    shell(0, "ls -A | cmp ../before");
}

static void commit_onto_a_folder(int unused) {
    (void)unused;
    const byte_string contents = {"new", 3};
    output_file outputs[] = {output_open("first", &contents), output_open("second", &contents),
                             output_open("third", &contents)};
    mkdir("third", 0700);
    close(STDERR_FILENO);
    outputs_commit(outputs, 3);
}

Test(temporary, a_file_that_cannot_be_replaced_undoes_the_others) {
    shell(0, "printf old >first; ls -A >../before");
    cr_expect_eq(ending_of(commit_onto_a_folder, 0), 1);
    expect_file("first", "old", 3);
    shell(0, "rmdir third && ls -A | cmp ../before");
}
