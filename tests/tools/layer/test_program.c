/* Programs from SPIR-V: building, specialising, querying, storing and sharing them. */
#include "tests/tools/layer/fixture.h"

#include "basic.spv.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

TestSuite(program, .init = open_pocl);

static cl_build_status build_status(cl_program program) {
    cl_build_status status;
    assert_cl(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL));
    return status;
}

static results run_once(cl_program program, const char *name) {
    cl_kernel kernel = kernel_of(program, name);
    results out = run(kernel, 1);
    assert_cl(clReleaseKernel(kernel));
    return out;
}

Test(program, what_is_not_a_module_is_refused) {
    static const char source[] = "kernel void k(void) {}   ";
    const struct {
        const void *bytes;
        size_t size;
    } cases[] = {{NULL, 20}, {basic_spv, 0}, {source, 24}, {basic_spv, basic_spv_size / 8 * 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cl_int status;
        cr_assert_null(clCreateProgramWithIL(context, cases[i].bytes, cases[i].size, &status));
        cr_assert_eq(status, CL_INVALID_VALUE);
    }
}

Test(program, gives_back_its_module_and_no_source) {
    cl_program program = built(load(basic_spv, basic_spv_size));
    unsigned char *bytes = malloc(basic_spv_size);
    size_t size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_IL, basic_spv_size, bytes, &size));
    cr_assert_eq(size, basic_spv_size);
    cr_assert_arr_eq(bytes, basic_spv, size);
    free(bytes);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size));
    cr_assert_eq(size, 1);
    assert_cl(clGetProgramInfo(load_source("kernel void k(void) {}"), CL_PROGRAM_IL, 0, NULL, &size));
    cr_assert_eq(size, 0);
}

static void CL_CALLBACK note_status(cl_program program, void *status) {
    *(cl_build_status *)status = build_status(program);
}

Test(program, queries_follow_the_build) {
    cl_program program = load(basic_spv, basic_spv_size);
    size_t kernel_count;
    cl_int status;
    cr_assert_eq(build_status(program), CL_BUILD_NONE);
    cr_assert_eq(binary_type(program), CL_PROGRAM_BINARY_TYPE_NONE);
    cr_assert_eq(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernel_count, &kernel_count, NULL),
                 CL_INVALID_PROGRAM_EXECUTABLE);
    cl_bool destructs = CL_TRUE;
    cr_assert_eq(clGetProgramInfo(program, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, sizeof destructs, &destructs, NULL),
                 CL_INVALID_PROGRAM_EXECUTABLE);
    cr_assert_null(clCreateKernel(program, "tenth", &status));
    cr_assert_eq(status, CL_INVALID_PROGRAM_EXECUTABLE);

    cl_build_status seen = CL_BUILD_NONE;
    cr_assert_eq(clBuildProgram(program, 1, NULL, NULL, NULL, NULL), CL_INVALID_VALUE);
    cr_assert_eq(clBuildProgram(program, 0, NULL, NULL, NULL, &seen), CL_INVALID_VALUE);
    assert_cl(clBuildProgram(program, 1, &device, "-DX=1", note_status, &seen));
    cr_assert_eq(seen, CL_BUILD_SUCCESS);
    cr_assert_eq(binary_type(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    cr_assert_str_eq(build_text(program, CL_PROGRAM_BUILD_OPTIONS), "-DX=1");
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernel_count, &kernel_count, NULL));
    cr_assert_eq(kernel_count, 5);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, sizeof destructs, &destructs, NULL));
    cr_assert_not(destructs);
}

/* A group gives each of these constructors the one long name that the module holds. */
Test(program, kernel_names_may_be_longer_than_the_module) {
    enum { COUNT = 8, LENGTH = 60000 };
    static char name[LENGTH + 1], preamble[LENGTH + 256], functions[COUNT * 128], names[COUNT * (LENGTH + 1)];
    snprintf(name, sizeof name, "%-*s", LENGTH, "_GLOBAL__I_");
    char *targets = preamble + sprintf(preamble,
                                       "OpDecorate %%group LinkageAttributes \"%s\" LinkOnceODR\n"
                                       "%%group = OpDecorationGroup OpGroupDecorate %%group",
                                       name);
    char *end = functions;
    for (int i = 0; i < COUNT; i++) {
        targets += sprintf(targets, " %%f%d", i);
        end += sprintf(end, "%%f%d = OpFunction %%void None %%type %%a%d = OpLabel OpReturn OpFunctionEnd\n", i, i);
    }
    cl_program program = built(load_assembly(preamble, "%type = OpTypeFunction %void", functions));
    size_t size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, &size));
    cr_assert_eq(size, sizeof names);
    for (size_t i = 0; i < COUNT; i++) cr_assert_arr_eq(names + i * (LENGTH + 1), name, LENGTH);

    /* The kernel that calls the constructors is the layer's own business. */
    cl_kernel kernels[COUNT];
    cl_uint count;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof size, &size, NULL));
    assert_cl(clCreateKernelsInProgram(program, COUNT, kernels, &count));
    cr_assert(size == COUNT && count == COUNT);
    for (size_t i = 0; i < COUNT; i++) clReleaseKernel(kernels[i]);
}

Test(program, compiling_checks_its_options) {
    cl_program program = load_specialisable("show");
    cr_assert_eq(clCompileProgram(program, 0, NULL, "-no-such-option", 0, NULL, NULL, NULL, NULL),
                 CL_INVALID_COMPILER_OPTIONS);
    cr_assert_eq(build_status(program), CL_BUILD_NONE);
}

