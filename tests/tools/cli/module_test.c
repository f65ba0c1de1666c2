/* `ambi inspect` and `ambi translate`, and files that are no module. */
#include "tests/tools/cli/shell.h"

#include <stdio.h>

TestSuite(module, .init = enter_folder, .fini = leave_folder);

static const json_t *find_kernel(const json_t *module, const char *name) {
    const json_t *kernels = json_object_get(module, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(kernels, i), "name")), name) == 0)
            return json_array_get(kernels, i);
    return NULL;
}

Test(module, inspect_describes_every_argument) {
    shell(0, "ambi inspect kernels.spv --json");
    const json_t *module = printed_json(), *saxpy = find_kernel(module, "saxpy");
    expect_json(module, "address_bits", "64");
    expect_json(saxpy, "required_group_size", "null");
    expect_json(saxpy, "args/0/name", "\"y\"");
    expect_json(saxpy, "args/0/access", "\"read-write\"");
    expect_json(saxpy, "args/1/access", "\"read\"");
    expect_json(saxpy, "args/2/number", "\"float\"");
    expect_json(find_kernel(module, "reals"), "args/3/components", "3");
    expect_json(find_kernel(module, "add_pair"), "args/1/size", "16");
    expect_json(find_kernel(module, "reverse"), "required_group_size", "[4, 1, 1]");
    expect_json(find_kernel(module, "reverse"), "args/1/kind", "\"local\"");
    expect_json(find_kernel(module, "picture"), "args/1/kind", "\"image\"");

    outcome text = shell(0, "cat kernels.spv | ambi inspect $STDIN");
    expect_text(text.out, "9 kernels");
    expect_text(text.out, "global const float* x");
    expect_text(text.out, "needs groups of 4 x 1 x 1");
}

Test(module, inspect_fails_for_each_kernel_that_no_device_can_run) {
    outcome text = shell(1, "ambi inspect unrunnable.spv");
    expect_text(text.out, "kernel imports\n  cannot run on any device");
    expect_text(text.err, "'absent'");
    expect_text(text.err, "\"takes_private\": it takes a pointer to private memory");
    cr_expect_null(strstr(text.err, "needs_doubles"));
    shell(1, "ambi inspect unrunnable.spv --json");
    const json_t *module = printed_json();
    cr_expect(json_is_string(json_object_get(find_kernel(module, "imports"), "refusal")));
    expect_json(find_kernel(module, "needs_doubles"), "refusal", "null");
}

Test(module, inspect_gives_the_defaults_of_constants) {
    outcome text = shell(0, "ambi inspect constants.spv");
    expect_text(text.out, "constant 1 count: 32-bit integer, 3 by default");
    expect_text(text.out, "32-bit float, 0.1 by default");
    expect_text(text.out, "constant 7: Boolean, true by default");
}

Test(module, inspect_shows_math_options_and_what_the_device_makes_of_a_kernel) {
    shell(0, "echo 'kernel void k(global float *x) { local float t[64]; t[get_local_id(0)] = sin(*x);'"
             "' barrier(CLK_LOCAL_MEM_FENCE); *x = t[1]; }' >k.cl && ambi compile k.cl -o k.spv -- -ffast-math");
    outcome text = shell(0, "ambi inspect k.spv --build");
    expect_text(text.out, "  math -cl-fast-relaxed-math\n");
    expect_text(text.out, "takes 256 bytes of local memory");
    shell(0, "ambi inspect k.spv --build --json");
    const json_t *module = printed_json();
    expect_json(module, "kernels/0/math", "[\"-cl-fast-relaxed-math\"]");
    expect_json(module, "kernels/0/build/local_memory_size", "256");
}

Test(module, run_takes_math_options) {
    shell(0,
          "echo 'kernel void k(global float *out, float x) { *out = x * 0.5f; }' >k.cl && ambi compile k.cl -o k.spv");
    shell(0, "ambi run k.spv k --global 1 out:kept:4 0x1p-126 && od -An -tx4 kept | grep 00400000");
    shell(0, "ambi run k.spv k --global 1 --math -cl-denorms-are-zero out:flushed:4 0x1p-126 &&"
             "od -An -tx4 flushed | grep 00000000");
    expect_refusal(2, "ambi run k.spv k --global 1 --math fast out:flushed:4 1", "not 'fast'");
}

Test(module, inspect_lists_variables) {
    shell(0, "echo 'global int n[3]; constant char c[] = \"ab\"; kernel void k(void) { n[*n] = c[*n]; }' | ambi "
             "compile - -o v.spv");
    outcome text = shell(0, "ambi inspect v.spv");
    expect_text(text.out, "variable n: int[3], 12 bytes\n");
    expect_text(text.out, "variable c: char[3], 3 bytes, fixed\n");
    shell(0, "ambi inspect v.spv --json");
    cr_expect_eq(json_array_size(json_object_get(printed_json(), "variables")), 2);
}

