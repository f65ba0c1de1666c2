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
    shell(0, "echo 'void unrelated(void) {}' >other.cl; ambi compile library.cl -o library.spv -- -cl-std=CL3.0");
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

Test(link, a_lone_file_is_warned_of_too) {
    expect_text(shell(0, "ambi compile main.cl -o main.spv").err, "no file defines it");
}

Test(link, modules_of_two_versions_are_told_the_remedy) {
    shell(0, "ambi compile library.cl -o library.spv");
    expect_refusal(1, "ambi compile main.cl library.spv -o out.spv", "compile both with -cl-std=CL3.0");
}

/* clang gives most of these definitions another type than their declarations. */
Test(link, variables_are_refused_only_where_they_differ) {
    shell(0,
          "echo 'union u { float f; int i; }; struct s { long n; char rest[]; };' >types.h;"
          "echo 'constant int sparse[64] = {1, 2}, one[] = {3}; constant union u both[2] = {{.i = 4}, {.f = 5}};"
          "constant struct s open = {2, {6, 7}};' >data.cl;"
          "echo 'extern constant int sparse[64], one[]; extern constant union u both[2]; extern constant struct s open;"
          "kernel void k(global int *p) { *p = sparse[1] * one[0] * both[0].i * open.rest[1]; }' >user.cl");
    static const char *const producers[] = {"llvm-spirv", "clang"};
    for (size_t i = 0; i < 2; i++) {
        shell(0, "ambi compile data.cl -o data.spv --producer %s -- -include types.h", producers[i]);
        shell(0, "ambi compile user.cl data.spv -o out.spv --producer %s -- -include types.h", producers[1 - i]);
        shell(0, "ambi run out.spv k --global 1 out:result:4");
        expect_file("result", &(int){2 * 3 * 4 * 7}, sizeof(int));
    }
    static const char *const wrong[] = {"float sparse[64]", "float sparse[]", "int sparse[8]", "int sparse"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        shell(0, "echo 'extern constant %s; constant void *get(void) { return &sparse; }' >wrong.cl", wrong[i]);
        expect_refusal(1, "ambi compile wrong.cl data.spv -o out.spv", "give 'sparse' different types");
    }
}

Test(link, a_makefile_rule_covers_every_source) {
    const char *rule = shell(0, "ambi compile main.cl library.cl -o both.spv -- -MD; cat both.spv.d").out;
    expect_text(rule, "both.spv: main.cl");
    expect_text(rule, " library.cl");
}

Test(link, the_ir_is_shown_after_each_pass) {
    const char *dump = shell(0, "ambi translate linked.spv --dump-ir").out;
    expect_text(dump, "== read\nkernel \"total\" = @");
    expect_text(dump, "\"result\": global<i32> restrict");
    expect_text(dump, "\n== normalize\n");
    expect_text(dump, "\n== name-kernels: no change\n");
}
