/* The command line itself, and `ambi devices`. */
#include "tests/tools/cli/shell.h"

#include <ambi/ambi.h>
#include <stdio.h>

TestSuite(usage, .init = enter_folder, .fini = leave_folder);

Test(usage, help_and_version_go_to_standard_output) {
    static const char *const commands[] = {"devices", "doctor", "compile", "inspect", "translate", "run", "report"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        char heading[32];
        snprintf(heading, sizeof heading, "Usage: ambi %s ", commands[i]);
        expect_text(shell(0, "ambi --help").out, commands[i]);
        expect_text(shell(0, "ambi %s --help", commands[i]).out, heading);
        expect_text(shell(0, "ambi help %s", commands[i]).out, heading);
    }
    expect_text(shell(0, "ambi run kernels.spv saxpy -h").out, "out:FILE:BYTES");
    char version[32];
    snprintf(version, sizeof version, "ambi %d.%d.%d", AMBI_VERSION_MAJOR, AMBI_VERSION_MINOR, AMBI_VERSION_PATCH);
    expect_text(shell(0, "ambi --version").out, version);
}

Test(usage, wrong_usage_is_status_2) {
    static const char *const cases[][2] = {
        {"ambi", "Usage: ambi COMMAND"},
        {"ambi device", "no command 'device'"},
        {"ambi --frobnicate", "no option '--frobnicate'"},
        {"ambi devices -x", "no option '-x'"},
        {"ambi devices all", "'all' is one word too many"},
        {"ambi inspect", "inspect needs a file"},
        {"ambi translate kernels.spv --json", "translate does not take --json"},
        {"ambi run kernels.spv --global 1", "needs a kernel's name"},
        {"ambi run kernels.spv saxpy --global", "--global needs a value"},
        {"ambi doctor --timeout 0", "above 0"},
        {"ambi doctor --root nowhere", UNDER_WINE ? "the option is for Linux" : "'nowhere' is not a folder"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) expect_refusal(2, cases[i][0], cases[i][1]);
}

Test(usage, a_file_may_start_with_a_dash) {
    expect_text(shell(0, "cp kernels.spv ./--json && ambi inspect -- --json").out, "kernel saxpy");
}

Test(usage, a_full_disk_is_a_failure) {
    expect_refusal(1, "ambi inspect kernels.spv >/dev/full", "cannot write to standard output");
}

TestSuite(devices, .init = enter_folder, .fini = leave_folder);

Test(devices, both_backends_are_listed_and_the_choice_is_marked, .disabled = UNDER_WINE) {
    static const char both[] = "export AMBI_BACKEND=auto ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\";";
    shell(0, "%s ambi devices --json", both);
    json_t *devices = printed_json();
    cr_assert_eq(json_array_size(devices), 3);
    expect_json(devices, "0/id", "\"level_zero:0\"");
    expect_json(devices, "0/simulated", "true");
    expect_json(devices, "0/selected", "true");
    expect_json(devices, "2/backend", "\"opencl\"");
    expect_json(devices, "2/type", "\"CPU\"");
    expect_json(devices, "2/selected", "false");

    outcome table = shell(0, "%s AMBI_DEVICE=cpu ambi devices", both);
    expect_text(table.out, "\n  0  level_zero:0");
    expect_text(table.out, "\n* 2  opencl:0");
}

Test(devices, a_wrong_choice_is_named) {
    expect_refusal(1, "AMBI_BACKEND=cuda ambi devices", "cuda");
    outcome result = shell(0, "AMBI_DEVICE=abacus ambi devices");
    expect_text(result.out, "\n  0  opencl:0");
    expect_text(result.err, "abacus");
}

Test(devices, it_starts_with_neither_loader, .disabled = UNDER_WINE) {
    setenv("LD_AUDIT", BUILD_FOLDER "/tests/tools/cli/fakes/libhide.so", 1);
    setenv("FAKE_ABSENT", "@(libOpenCL|libze_loader)*", 1);
    unsetenv("AMBI_BACKEND");
    expect_text(shell(0, "ambi inspect kernels.spv").out, "kernel saxpy");
    expect_refusal(1, "ambi devices", "libOpenCL");
    expect_refusal(1, "ambi devices", "libze_loader");
    expect_refusal(1, "ambi run kernels.spv groups --global 1 out:result:1", "libOpenCL");
    expect_refusal(1, "example-saxpy", "libOpenCL");
    shell(1, "ambi devices --json");
    expect_json(printed_json(), "", "[]");
}