Test(module, names_of_any_bytes_stay_text, .disabled = UNDER_WINE) {
    shell(0, "LC_ALL=C sed 's/XXXXXXX/\\xff\"\\x1b\\n\\xc3\\xa9\\xc3/g' constants.spv >\"$(printf 'odd\\377')\"");
    shell(0, "ambi inspect --json odd*");
    const json_t *module = printed_json();
    expect_json(module, "file", "\"odd\\\\xff\"");
    expect_json(module, "kernels/1/name", "\"k\\\\xff\\\"\\u001b\\né\\\\xc3\"");
    expect_json(module, "constants/1/name", "\"c\\\\xff\\\"\\u001b\\né\\\\xc3\"");
    expect_text(shell(0, "ambi inspect odd*").out, "kernel k\\xff\"\\x1b\\x0aé\\xc3\n");
    cr_expect_null(strchr(shell(1, "ambi run odd* absent --global 1").err, '\x1b'));
}

/* The kernel is named k"<\, a line break, and the end of a comment. */
Test(module, an_odd_name_and_odd_paths_go_through_the_driver_the_cache_and_a_trace) {
    shell(0, "sed 's|XXXXXXX|\"<\\\\\\n*/;|g' constants.spv >'größe 1.spv'");
    for (int is_cached = 0; is_cached <= 1; is_cached++) {
        shell(0, "AMBI_CACHE=on AMBI_CACHE_DIR='mön cache/缓存' AMBI_TRACE='spür 1.json' "
                 "ambi run 'größe 1.spv' 'k\"<\\\n*/;' --global 1 --spec 2=0.5 'out:résult 1:4'");
        expect_file("résult 1", &(float){0.5f}, sizeof(float));
        shell(0, "rm 'résult 1' && test -f 'mön cache/缓存'/*.bin");
        expect_text(shell(0, "ambi report 'spür 1.json'").out, is_cached ? "(1 from the disk" : "(0 from the disk");
    }
    expect_text(shell(0, "ambi report 'spür 1.json'").out, "  k\"<\\\\x0a*/;\n");
    shell(0, "ambi report --json 'spür 1.json'");
    expect_json(json_object_get(json_object_get(printed_json(), "kernels"), "k\"<\\\n*/;"), "count", "1");
}

Test(module, a_name_that_is_not_utf_8_leaves_a_trace_readable, .disabled = UNDER_WINE) {
    shell(0, "LC_ALL=C sed 's/XXXXXXX/aaa\\xffbbb/g' constants.spv >odd.spv");
    shell(0, "AMBI_TRACE=trace.json ambi run odd.spv \"$(printf 'kaaa\\377bbb')\" --global 1 out:result:4");
    expect_text(shell(0, "ambi report trace.json").out, "  kaaa?bbb\n");
}

Test(module, translate_prints_opencl_c_that_compiles) {
    expect_text(shell(0, "ambi translate kernels.spv | tee printed.cl").out, "saxpy");
    shell(0, "'%s' --target=spir64 -cl-std=CL1.2 -fsyntax-only printed.cl", CLANG);
    shell(0, "ambi translate constants.spv --spec count=123456 | grep -iE '123456|1e240'");
}

Test(module, translate_prints_for_devices_that_are_absent) {
    shell(0, "for target in nvidia amd pocl opencl-1.2; do OCL_ICD_VENDORS=/absent ambi translate kernels.spv "
             "--target $target >$target.cl && grep 'kernel void saxpy' $target.cl || exit; done");
    shell(0, "'%s' --target=spir64 -cl-std=CL1.2 -Xclang -cl-ext=-all -fsyntax-only opencl-1.2.cl", CLANG);
    shell(0, "ambi translate constants.spv --target pocl --spec count=123456 | grep 123456");
    expect_text(shell(2, "ambi translate kernels.spv --target arm").err, "there are: nvidia, amd, pocl, opencl-1.2");
}

Test(module, translate_prints_program_variables_for_a_device_without_them) {
    shell(0, "echo 'global int n = 4; kernel void next(global int *out) { *out = n++; }' | ambi compile - -o next.spv");
    shell(0, "ambi translate next.spv | grep 'void next(' && ambi translate next.spv --target nvidia >next.cl");
    shell(0, "'%s' --target=spir64 -cl-std=CL1.2 -fsyntax-only next.cl", CLANG);
}

Test(module, what_is_no_module_is_refused_by_every_command) {
    shell(0,
          ": >empty; head -c 301 kernels.spv >cut; cp \"$SOURCE\"/tests/tools/cli/kernels.cl source.cl; mkdir folder;"
          "iconv -f ISO-8859-1 -t UTF-16 kernels.spv >redirected");
    static const char *const commands[] = {"inspect", "inspect --json", "translate", "run --global 1"};
    static const char *const files[][2] = {
        {"absent", "cannot read absent: No such file"},
        {"folder", "cannot read folder: Is a directory"},
        {"empty", "ambi: empty: "},
        {"cut", "ambi: cut: "},
        {"source.cl", "OpenCL C"},
        {"redirected", "is UTF-16 text, not SPIR-V"},
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        for (size_t j = 0; j < sizeof files / sizeof *files; j++) {
            char line[128];
            snprintf(line, sizeof line, "ambi %s %s%s", commands[i], files[j][0], i == 3 ? " saxpy" : "");
            expect_refusal(1, line, files[j][1]);
        }
}
