/* Programs in a context of two devices, each of which has its own build and its own binary. */
#include "tests/tools/layer/fixture.h"

#include "constructed.spv.h"
#include "state.spv.h"

#include <stdlib.h>

static cl_device_id pair[2];

/* The fixture's device and queue are the second's. */
static void open_pair(void) {
    setenv("POCL_DEVICES", "basic basic", 1);
    open_pocl();
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseContext(context));
    assert_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, pair, NULL));
    device = pair[1];
    context = clCreateContext(NULL, 2, pair, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cr_assert_not_null(queue);
}

TestSuite(pair, .init = open_pair);

static cl_program compiled_for(cl_device_id chosen, cl_program program) {
    assert_cl(clCompileProgram(program, 1, &chosen, "-DX", 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_build_status status_on(cl_device_id asked, cl_program program) {
    cl_build_status status;
    assert_cl(clGetProgramBuildInfo(program, asked, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL));
    return status;
}

/* The program has the last `count` devices, and a binary for the last one alone. */
static void expect_last_binary(cl_program program, cl_uint count) {
    cl_uint reported;
    cl_device_id devices[2];
    size_t sizes[2] = {1, 0}, size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof reported, &reported, NULL));
    cr_assert_eq(reported, count);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &size));
    cr_assert(size == count * sizeof *devices && devices[count - 1] == device);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &size));
    cr_assert_eq(size, count * sizeof *sizes);
    cr_assert(sizes[count - 1] > 0 && (count == 1 || sizes[0] == 0));
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, 0, NULL, &size));
    cr_assert_eq(size, count * sizeof(unsigned char *));
}

Test(pair, a_build_is_for_the_devices_that_it_names) {
    cl_program program = compiled_for(device, load_specialisable("show"));
    cr_expect(status_on(pair[0], program) == CL_BUILD_NONE && status_on(pair[1], program) == CL_BUILD_SUCCESS);
    expect_last_binary(program, 2);
    compiled_for(pair[0], program);
    cr_expect(status_on(pair[0], program) == CL_BUILD_SUCCESS && status_on(pair[1], program) == CL_BUILD_SUCCESS);

    program = load_specialisable("show");
    assert_cl(clBuildProgram(program, 1, &device, "-DX", NULL, NULL));
    expect_last_binary(program, 2);
    device = pair[0];
    cr_expect_eq(status_on(device, program), CL_BUILD_NONE);
    cr_expect_eq(binary_type(program), CL_PROGRAM_BINARY_TYPE_NONE);
    cr_expect_str_eq(build_text(program, CL_PROGRAM_BUILD_OPTIONS), "");
}

/* PoCL's own answer has one entry after such builds. */
Test(pair, devices_built_one_by_one_each_have_a_binary) {
    cl_program program = load_specialisable("show");
    for (size_t i = 0; i < 2; i++) assert_cl(clBuildProgram(program, 1, &pair[i], NULL, NULL, NULL));
    size_t sizes[2] = {0}, size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &size));
    cr_expect(size == sizeof sizes && sizes[0] > 0 && sizes[1] > 0);
}

Test(pair, no_device_gets_what_another_was_compiled_with) {
    cl_program program = compiled_for(pair[0], load_specialisable("show"));
    assert_cl(clSetProgramSpecializationConstant(program, 1, sizeof(cl_int), &(cl_int){8}));
    expect_last_binary(compiled_for(device, program), 2);

    assert_cl(clCompileProgram(program, 1, pair, "-cl-fp32-correctly-rounded-divide-sqrt", 0, NULL, NULL, NULL, NULL));
    expect_last_binary(compiled_for(device, program), 2);
}

Test(pair, a_device_named_twice_counts_once) {
    cl_program object = compiled(load_specialisable("show"));
    expect_last_binary(clLinkProgram(context, 2, (cl_device_id[]){device, device}, NULL, 1, &object, NULL, NULL, NULL),
                       1);
}

Test(pair, a_link_or_a_binary_has_only_the_devices_that_it_names) {
    cl_program object = compiled(load_specialisable("show"));
    cl_program program = clLinkProgram(context, 1, &device, NULL, 1, &object, NULL, NULL, NULL);
    expect_last_binary(program, 1);
    program = reloaded_from_binary(program);
    cr_expect_eq(clBuildProgram(program, 1, pair, NULL, NULL, NULL), CL_INVALID_DEVICE);
    cr_expect_eq(clGetProgramBuildInfo(program, pair[0], CL_PROGRAM_BUILD_LOG, 0, NULL, &(size_t){0}),
                 CL_INVALID_DEVICE);
    expect_last_binary(built(program), 1);
    cr_expect_eq(run(kernel_of(program, "show"), 1).at[0], 5);
}

Test(pair, a_link_needs_all_of_its_inputs_for_a_device_or_none) {
    cl_program inputs[] = {compiled_for(device, load_specialisable("first")),
                           compiled_for(device, load_specialisable("second"))};
    cl_int status;
    cl_program program = clLinkProgram(context, 0, NULL, NULL, 2, inputs, NULL, NULL, &status);
    assert_cl(status);
    expect_last_binary(program, 2);

    compiled_for(pair[0], inputs[0]);
    cr_expect_null(clLinkProgram(context, 0, NULL, NULL, 2, inputs, NULL, NULL, &status));
    cr_expect_eq(status, CL_INVALID_OPERATION);
}

Test(pair, each_binary_gets_its_own_status) {
    cl_program program = compiled(load_specialisable("show"));
    unsigned char binary[4096], *places[] = {binary, NULL};
    size_t sizes[2];
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    cr_assert_leq(sizes[0], sizeof binary);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof places, places, NULL));
    const struct {
        const unsigned char *bytes;
        size_t size;
        cl_int status;
    } seconds[] = {{binary, sizes[0], CL_SUCCESS},
                   {binary, sizes[0] - 4, CL_INVALID_BINARY},
                   {binary, 0, CL_INVALID_VALUE},
                   {NULL, sizes[0], CL_INVALID_VALUE}};
    for (size_t i = 0; i < sizeof seconds / sizeof *seconds; i++) {
        const unsigned char *binaries[] = {binary, seconds[i].bytes};
        sizes[1] = seconds[i].size;
        cl_int statuses[2], status;
        clCreateProgramWithBinary(context, 2, pair, sizes, binaries, statuses, &status);
        cr_expect(statuses[0] == CL_SUCCESS && statuses[1] == seconds[i].status && status == seconds[i].status,
                  "case %zu", i);
    }
}

static cl_int first_result_on(cl_device_id chosen, cl_kernel kernel) {
    assert_cl(clReleaseCommandQueue(queue));
    queue = clCreateCommandQueue(context, chosen, 0, NULL);
    return run(kernel, 1).at[0];
}

Test(pair, each_device_has_program_variables_of_its_own) {
    cl_kernel kernel = kernel_of(built(load(state_spv, state_spv_size)), "accumulate");
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){1}));
    for (int i = 0; i < 4; i++) cr_expect_eq(first_result_on(pair[i % 2], kernel), 41 + i / 2);

    kernel = kernel_of(built(load(constructed_spv, constructed_spv_size)), "take");
    for (int i = 0; i < 4; i++) cr_expect_eq(first_result_on(pair[i % 2], kernel), 6 + i / 2);
}
