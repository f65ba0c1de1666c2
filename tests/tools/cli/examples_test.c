/* The examples check themselves. These run them on both backends, changing only the environment. */
#include "tests/tools/cli/shell.h"

#include <math.h>
#include <unistd.h>

static const char *const backends[][2] = {
    {"AMBI_BACKEND=opencl", "opencl"},
    {"AMBI_BACKEND=level_zero ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\"", "level_zero"},
};
static const char short_training[] = "--steps 40 --batch 16 --tests 200 --accuracy 40";

TestSuite(examples, .init = enter_folder, .fini = leave_folder);

/* Returns what it printed on the last backend. */
static const char *expect_on_both_backends(const char *program, const char *words, const char *verdict) {
    outcome result = {0};
    for (size_t i = 0; i < 2; i++) {
        result = shell(0, "%s %s %s", backends[i][0], program, words);
        expect_text(result.out, backends[i][1]);
        expect_text(result.out, verdict);
    }
    return result.out;
}

Test(examples, saxpy_as_c11_and_as_cxx17) {
    expect_on_both_backends("example-saxpy", "", "1000000 of 1000000");
    expect_on_both_backends("test-saxpy-cxx", "\"$BUILD/kernels/saxpy.spv\"", "1000000 of 1000000");
    expect_refusal(1, "example-saxpy absent.spv", "absent.spv");
}

Test(examples, demo) {
    expect_text(expect_on_both_backends("example-demo", "", "GFLOP/s  verified"), "The device is simulated");
}

Test(examples, normalize) {
    expect_on_both_backends("example-normalize", "", "brightest pixel 1234567: verified");
}

Test(examples, omp) {
    expect_on_both_backends("example-omp", "", "64 of 64 atoms recovered with their weights: verified");
    expect_refusal(2, "example-omp 65", "from 1 to 64");
}

Test(examples, solver) {
    expect_on_both_backends("example-solver", "15", "of the right side: verified");
}

Test(examples, decoder) {
    expect_on_both_backends("example-decoder", "3", ": verified");
    expect_refusal(2, "example-decoder 257", "from 1 to 256");
}

Test(examples, tree) {
    expect_on_both_backends("example-tree", "2000", "500 of 500 nearest points found: verified");
}

Test(examples, hgemm) {
    expect_on_both_backends("example-hgemm", "256", "1000 of 1000 samples are right");
    expect_refusal(2, "example-hgemm 300", "a multiple of 256");
}

Test(examples, matrix) {
    expect_on_both_backends("example-matrix", "", "verified");
}

Test(examples, multi_device_uses_both_backends_at_once) {
    outcome result = shell(0, "AMBI_BACKEND=auto ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\" example-multi-device 1000000");
    expect_text(result.out, "level_zero:0");
    expect_text(result.out, "level_zero:1");
    expect_text(result.out, "opencl:0");
    expect_text(result.out, "78498 primes: verified");
    expect_refusal(2, "example-multi-device many", "whole number");
}

static double last_loss(const char *printed) {
    const char *loss = strstr(printed, "Step 40 of 40: loss ");
    return loss ? strtod(loss + strlen("Step 40 of 40: loss "), NULL) : NAN;
}

Test(examples, cnn_learns_and_two_ranks_match_one) {
    double alone = last_loss(expect_on_both_backends("example-cnn", short_training, "which meets"));
    expect_refusal(1, "example-cnn --data nowhere >/dev/null", "dataset-fashion-mnist");
    if (!*MPI_RUN) cr_skip_test("example-cnn was built without MPI");

    /* The ranks talk through shared memory, and to mpirun through the loopback interface alone. Open MPI
     * leaks from plug-ins that it has unloaded, which no suppression can name; the run above is checked. */
    outcome two = shell(0,
                        "%s LSAN_OPTIONS=detect_leaks=0 AMBI_DEVICE=local-rank '%s' %s --oversubscribe --bind-to none "
                        "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo -n 2 example-cnn %s",
                        backends[1][0], MPI_RUN, geteuid() == 0 ? "--allow-run-as-root" : "", short_training);
    expect_text(two.out, "Rank 1 of 2");
    expect_text(two.out, "level_zero:1");
    cr_expect_lt(fabs(last_loss(two.out) - alone), 1e-3, "one rank's loss is %g; two ranks gave:\n%s", alone, two.out);
}
