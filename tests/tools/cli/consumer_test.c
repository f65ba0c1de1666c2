/* ambi_add_kernels() in someone else's project, in paths with spaces and accents. */
#include "tests/tools/cli/shell.h"

#include <stdint.h>

static const char configure[] = "'" CMAKE "' -S 'the app' -B 'the build' -G '" GENERATOR "' -DAMBI_SOURCE=\"$SOURCE\" "
                                "-DAMBI_LIBRARY=\"$BUILD/lib/libambi.so\" -DCMAKE_C_FLAGS='" C_FLAGS "'";
static const char build[] = "'" CMAKE "' --build 'the build'";

static void write_project(void) {
    enter_folder();
    shell(
        0,
        "cp -r \"$SOURCE/tests/tools/cli/consumer\" 'the app'; cd 'the app'; mv kernels 'my kérnels'; cd 'my kérnels';"
        "mv answer.cl 'the answer.cl'; mv template.clcpp größe.clcpp; echo '#define BASE 40' >'a header.h'");
}

TestSuite(consumer, .init = write_project, .fini = leave_folder);

static void expect_answer(const char *command_that_prints_module, const char *producer, int32_t answer) {
    shell(0, "producer=%s; %s | ambi run /dev/stdin answer --global 1 out:answer:4", producer,
          command_that_prints_module);
    expect_file("answer", &answer, sizeof answer);
}

Test(consumer, kernels_are_built_with_each_producer_and_follow_their_headers) {
    static const char embedded[] = "\"the build/$producer-user\"";
    static const char *const producers[] = {"llvm-spirv", "clang"};
    shell(0, "%s && %s", configure, build);
    for (size_t i = 0; i < 2; i++) {
        expect_answer(embedded, producers[i], 42);
        expect_answer("cat \"the build/loose modules/the answer-$producer.spv\"", producers[i], 43);
        expect_answer("cat \"the build/loose modules/größe-$producer.spv\"", producers[i], 6);
    }
    cr_expect_null(strstr(shell(0, "%s", build).out, "Compiling"), "nothing changed, yet kernels were compiled");

    shell(0, "echo '#define BASE 41' >'the app/my kérnels/a header.h'; %s", build);
    for (size_t i = 0; i < 2; i++) expect_answer(embedded, producers[i], 43);

    expect_text(shell(1, "%s -DEXTRA_PRODUCER=gcc", configure).err, "producer 'gcc' is not installed");
}
