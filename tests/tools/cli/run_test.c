/* `ambi run`: its arguments, and what it does to files. */
#include "tests/tools/cli/shell.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#if UNDER_WINE
#define NO_FILE "NUL"
#else
#define NO_FILE "/dev/null"
#endif

TestSuite(run, .init = enter_folder, .fini = leave_folder);

Test(run, buffers_come_from_and_go_to_files_on_both_backends, .disabled = UNDER_WINE) {
    const float x[] = {1, 2, 3}, y[] = {10, 20, 30}, twice[] = {7, 14, 21};
    write_file("x:1", x, sizeof x);
    write_file("y", y, sizeof y);
    shell(0, "ambi run kernels.spv saxpy --global 3 inout:y in:x:1 -1.5 3");
    shell(0, "AMBI_BACKEND=ze ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\" ambi run kernels.spv saxpy inout:y in:x:1 -1.5f 3 "
             "--global=3");
    expect_file("y", twice, sizeof twice);

    const float from_zeros[] = {2, 4, 0, 0};
    shell(0, "cat x:1 | ambi run kernels.spv saxpy --global 3 out:y:2:16 in:$STDIN 2 2");
    expect_file("y:2", from_zeros, sizeof from_zeros);
    expect_file("x:1", x, sizeof x);
}

Test(run, numbers_take_the_type_of_their_parameter) {
    const int64_t integers[] = {-128, 255, 10, -1, 0xffffffff, INT64_MIN};
    shell(0, "ambi run kernels.spv integers --global 1 out:r:48 -128 0xff 010 4294967295 -1 -9223372036854775808");
    expect_file("r", integers, sizeof integers);

    const double reals[] = {0.1f, 0.1, 1, -INFINITY, 0x1p-149, -32768, 7};
    shell(0, "ambi run kernels.spv reals --global 1 out:r:56 0.1 0.1 1,-inf,1.5e-45 -32768,+7");
    expect_file("r", reals, sizeof reals);
}

Test(run, structs_local_memory_and_groups) {
    const int64_t pair[] = {5, INT64_C(1) << 40}, sum = pair[0] + pair[1];
    write_file("pair", pair, sizeof pair);
    shell(0, "ambi run kernels.spv add_pair --global 1 out:r:8 in:pair");
    expect_file("r", &sum, sizeof sum);

    const int32_t data[] = {1, 2, 3, 4, 5, 6, 7, 8}, reversed[] = {4, 3, 2, 1, 8, 7, 6, 5};
    write_file("data", data, sizeof data);
    shell(0, "ambi run kernels.spv reverse --global 8 inout:data local:16");
    expect_file("data", reversed, sizeof reversed);

    const uint8_t groups[] = {0, 0, 1, 1, 10, 10, 11, 11, 100, 100, 101, 101, 110, 110, 111, 111};
    shell(0, "ambi run kernels.spv groups --global 4,2,2 --local 2,1,1 out:r:16");
    expect_file("r", groups, sizeof groups);
}

Test(run, constants_are_set_by_id_or_name) {
    shell(0, "ambi run constants.spv choose --global 1 --spec count=-4 --spec 2=2.5 out:r:4");
    expect_file("r", &(float){-10}, sizeof(float));
    shell(0, "ambi run constants.spv choose --global 1 --spec 7=false out:r:4");
    expect_file("r", &(float){0.1f}, sizeof(float));
}