Test(program, source_options_do_not_touch_the_module) {
    cl_program program = load(basic_spv, basic_spv_size);
    assert_cl(clBuildProgram(program, 0, NULL, "-cl-single-precision-constant -Dtenth=other -Werror", NULL, NULL));
    results out = run_once(program, "tenth");
    double value;
    memcpy(&value, &out, sizeof value);
    cr_assert_eq(value, 0.1);
}

Test(program, constants_take_effect_at_the_next_build) {
    cl_program program = built(load_specialisable("show"));
    assert_cl(clSetProgramSpecializationConstant(program, 1, sizeof(cl_int), &(cl_int){8}));
    assert_cl(clSetProgramSpecializationConstant(program, 1, sizeof(cl_int), &(cl_int){-9}));
    assert_cl(clSetProgramSpecializationConstant(program, 2, 1, &(cl_uchar){2}));
    results before = run_once(program, "show");
    results after = run_once(built(program), "show");
    cr_assert(before.at[0] == 5 && before.at[1] == 0);
    cr_assert(after.at[0] == -9 && after.at[1] == 1);
}

Test(program, wrong_constants_are_refused) {
    cl_program program = load_specialisable("show");
    cl_long value = 0;
    cr_assert_eq(clSetProgramSpecializationConstant(program, 3, 4, &value), CL_INVALID_SPEC_ID);
    cr_assert_eq(clSetProgramSpecializationConstant(program, 1, 8, &value), CL_INVALID_VALUE);
    cr_assert_eq(clSetProgramSpecializationConstant(program, 1, 4, NULL), CL_INVALID_VALUE);
    cr_assert_eq(clSetProgramSpecializationConstant(load_source("int x;"), 1, 4, &value), CL_INVALID_PROGRAM);
}

#define PIPE_TYPES "%pipe = OpTypePipe ReadOnly %piped_type = OpTypeFunction %void %pipe %one = OpConstant %int 1"
#define PIPED_KERNEL                                                                                                   \
    "%piped = OpFunction %void None %piped_type %in = OpFunctionParameter %pipe %a = OpLabel OpReturn OpFunctionEnd\n"

Test(program, a_refused_kernel_is_named_and_the_others_run) {
    cl_program program = built(
        load_assembly("OpEntryPoint Kernel %piped \"piped\" OpEntryPoint Kernel %plain \"plain\"", PIPE_TYPES,
                      PIPED_KERNEL "%plain = OpFunction %void None %kernel_type %out = OpFunctionParameter %out_type\n"
                                   "%b = OpLabel OpStore %out %one OpReturn OpFunctionEnd"));
    cr_assert_not_null(strstr(build_text(program, CL_PROGRAM_BUILD_LOG), "'piped' is left out"));
    cl_int status;
    cr_assert_null(clCreateKernel(program, "piped", &status));
    cr_assert_eq(status, CL_INVALID_KERNEL_NAME);
    cr_assert_eq(run_once(program, "plain").at[0], 1);
}

Test(program, a_build_that_keeps_no_kernel_fails) {
    cl_program program = load_assembly("OpEntryPoint Kernel %piped \"piped\"", PIPE_TYPES, PIPED_KERNEL);
    cr_assert_eq(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    cr_assert_eq(build_status(program), CL_BUILD_ERROR);
    cr_assert_not_null(strstr(build_text(program, CL_PROGRAM_BUILD_LOG), "'piped' is left out"));
}

Test(program, binaries_keep_names_and_constants) {
    static const char *const names[] = {"show", "not a name"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        cl_program program = load_specialisable(names[i]);
        assert_cl(clSetProgramSpecializationConstant(program, 1, sizeof(cl_int), &(cl_int){77}));
        cr_assert_eq(run_once(built(reloaded_from_binary(built(program))), names[i]).at[0], 77);
    }
}

Test(program, a_binary_is_built_with_its_own_options_unless_others_are_given) {
    cl_program program = load_specialisable("not a name");
    assert_cl(clBuildProgram(program, 0, NULL, "-cl-mad-enable", NULL, NULL));
    program = reloaded_from_binary(reloaded_from_binary(program));
    cr_expect_str_eq(build_text(program, CL_PROGRAM_BUILD_OPTIONS), "");
    cr_expect(driver_was_given(built(program), "not a name", "-cl-mad-enable"));
    assert_cl(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cr_expect(driver_was_given(program, "not a name", "-cl-mad-enable"));
    assert_cl(clBuildProgram(program, 0, NULL, "-cl-finite-math-only", NULL, NULL));
    cr_expect_not(driver_was_given(program, "not a name", "-cl-mad-enable"));
}

Test(program, a_cut_binary_is_refused) {
    cl_program program = compiled(load_specialisable("show"));
    unsigned char binary[4096], *to = binary;
    size_t size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    cr_assert_leq(size, sizeof binary);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof to, &to, NULL));
    size -= 4;
    cl_int status;
    cr_assert_null(clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&to, NULL, &status));
    cr_assert_eq(status, CL_INVALID_BINARY);
}

enum { THREADS = 4, ROUNDS = 200 };

static void *churn(void *shared) {
    for (int i = 0; i < ROUNDS; i++) {
        cl_program own = compiled(load(basic_spv, basic_spv_size));
        assert_cl(clRetainProgram(shared));
        assert_cl(clReleaseKernel(kernel_of(shared, "count_from")));
        assert_cl(clReleaseProgram(shared));
        assert_cl(clReleaseProgram(own));
    }
    return NULL;
}

Test(program, threads_share_programs) {
    cl_program shared = built(load(basic_spv, basic_spv_size));
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) cr_assert_eq(pthread_create(&threads[i], NULL, churn, shared), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    cl_uint references;
    assert_cl(clGetProgramInfo(shared, CL_PROGRAM_REFERENCE_COUNT, sizeof references, &references, NULL));
    cr_assert_eq(references, 1);
    built(shared); /* refused if any kernel were still counted */
}
