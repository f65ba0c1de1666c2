/* What only Windows asks of the command. Under Wine the drive Z: is Linux's root. */
#include "tests/tools/cli/shell.h"

#include <stdint.h>
#include <stdlib.h>

static void enter_windows_folder(void) {
    enter_folder();
    setenv("HERE", shell(0, "printf 'Z:%%s' \"$PWD\" | tr / '\\\\'").out, 1);
}

TestSuite(habits, .init = enter_windows_folder, .fini = leave_folder);

/* ---- Files and streams ---- */

/* In text mode the first byte would end the input, and the line breaks would change. */
Test(habits, files_and_pipes_carry_every_byte) {
    static const char bytes[] = "\x1a\r\n\n\r\0?", marked[] = "\x1a\r\n\n\r\0a";
    write_file("x", bytes, 7);
    shell(0, "cat x | ambi run kernels.spv mark --global 1 inout:- out:NUL:7 6 | cat >y");
    expect_file("y", marked, 7);
    shell(0, "ambi run kernels.spv mark --global 1 inout:x out:nul:7 6 && test ! -e NUL && test ! -e nul");
    expect_file("x", marked, 7);
}

Test(habits, paths_have_drives_backslashes_and_any_letters) {
    shell(0, "mkdir 数据; printf xyz >数据/é; ambi run \"$HERE\\\\kernels.spv\" mark --global 1 'inout:数据\\é' "
             "\"out:$HERE\\\\数据\\\\new:2\" 1");
    expect_file("数据/é", "xaz", 3);
    expect_file("数据/new", "b\0", 2);
    cr_expect_str_eq(shell(0, "ls -A 数据").out, "new\né\n");
    expect_refusal(1, "ambi inspect 数据/ß", "cannot read 数据/ß: No such file");
}

Test(habits, what_windows_cannot_name_or_takes_for_one_file_is_refused) {
    expect_refusal(2, "ambi run kernels.spv mark --global 1 out:été:1 'out:.\\ÉTÉ:1' 0", "one result would be lost");
    expect_refusal(1, "ambi run kernels.spv mark --global 1 out:y:1 out:data:stream:1 0", "cannot hold any of :");
    expect_refusal(1, "ambi run kernels.spv mark --global 1 out:y:1 'out:Q:\\z:1' 0", "cannot write Q:\\z");
    shell(0, "test ! -e y && test ! -e été");
}

/* Only a part of it is read, and it takes no room on the disk. */
Test(habits, a_size_past_4_gib_is_not_cut) {
    expect_refusal(1, "truncate -s 4294967300 large; ambi inspect large", "is over 1 GiB");
    expect_refusal(1, "ambi run kernels.spv mark --global 1 out:y:0x10000000004 out:z:1 0", "argument 0");
}

/* The first output is complete by the time that the pipe gives a byte, and the pipe then stays full. */
#define HELD_RUN "ambi run kernels.spv mark --global 1 out:first:1 out:-:9000000 0 >pipe & exec 3<pipe; head -c1 <&3; "

Test(habits, ctrl_c_during_the_writing_changes_nothing) {
    shell(0, "printf old >first; mkfifo pipe; ls -A >../before");
    shell(0, HELD_RUN "ls -A | grep '^.ambi-' && kill -INT $! && { wait $!; ls -A | cmp ../before; }");
    expect_file("first", "old", 3);
}

Test(habits, a_file_that_cannot_be_replaced_undoes_the_others) {
    shell(0, "echo 'kernel void k(global char *a, global char *b, global char *c, global char *d) { *a = *b = *c = *d "
             "= 1; }' "
             "| ambi compile - -o k.spv; printf old >first; mkfifo pipe; ls -A >../before");
    outcome result = shell(1, "ambi run k.spv k --global 1 out:first:1 out:second:1 out:third:1 out:-:900000 >pipe & "
                              "exec 3<pipe; head -c1 <&3; mkdir third; cat <&3 >/dev/null; wait $!");
    expect_text(result.err, "cannot write third");
    expect_file("first", "old", 3);
    shell(0, "rmdir third && ls -A | cmp ../before");
}

/* ---- Producers ---- */

Test(habits, options_reach_the_producer_as_they_are) {
    static const char expected[] = "\"a b\\\\\" \"\\\"%PATH%&é\" 'x'";
    shell(0, "printf '%%s\\n' '#define TEXT(x) #x' '#define OF(x) TEXT(x)' '#include <empty.h>' "
             "'constant char text[] = OF(WORDS);' "
             "'kernel void k(global char *p) { p[get_global_id(0)] = text[get_global_id(0)]; }' >k.cl;"
             "mkdir 'a folder'; : >'a folder/empty.h'");
    write_file("words", expected, strlen(expected));
    shell(0,
          "ambi compile k.cl -o k.spv -- \"-I$HERE\\\\a folder\\\\\" \"-DWORDS=$(cat words)\" && "
          "ambi run k.spv k --global %zu --raw out:text:%zu",
          strlen(expected), strlen(expected));
    expect_file("text", expected, strlen(expected));
}

Test(habits, no_producer_is_taken_from_the_current_folder) {
    shell(0, "cp \"${WINEPATH#Z:}\"/*.exe .; echo 'kernel void k(void) {}' >k.cl");
    expect_refusal(1, "WINEPATH=';.;..\\my café files' ambi compile k.cl -o k.spv", "no SPIR-V producer is installed");
    shell(0, "WINEPATH=\"C:\\\\absent;\\\"$HERE\\\"\" ambi compile k.cl -o k.spv --producer llvm-spirv");
}

/* These are the commands of ambi_add_kernels() in a project that is built on Windows. */
Test(habits, the_programs_for_cmake_write_modules_a_rule_and_nothing_else) {
    shell(0,
          "mkdir 'the app'; cp \"$SOURCE\"/tests/tools/cli/linked/* 'the app'; app=\"Z:$PWD/the app\";"
          "ambi-compile \"AMBI_LLVM_SPIRV=$WINEPATH/llvm-spirv.exe\" \"AMBI_LLVM_SPIRV_CLANG=$WINEPATH/clang.exe\" "
          "\"Z:$SOURCE/include\" llvm-spirv \"$app/a.spv\" \"$app/b.spv\" \"$app/main.cl\" \"$app/library.cl\" -- && "
          "ambi-link \"$app/a.spv\" \"$app/b.spv\" -o \"$app/both.spv\"");
    shell(0, "cmp 'the app/both.spv' linked.spv");
    cr_expect_str_eq(shell(0, "LC_ALL=C ls -A 'the app'").out,
                     "a.spv\na.spv.d\nb.spv\nboth.spv\nlibrary.cl\nmain.cl\nshared.h\n");
    const char *rule = shell(0, "cat 'the app/a.spv.d'").out;
    expect_text(rule, "/my\\ café\\ files/the\\ app/a.spv: Z:/tmp/");
    expect_text(rule, "/my\\ café\\ files/the\\ app/shared.h");
    shell(1, "grep '\\\\[^ ]' 'the app/a.spv.d'");
}

Test(habits, the_headers_are_found_beside_an_installed_command) {
    shell(0, "mkdir bin; cp \"$BUILD\"/bin/ambi.exe \"$BUILD\"/bin/ambi.dll bin; echo 'kernel void k(void) {}' >k.cl");
    expect_refusal(1, "\"$WINE\" bin/ambi.exe compile k.cl -o k.spv", "install Ambi again");
    shell(0, "cp -r \"$SOURCE/include\" . && \"$WINE\" bin/ambi.exe compile k.cl -o k.spv");
}