Test(run, bad_arguments_are_named_and_change_nothing) {
    static const struct {
        int status;
        const char *words, *message;
    } cases[] = {
        {2, "kernels.spv saxpy inout:y in:x 2 1", "needs --global"},
        {2, "kernels.spv saxpy --global 0 inout:y in:x 2 1", "at least 1"},
        {2, "kernels.spv saxpy --global -1 inout:y in:x 2 1", "'-1' is not a size"},
        {2, "kernels.spv saxpy --global 1,,1 inout:y in:x 2 1", "'' is not a size"},
        {2, "kernels.spv saxpy --global 1,024 inout:y in:x 2 1", "'1,024' is 2 sizes"},
        {2, "kernels.spv saxpy --global 1,1,1,1 inout:y in:x 2 1", "one to three sizes"},
        {2, "kernels.spv saxpy --global 18446744073709551616 inout:y in:x 2 1", "too large"},
        {2, "kernels.spv saxpy --global 8 --local 3 inout:y in:x 2 1", "does not divide"},
        {2, "kernels.spv saxpy --global 8 --local 2,2 inout:y in:x 2 1", "the same number of sizes"},
        {1, "kernels.spv daxpy --global 1 inout:y in:x 2 1", "daxpy"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x 2", "takes 4 arguments, not 3"},
        {2, "kernels.spv saxpy --global 1 y in:x 2 1", "argument 0 (global float* y) is a buffer"},
        {2, "kernels.spv saxpy --global 1 inout: in:x 2 1", "names no file"},
        {2, "kernels.spv saxpy --global 1 out:y in:x 2 1", "write out:y:BYTES"},
        {2, "kernels.spv saxpy --global 1 'out:C:\\y' in:x 2 1", "write out:C:\\y:BYTES"},
        {2, "kernels.spv saxpy --global 1 out:y:0 in:x 2 1", "at least 1 byte"},
        {2, "kernels.spv saxpy --global 1 in:x out:y:4 2 1", "only reads this buffer"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x in:x 1", "argument 2 (float a) is passed by value"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x two 1", "'two' is not a number"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x '' 1", "'' is not a number"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x 1,5 1", "takes 1 number, but '1,5' is 2"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x 1e39 1", "too large for a 32-bit float"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x 1e-46 1", "would become 0"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x 2 1.0", "'1.0' is not an integer"},
        {2, "kernels.spv saxpy --global 1 inout:y in:x 2 4294967296", "hold -2147483648 to 4294967295"},
        {2, "kernels.spv integers --global 1 inout:y -129 0 0 0 0 0", "-129 does not fit in 8 bits"},
        {2, "kernels.spv integers --global 1 inout:y 0 0 0 0 0 -9223372036854775809", "does not fit in 64 bits"},
        {2, "kernels.spv reals --global 1 inout:y 0 1e309 0,0,0 0,0", "too large for a 64-bit float"},
        {2, "kernels.spv reals --global 1 inout:y 0 0 0,0 0,0", "takes 3 numbers"},
        {2, "kernels.spv reverse --global 4 inout:y 16", "give local:BYTES"},
        {1, "kernels.spv reverse --global 4 --local 2 inout:y local:16", "reverse"},
        {1, "kernels.spv reverse --global 4 inout:y local:1000000000", "local memory"},
        {2, "kernels.spv add_pair --global 1 inout:y 1,2", "with its 16 bytes"},
        {1, "kernels.spv add_pair --global 1 inout:y in:x", "but x has 4"},
        {1, "kernels.spv add_pair --global 1 inout:y in:/dev/zero", "has more"},
        {1, "kernels.spv picture --global 1 inout:y in:x", "cannot pass images"},
        {1, "kernels.spv saxpy --global 1 inout:y in:absent 2 1", "cannot read absent: No such file"},
        {1, "kernels.spv saxpy --global 1 inout:y in:" NO_FILE " 2 1", NO_FILE " is empty"},
        {1, "kernels.spv saxpy --global 1 out:y:0xffffffffffffffff in:x 2 1", "argument 0"},
        {1, "kernels.spv mark --global 1 inout:y out:absent/z:1 0", "cannot write absent/z"},
        {1, "kernels.spv mark --global 1 inout:y out:.:1 0", "Is a directory"},
        {2, "kernels.spv mark --global 1 inout:y out:./y:1 0", "one result would be lost"},
        {1, "kernels.spv mark --global 1 inout:y out:z:1 4", "wrote 1 byte at offset 4 of argument 0"},
        {1, "kernels.spv saxpy --global 2 inout:y in:x 2 2", "read 4 bytes at offset 4 of argument"},
        {1, "kernels.spv mark --global 1 inout:y out:z:1 0x4000000000000000", "at offset 4611686018427387904 of"},
        {2, "constants.spv choose --global 1 inout:y --spec 9=1", "no specialisation constant '9'; it has 1 (count)"},
        {2, "constants.spv choose --global 1 inout:y --spec count", "takes ID=VALUE"},
        {2, "constants.spv choose --global 1 inout:y --spec 7=2", "not true, false, 1 or 0"},
        {2, "constants.spv choose --global 1 inout:y --spec 1=1 --spec count=2", "set twice"},
    };
    shell(0, "printf xxxx >x; printf yyyy >y; ls -A >../before");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char line[256];
        snprintf(line, sizeof line, "ambi run %s", cases[i].words);
        expect_refusal(cases[i].status, line, cases[i].message);
        expect_file("y", "yyyy", 4);
    }
    shell(0, "ls -A | cmp ../before");
}

Test(run, without_checks_a_crash_is_explained, .disabled = UNDER_WINE) {
    expect_refusal(1, "AMBI_CHECK=off ambi run kernels.spv mark --global 1 out:y:1 out:z:1 0x4000000000000000",
                   "crashed");
}

/* A program that is built with a sanitizer allows no library before that one's. */
Test(run, oclgrind_gets_the_kernel_and_sees_where_buffers_end, .disabled = UNDER_WINE) {
    const char *start = "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 AMBI_CHECK=off AMBI_CACHE=off";
    outcome result = shell(0, "%s oclgrind ambi run kernels.spv mark --global 1 out:y:4 out:z:1 4", start);
    expect_text(result.err, "Invalid write of size 1");
    expect_text(shell(1, "%s AMBI_BACKEND=level_zero oclgrind ambi devices", start).err, "runs under Oclgrind");
}

Test(run, a_result_that_is_thrown_away_is_pointed_out) {
    outcome result = shell(0, "printf old >kept; ambi run kernels.spv groups --global 1 in:kept");
    expect_text(result.err, "only writes this buffer");
    expect_file("kept", "old", 3);
}

Test(run, a_dash_is_standard_input_or_output) {
    write_file("x", &(float){3}, sizeof(float));
    shell(0, "cat x | AMBI_TRACE=trace ambi run kernels.spv saxpy --global 1 inout:- in:x 2 1 >y");
    expect_file("y", &(float){9}, sizeof(float));
    expect_text(shell(0, "ambi report - <trace").out, "saxpy");
    expect_text(shell(0, "sed 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' trace | ambi report -").out, "saxpy");
    expect_refusal(1, "iconv -t UTF-16 trace | ambi report -", "is UTF-16 text");
}

Test(run, a_failed_write_changes_no_file, .disabled = UNDER_WINE) {
    shell(0, "printf old >first; printf old >second; ls -A >../before");
    expect_refusal(1, "ambi run kernels.spv mark --global 1 out:first:1 out:/dev/full:1 0", "No space left");
    expect_refusal(1, "ulimit -f 8192; ambi run kernels.spv mark --global 1 out:first:1 out:second:20000000 0",
                   "cannot write second: File too large");
    expect_file("first", "old", 3);
    expect_file("second", "old", 3);
    shell(0, "ls -A | cmp ../before");
}

Test(run, a_read_only_file_is_not_replaced) {
    obey_file_modes();
    shell(0, "printf old >kept; chmod 444 kept");
    expect_refusal(1, "ambi run kernels.spv mark --global 1 out:kept:1 out:other:1 0",
                   UNDER_WINE ? "cannot write kept: Access" : "cannot write kept: Permission");
    expect_file("kept", "old", 3);
}

Test(run, links_modes_and_standard_output_are_respected, .disabled = UNDER_WINE) {
    shell(0, "mkdir real; printf old >real/a; chmod 640 real/a; ln -s real/a first; ln -s real/new second");
    shell(0, "umask 022; ambi run kernels.spv mark --global 1 inout:first out:second:1 1");
    expect_file("real/a", "oad", 3);
    expect_file("real/new", "b", 1);
    cr_expect_str_eq(shell(0, "test -L first && test -L second && stat -c %%a real/a real/new").out, "640\n644\n");

    shell(0, "printf log: >log; ambi run kernels.spv mark --global 1 out:/dev/stdout:1 out:/dev/null:1 0 >>log");
    expect_file("log", "log:a", 5);
}
