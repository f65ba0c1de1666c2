/* ambi compile: its command line and its files. tests/tools/compile has the values that its modules give. */
#include "tests/tools/cli/shell.h"

#include <stdint.h>

static const char *const producers[] = {"llvm-spirv", "clang"};

static void write_source(void) {
    enter_folder();
    shell(0,
          "mkdir work headers; echo '#define BASE 40' >headers/base.h; cd work; printf '%%s\\n' '#include \"base.h\"' "
          "'kernel void answer(global float *result) { *result = BASE + EXTRA; }' >'the answer.cl'");
}

TestSuite(compile, .init = write_source, .fini = leave_folder);

#define COMPILE "ambi compile 'work/the answer.cl' "
#define OPTIONS " -- -I headers -D EXTRA=2"

static void expect_answer(const char *module) {
    shell(0, "ambi run %s answer --global 1 out:answer:4", module);
    expect_file("answer", &(float){42}, sizeof(float));
}

Test(compile, parameters_keep_their_names_and_types) {
    for (size_t i = 0; i < 2; i++) {
        cr_expect_str_empty(shell(0, COMPILE "-o out.spv --producer %s" OPTIONS, producers[i]).err);
        expect_text(shell(0, "ambi inspect out.spv").out, "global float* result");
        expect_answer("out.spv");
    }
}

Test(compile, the_options_of_drivers_are_taken) {
    for (size_t i = 0; i < 2; i++) {
        shell(0,
              COMPILE "-o out.spv --producer %s" OPTIONS " -g -Werror -cl-std=CL1.1 -cl-opt-disable -cl-mad-enable "
                      "-cl-denorms-are-zero -cl-fast-relaxed-math -cl-single-precision-constant -cl-no-subgroup-ifp "
                      "-cl-fp32-correctly-rounded-divide-sqrt -cl-uniform-work-group-size -cl-nv-verbose",
              producers[i]);
        expect_answer("out.spv");
    }
}

Test(compile, a_misplaced_compiler_option_is_explained) {
    expect_refusal(2, COMPILE "-o out.spv -DEXTRA=2", "after '--'");
    expect_refusal(2, COMPILE "other.cl -o out.spv -DEXTRA=2", "after '--'");
}

Test(compile, constants_are_not_named_after_temporaries) {
    shell(0, "printf '%%s\\n' '#include <ambi/device/constants.h>' 'kernel void sum(global int *result) {' "
             "'*result = AMBI_CONSTANT(int, 7, 1) + AMBI_CONSTANT(int, 8, 2); }' >sum.cl");
    for (size_t i = 0; i < 2; i++) {
        shell(0, "ambi compile sum.cl -o alone.spv --producer %s", producers[i]);
        shell(0, COMPILE "alone.spv -o linked.spv" OPTIONS);
        for (size_t is_linked = 0; is_linked < 2; is_linked++) {
            const char *text = shell(0, "ambi inspect %s.spv", is_linked ? "linked" : "alone").out;
            expect_text(text, "constant 7: ");
            expect_text(text, "constant 8: ");
        }
    }
}

Test(compile, pipes_and_modules_are_inputs_too) {
    shell(0, "cat work/*.cl | ambi compile - -o -" OPTIONS " | ambi compile $STDIN -o out.spv");
    expect_answer("out.spv");
    shell(0, "ambi compile out.spv -o again.spv");
    expect_answer("again.spv");
}

Test(compile, a_source_may_be_saved_as_on_windows) {
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    shell(0, "cp headers/base.h work; printf '\\357\\273\\277' | cat - work/*.cl | sed 's/$/\\r/' >marked;"
             "echo '#warning é€😀' >>marked");
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
        shell(0, "iconv -f UTF-8 -t %s marked >work/größe.cl", encodings[i]);
        outcome result = shell(0, "ambi compile work/größe.cl -o out.spv -- -D EXTRA=2");
        expect_text(result.err, "work/größe.cl:3:2: warning: é€😀");
        expect_answer("out.spv");
    }
}

Test(compile, a_makefile_rule_is_written_on_request) {
    shell(0, COMPILE "-o out.spv" OPTIONS "; test ! -e out.spv.d");
    const char *rule = shell(0, COMPILE "-o out.spv" OPTIONS " -MD; cat out.spv.d").out;
    expect_text(rule, "out.spv: work/the\\ answer.cl");
    expect_text(rule, "headers/base.h");
    rule = shell(0, "for time in 1 2; do " COMPILE "-o out.spv" OPTIONS " -MMD -MP -MT all -MF rule || exit; done;"
                    "cat rule")
               .out;
    expect_text(rule, "all: work/the\\ answer.cl");
    expect_text(rule, "\nheaders/base.h:\n");
}

