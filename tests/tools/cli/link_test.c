/* Linking with ambi compile and ambi_add_kernels(), and the IR dump. tests/unit/spirv/pure/link.c has the linker's
 * rules. */
#include "tests/tools/cli/shell.h"

static void copy_sources(void) {
    enter_folder();
    shell(0, "cp '" SOURCE_FOLDER "'/tests/tools/cli/linked/* .");
}

TestSuite(link, .init = copy_sources, .fini = leave_folder);

static void expect_total(const char *module, const char *options, int constant) {
    shell(0, "ambi run %s total --global 1 %s out:result:12", module, options);
    expect_file("result", (int[]){2 * 321 + constant, 6, 100}, sizeof(int[3]));
}

Test(link, a_kernel_calls_into_another_file) {
    cr_expect_str_empty(shell(0, "ambi compile main.cl library.cl -o both.spv && spirv-val both.spv").err);
    shell(0, "cmp both.spv linked.spv"); /* which ambi_add_kernels() has made */
    expect_text(shell(0, "ambi inspect both.spv").out, "global int* result");
    expect_text(shell(0, "ambi translate both.spv --target opencl-1.2").out, "unroll");
    expect_total("both.spv", "", 1000);
    expect_total("both.spv", "--spec 7=5", 5);
}

Test(link, producers_mix_and_a_linked_module_links_again) {
    shell(0, "echo 'void unrelated(void) {}' >other.cl; ambi compile library.cl -o library.spv");
    expect_text(shell(0, "ambi compile main.cl other.cl -o part.spv --producer clang").err, "no file defines it");
    cr_expect_str_empty(shell(0, "ambi compile library.spv part.spv -o both.spv && spirv-val both.spv").err);
    expect_total("both.spv", "--spec 7=5", 5);
}

Test(link, constructors_run_by_priority_and_then_by_file) {
    shell(0, "echo 'extern int digits; struct step { step(int n) { digits = digits * 10 + n; } };' >step.h;"
             "for n in 1 2 3; do mkdir $n; echo '#include \"../step.h\"' >$n/same.clcpp; done;"
             "echo 'step one(1); kernel void show(global int *out) { *out = digits; }' >>1/same.clcpp;"
             "echo 'step two(2); int digits;' >>2/same.clcpp;"
             "echo '__attribute__((init_priority(101))) step three(3);' >>3/same.clcpp;"
             "ambi compile [123]/same.clcpp -o all.spv && ambi run all.spv show --global 1 out:digits:4");
    expect_file("digits", &(int){312}, sizeof(int));
}

Test(link, an_error_names_the_symbol_and_its_files) {
    shell(0, "echo 'int weigh(int x) { return x; }' >wrong.cl");
    expect_refusal(1, "ambi compile library.cl wrong.cl -o out.spv",
                   "'weigh' is defined twice, in library.cl and in wrong.cl");
    expect_refusal(1, "ambi compile main.cl wrong.cl -o out.spv", "main.cl and wrong.cl give 'weigh' different types");
    shell(0, "test ! -e out.spv");
}

Test(link, a_makefile_rule_covers_every_source) {
    const char *rule = shell(0, "ambi compile main.cl library.cl -o both.spv -- -MD; cat both.spv.d").out;
    expect_text(rule, "both.spv: main.cl");
    expect_text(rule, "both.spv: library.cl");
}

Test(link, the_ir_is_shown_after_each_pass) {
    const char *dump = shell(0, "ambi translate linked.spv --dump-ir").out;
    expect_text(dump, "== read\nkernel \"total\" = @");
    expect_text(dump, "\"result\": global<i32> restrict");
    expect_text(dump, "\n== normalize\n");
    expect_text(dump, "\n== name-kernels: no change\n");
}