Test(compile, no_option_redirects_the_compiler) {
    shell(0, "echo 'int other;' >other.cl; echo '-w -o other.cl' >options; cp -r work before");
    static const char *const refused[] = {"-o other.cl",
                                          "--output=other.cl",
                                          "-Xclang -o -Xclang other.cl",
                                          "-Wp,-MD,other.cl",
                                          "-MJ other.cl",
                                          "@options",
                                          "-save-temps",
                                          "-fsyntax-only",
                                          "-E",
                                          "-M"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        expect_text(shell(1, COMPILE "-o out.spv" OPTIONS " %s", refused[i]).err, "is refused");
    expect_refusal(1, COMPILE "-o out.spv" OPTIONS " -MD -MF work/*.cl", "would overwrite the input");
    expect_refusal(1, COMPILE "-o out.spv" OPTIONS " -MD -MFother.cl", "would overwrite other.cl");
    shell(0, "diff -r work before && grep 'int other' other.cl && test ! -e out.spv");
}

Test(compile, the_standard_chooses_the_language) {
    shell(0, "echo 'template <int n> int get() { return n; } kernel void answer(global float *p) { *p = get<42>(); }' "
             ">cpp.cl; ambi compile cpp.cl -o out.spv -- -cl-std=CLC++2021");
    expect_answer("out.spv");
}

Test(compile, what_cannot_be_translated_gets_a_reason) {
    shell(0, "echo 'kernel void k(void) { __asm__ volatile(\"nop\"); }' >assembly.cl;"
             "echo 'struct s { int n, rest[]; }; kernel void k(global struct s *p) { p[1].n = 1; }' >stepped.cl");
    expect_refusal(1, "ambi compile assembly.cl -o out.spv", "has inline assembly");
    expect_refusal(1, "ambi compile stepped.cl -o out.spv", "an array of no length");
}

Test(compile, what_drivers_only_warn_of_is_no_error) {
    shell(0, "echo 'kernel void answer(global int *p) { const n = 42; global float *f = p; *f = n; }' >lax.cl");
    for (size_t i = 0; i < 2; i++) {
        expect_text(shell(0, "ambi compile lax.cl -o out.spv --producer %s", producers[i]).err, "warning");
        expect_answer("out.spv");
    }
}

Test(compile, a_version_that_is_named_is_kept) {
    shell(0, "echo 'kernel void k(global int *p) { *p = ctz(*p); }' >new.cl; ambi compile new.cl -o out.spv");
    expect_refusal(1, "ambi compile new.cl -o out.spv -- -cl-std=CL1.2", "ctz");
}

Test(compile, an_extension_that_runs_in_part_is_there_for_a_source_that_needs_it) {
    shell(0, "echo 'kernel void k(global int *p) { *p = intel_sub_group_shuffle(7, 0); }' >intel.cl;"
             "ambi compile intel.cl -o out.spv && ambi run out.spv k --global 1 out:answer:4");
    expect_file("answer", &(int32_t){7}, sizeof(int32_t));
}

Test(compile, atomics_keep_their_order) {
    shell(0, "echo 'kernel void k(global atomic_int *p) { atomic_fetch_add(p, 1); }' >order.cl");
    for (size_t i = 0; i < 2; i++)
        expect_text(shell(0, "ambi compile order.cl -o - --producer %s | ambi translate -", producers[i]).out,
                    "fence(");
}

Test(compile, a_failure_leaves_the_old_module) {
    shell(0, "printf old >work/out.spv");
    expect_refusal(1, COMPILE "-o work/out.spv -- -I headers", "the answer.cl:2:");
    expect_refusal(1, "ambi compile missing.cl -o work/out.spv", "missing.cl: No such file");
    expect_refusal(1, "ambi compile work/out.spv -o other.spv", "is not SPIR-V");
    expect_refusal(1, COMPILE "-o work/out.spv --producer gcc", "no producer 'gcc'");
    expect_refusal(1, "PATH=$PROGRAMS WINEPATH= " COMPILE "-o work/out.spv", "no SPIR-V producer is installed");
    expect_refusal(1, "AMBI_SPIRV_CLANG=absent " COMPILE "-o work/out.spv --producer clang", "cannot run absent");
    expect_refusal(2, COMPILE, "-o OUT.spv");
    expect_file("work/out.spv", "old", 3);
    cr_expect_str_eq(shell(0, "ls -A work").out, "out.spv\nthe answer.cl\n");
}

/* A driver needs to know that to simplify indices. */
Test(compile, signed_arithmetic_is_marked_as_not_wrapping) {
    shell(0, "echo 'kernel void k(global int *out, int i) { out[i + 1] = 0; }' >index.cl");
    shell(0, "for producer in llvm-spirv clang; do ambi compile index.cl -o index.spv --producer $producer && "
             "spirv-dis index.spv | grep NoSignedWrap || exit; done");
}

Test(compile, no_input_is_overwritten) {
    shell(0, "cp -r work before; ln -s 'work/the answer.cl' link.spv");
    expect_refusal(1, COMPILE "-o link.spv" OPTIONS, "would overwrite");
    expect_refusal(1, COMPILE "-o headers/base.h" OPTIONS, "would overwrite");
    shell(0, "diff -r work before && grep BASE headers/base.h");
}

Test(compile, no_other_source_is_overwritten) {
    shell(0, "echo 'int twice(int x) { return 2 * x; }' | tee other.cl >other.h");
    expect_refusal(1, COMPILE "-o other.cl" OPTIONS, "looks like text");
    expect_refusal(1, COMPILE "-o other.h" OPTIONS, "looks like text");
    shell(0, "grep twice other.cl && grep twice other.h");
    for (int time = 0; time < 2; time++) shell(0, COMPILE "-o module.bin" OPTIONS);
}

Test(compile, a_pair_with_no_version_in_its_names_is_asked_for_it, .disabled = UNDER_WINE) {
    static const char line[] = "PATH=$PROGRAMS:$PWD/pair " COMPILE "-o out.spv --producer llvm-spirv" OPTIONS;
    shell(0, "mkdir pair; ln -s '" CLANG "' pair/clang; ln -s '" LLVM_SPIRV "' pair/llvm-spirv; %s", line);
    expect_answer("out.spv");
    shell(0, "echo 'include(${FILE})\nmessage(\"${AMBI_LLVM_SPIRV}\")' >find.cmake");
    static const char find[] = "PATH=$PWD/pair '" CMAKE "' -DFILE=\"$SOURCE/cmake/AmbiKernels.cmake\" -P find.cmake";
    expect_text(shell(0, "%s", find).err, "pair/llvm-spirv");

    shell(
        0,
        "rm pair/llvm-spirv; printf '#!/bin/sh\necho LLVM version 13.0.1' >pair/llvm-spirv; chmod +x pair/llvm-spirv");
    expect_refusal(1, line, "is not installed");
    expect_text(shell(0, "%s", find).err, "NOTFOUND");
}

/* This clang ends the command as soon as it is asked for the module. */
Test(compile, a_signal_leaves_no_file, .disabled = UNDER_WINE) {
    shell(0, "printf '%%s\\n' '#!/bin/sh' 'case \"$*\" in *\"-x ir\"*) kill $PPID; exit 1;; esac' "
             "'exec " CLANG " \"$@\"' >clang; chmod +x clang");
    shell(143, "TMPDIR=$PWD/work AMBI_SPIRV_CLANG=./clang " COMPILE "-o work/out.spv --producer clang" OPTIONS);
    cr_expect_str_eq(shell(0, "ls -A work").out, "the answer.cl\n");
}

#define AS_FLOATS "-Xclang -cl-ext=-cl_khr_fp64,-__opencl_c_fp64"
#define WITHOUT_DOUBLES " | ambi translate - --target opencl-1.2"

Test(compile, a_source_with_a_version_for_floats_can_be_built_as_that) {
    shell(0, "printf '%%s\\n' '#ifdef cl_khr_fp64' '#define real double' '#else' '#define real float' '#endif' "
             "'kernel void k(global real *p) { *p = sqrt(*p * 0.1); }' >either.cl");
    for (size_t i = 0; i < 2; i++) {
        expect_text(shell(1, "ambi compile either.cl -o - --producer %s" WITHOUT_DOUBLES, producers[i]).err, AS_FLOATS);
        shell(0, "ambi compile either.cl -o - --producer %s -- " AS_FLOATS WITHOUT_DOUBLES, producers[i]);
    }
}

Test(compile, printing_a_constant_needs_no_doubles) {
    shell(0, "echo 'kernel void k(void) { printf(\"%%f\", 1.5f); }' >print.cl");
    for (size_t i = 0; i < 2; i++)
        expect_text(shell(0, "ambi compile print.cl -o - --producer %s" WITHOUT_DOUBLES, producers[i]).out, "0x1.8p0f");
}
